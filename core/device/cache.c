#include "core/device/cache.h"

#include <glib.h>

struct mv_cache {
    size_t slots, controls, outputs;
    bool *taken;
    double *rows; /* a genome and then its outputs, for each slot */
};

mv_cache *mv_cache_new(const mv_value *section, size_t controls, size_t outputs) {
    const size_t row_size = (controls + outputs) * sizeof(double);
    const size_t available = (size_t)(mv_get_real(section, "megabytes") * (1 << 20)) / row_size;
    const size_t slots = MIN(mv_get_size(section, "entries"), available);
    mv_cache *cache = g_new(mv_cache, 1);
    *cache = (mv_cache){slots, controls, outputs, g_try_new0(bool, slots),
                        g_try_malloc(slots * row_size)};
    if (!cache->taken || !cache->rows) {
        g_clear_pointer(&cache, mv_cache_free);
    }
    return cache;
}

void mv_cache_free(mv_cache *cache) {
    if (cache) {
        g_free(cache->taken);
        g_free(cache->rows);
        g_free(cache);
    }
}

static double *row_of(const mv_cache *cache, size_t slot) {
    return cache->rows + slot * (cache->controls + cache->outputs);
}

bool mv_cache_find(const mv_cache *cache, uint64_t key, const double *genome, double *outputs) {
    const size_t slot = key % cache->slots;
    const double *row = row_of(cache, slot);
    if (!cache->taken[slot] || memcmp(row, genome, cache->controls * sizeof *row) != 0) {
        return false;
    }
    memcpy(outputs, row + cache->controls, cache->outputs * sizeof *row);
    return true;
}

void mv_cache_store(mv_cache *cache, uint64_t key, const double *genome, const double *outputs) {
    const size_t slot = key % cache->slots;
    double *row = row_of(cache, slot);
    cache->taken[slot] = true;
    memcpy(row, genome, cache->controls * sizeof *row);
    memcpy(row + cache->controls, outputs, cache->outputs * sizeof *row);
}

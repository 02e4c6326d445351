#include "common/numeric/siphash.h"

#include <glib.h>
#include <matevo/hasher.h>

static const mv_option options[] = {
    {.name = "rounds",
     .type = MV_OPTION_CHOICE,
     .choices = "1-3|2-4",
     .fallback = "1-3",
     .help = "The variant: 1-3 is that of CPython 3.11, and 2-4 that of earlier versions"},
    {.name = "key",
     .type = MV_OPTION_SEED,
     .list_depth = 1,
     .fallback = "[0, 0]",
     .help = "The 128-bit key, as its low and its high 64 bits"},
    {0}};

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    const bool light = strcmp(mv_get_text(setup->options, "rounds"), "1-3") == 0;
    mv_siphash variant = light ? MV_SIPHASH_1_3 : MV_SIPHASH_2_4;
    const mv_value *key = mv_get(setup->options, "key");
    if (key->count > G_N_ELEMENTS(variant.key)) {
        return mv_fail_at(error, key, "a key is at most two 64-bit numbers, not %zu", key->count);
    }
    for (size_t i = 0; i < key->count; i++) {
        variant.key[i] = (uint64_t)key->items[i]->integer;
    }
    *self = g_memdup2(&variant, sizeof variant);
    return MV_OK;
}

static mv_status hash_bfloat16(const mv_siphash *variant, const mv_rows *rows, uint64_t *keys,
                               mv_error *error) {
    g_autofree uint16_t *scratch = g_try_new(uint16_t, rows->length);
    if (!scratch) {
        return mv_fail_memory(error);
    }
    const uint16_t *data = rows->data;
    for (size_t row = 0; row < rows->count; row++) {
        keys[row] = mv_siphash_bfloat16(variant, data + row * rows->length, rows->length, scratch);
    }
    return MV_OK;
}

static mv_status hash(void *self, const mv_rows *rows, uint64_t *keys, mv_error *error) {
    if (rows->element == MV_BFLOAT16 && rows->length > 0) {
        return hash_bfloat16(self, rows, keys, error);
    }
    const size_t size = rows->length * mv_element_size(rows->element);
    for (size_t row = 0; row < rows->count; row++) {
        keys[row] = mv_siphash_bytes(self, (const char *)rows->data + row * size, size);
    }
    return MV_OK;
}

static const mv_hasher_ops ops = {.size = sizeof ops, .hash = hash};

MV_PLUGIN(.kind = MV_HASHER, .name = "siphash",
          .help = "SipHash of a row's bytes, for exact duplicates and the cache",
          .options = options, .create = create, .destroy = g_free, .ops = &ops);

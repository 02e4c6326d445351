#include "archive.h"

enum { POSITIONS = 3 }; /* best, closest and lead */

void archive_init(atlas_archive *archive, size_t controls) {
    *archive = (atlas_archive){.controls = controls,
                               .entries = g_ptr_array_new_with_free_func(g_free),
                               .by_key = g_hash_table_new(g_int64_hash, g_int64_equal)};
}

void archive_clear(atlas_archive *archive) {
    g_hash_table_unref(archive->by_key);
    g_ptr_array_unref(archive->entries);
}

atlas_entry *archive_find(const atlas_archive *archive, uint64_t key) {
    return g_hash_table_lookup(archive->by_key, &key);
}

static atlas_entry *add_entry(atlas_archive *archive, uint64_t key) {
    atlas_entry *entry = g_malloc0(sizeof *entry + POSITIONS * archive->controls * sizeof(double));
    entry->key = key;
    entry->index = archive->entries->len;
    entry->value = -INFINITY;
    entry->shortfall = INFINITY;
    entry->closest = entry->best + archive->controls;
    entry->lead = entry->closest + archive->controls;
    g_ptr_array_add(archive->entries, entry);
    g_hash_table_insert(archive->by_key, &entry->key, entry);
    return entry;
}

static void move_to(atlas_archive *archive, atlas_entry *entry, size_t index) {
    atlas_entry *displaced = archive_at(archive, index);
    displaced->index = entry->index;
    entry->index = index;
    archive->entries->pdata[displaced->index] = displaced;
    archive->entries->pdata[entry->index] = entry;
}

atlas_entry *archive_offer(atlas_archive *archive, uint64_t key, const double *position,
                           double value, bool solves) {
    atlas_entry *entry = archive_find(archive, key);
    entry = entry ? entry : add_entry(archive, key);
    const bool was_solved = archive_is_solved(archive, entry);
    if (solves == was_solved ? value > entry->value : solves) {
        entry->value = value;
        memcpy(entry->best, position, archive->controls * sizeof *position);
    }
    if (solves && !was_solved) {
        move_to(archive, entry, archive->solved++);
    }
    return entry;
}

void archive_reopen(atlas_archive *archive, uint64_t key) {
    atlas_entry *entry = archive_find(archive, key);
    if (entry && archive_is_solved(archive, entry)) {
        move_to(archive, entry, --archive->solved);
        entry->attempts++;
        entry->shortfall = 0;
        memcpy(entry->closest, entry->best, archive->controls * sizeof(double));
    }
}

void archive_transfer(atlas_archive *archive, mv_state *state) {
    size_t count = archive->entries->len;
    MV_STATE_FIELD(state, count);
    MV_STATE_FIELD(state, archive->solved);
    for (size_t i = 0; i < count && !state->failed; i++) {
        uint64_t key = state->loading ? 0 : archive_at(archive, i)->key;
        MV_STATE_FIELD(state, key);
        atlas_entry *entry = state->loading ? add_entry(archive, key) : archive_at(archive, i);
        MV_STATE_FIELD(state, entry->value);
        MV_STATE_FIELD(state, entry->shortfall);
        MV_STATE_FIELD(state, entry->doubt);
        MV_STATE_FIELD(state, entry->attempts);
        MV_STATE_FIELD(state, entry->planned);
        MV_STATE_ARRAY(state, entry->best, POSITIONS * archive->controls);
    }
    state->failed = state->failed || archive->solved > count;
}

bool archive_transfer_pointer(const atlas_archive *archive, mv_state *state, atlas_entry **entry) {
    size_t index = state->loading ? 0 : (*entry)->index;
    MV_STATE_FIELD(state, index);
    state->failed = state->failed || index >= archive->entries->len;
    if (!state->failed) {
        *entry = archive_at(archive, index);
    }
    return !state->failed;
}

/* The best genome found for each key. Genomes are held as positions
 * (common/plugin_support/genomes.h). */
#ifndef MV_ATLAS_ARCHIVE_H
#define MV_ATLAS_ARCHIVE_H

#include <glib.h>
#include <matevo/state.h>

typedef struct atlas_entry {
    uint64_t key;
    size_t index; /* in the archive's entries */
    double value; /* of `best`: a labelling's gap, or a behaviour's score */
    /* The rest serves the search for an unsolved labelling. */
    double shortfall;  /* of `closest`; see labelling_shortfall */
    double doubt;      /* of `lead`; see planner_improve */
    uint64_t attempts; /* genomes measured for its sake */
    uint64_t planned;  /* the round in which `lead` was planned */
    bool listed;       /* among the leads */
    bool claimed;      /* a genome that seems to solve it is being measured again */
    double *closest, *lead;
    double best[];
} atlas_entry;

typedef struct atlas_archive {
    size_t controls;
    GPtrArray *entries; /* the solved ones first, in the order in which they were solved */
    size_t solved;
    GHashTable *by_key;
} atlas_archive;

void archive_init(atlas_archive *archive, size_t controls);
void archive_clear(atlas_archive *archive);

static inline atlas_entry *archive_at(const atlas_archive *archive, size_t index) {
    return archive->entries->pdata[index];
}

static inline bool archive_is_solved(const atlas_archive *archive, const atlas_entry *entry) {
    return entry->index < archive->solved;
}

/* NULL if there is none. */
atlas_entry *archive_find(const atlas_archive *archive, uint64_t key);

/* Keeps the genome if it is the key's first or best; one that solves beats any that does not. */
atlas_entry *archive_offer(atlas_archive *archive, uint64_t key, const double *position,
                           double value, bool solves);

/* Makes a solved labelling unsolved. */
void archive_reopen(atlas_archive *archive, uint64_t key);

void archive_transfer(atlas_archive *archive, mv_state *state);
/* Transfers a pointer to an entry. False if the load has failed. */
bool archive_transfer_pointer(const atlas_archive *archive, mv_state *state, atlas_entry **entry);

#endif

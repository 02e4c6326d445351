/* All that a search for every labelling has learned. */
#ifndef MV_ATLAS_KNOWLEDGE_H
#define MV_ATLAS_KNOWLEDGE_H

#include "archive.h"
#include "outputs.h"
#include "samples.h"

typedef struct atlas_knowledge {
    const mv_problem *problem;
    const mv_instance *hasher;
    atlas_archive *archive;
    mv_random *random;
    atlas_samples samples;
    double noise;   /* nA: the standard deviation of a reading, as far as it is known */
    double aim;     /* nA: the problem's gap, plus what it takes to confirm it under that noise */
    double *sample; /* scratch */
} atlas_knowledge;

/* Worth planning for. */
static inline bool knowledge_is_open(const atlas_knowledge *knowledge, const atlas_entry *entry) {
    return !archive_is_solved(knowledge->archive, entry) && !entry->claimed;
}

/* Adds the mean of some readings of a genome, usable or not, to the samples. */
void knowledge_learn(atlas_knowledge *knowledge, const double *position, const double *outputs,
                     size_t readings);

/* Learns from a usable genome, and offers it to the labellings `near` it. It solves those whose gap
 * reaches `proof`. */
mv_status knowledge_record(atlas_knowledge *knowledge, const double *position,
                           const double *outputs, size_t readings, double proof,
                           near_labellings *near, mv_error *error);

#endif

/* The two ways in which atlas fills its archive. */
#ifndef MV_ATLAS_STRATEGY_H
#define MV_ATLAS_STRATEGY_H

#include "archive.h"
#include <matevo/optimizer.h>

/* What the plugin lends to a strategy. */
typedef struct atlas_context {
    const mv_host *host;
    const mv_value *options;
    const mv_problem *problem;
    mv_instance *hasher;
    atlas_archive archive;
    mv_random random;
} atlas_context;

typedef struct atlas_strategy {
    /* `destroy` is called on whatever `create` stored, even if it failed. Writes the most genomes
     * that one batch may have. */
    mv_status (*create)(atlas_context *context, void **self, size_t *largest_batch,
                        mv_error *error);
    void (*destroy)(void *self);
    /* Writes positions, and fills in the request but for its controls. */
    mv_status (*ask)(void *self, double *positions, mv_ask *request, mv_error *error);
    mv_status (*tell)(void *self, const double *positions, const mv_tell *results, mv_error *error);
    /* The archive and the random stream have been transferred already. */
    void (*transfer)(void *self, mv_state *state);
} atlas_strategy;

extern const atlas_strategy atlas_labellings; /* solves every labelling that it can */
extern const atlas_strategy atlas_behaviours; /* keeps the best genome of each kind of output */

#endif

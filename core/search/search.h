/* A search: one optimizer on one set of targets, and the best genome that it has found.
 *
 * An iteration is mv_search_ask, the device's evaluation of `trial.request`, and mv_search_tell, so
 * that several searches can share a batch. */
#ifndef MV_SEARCH_SEARCH_H
#define MV_SEARCH_SEARCH_H

#include "core/search/best.h"
#include <matevo/optimizer.h>

typedef struct mv_search {
    mv_experiment *experiment;
    const mv_task *task;
    mv_points points; /* the task's training points, with this search's targets */
    bool labelling;   /* the targets are one of many labellings, so the widest gap is best */
    uint64_t seed;
    mv_problem problem;
    mv_instance *optimizer;

    uint64_t iterations, evaluations;
    bool exhausted; /* the optimizer has nothing left to try */
    mv_best best;
    uint64_t revision; /* of `best`; it is not saved */

    /* The iteration in hand. */
    mv_ask ask;
    uint64_t budget; /* the most that `evaluations` may reach */
    mv_trial trial, aside;
    mv_best challenger;
    mv_buffer subset, copies, told, gradient_scratch;
} mv_search;

/* `targets`, which are copied, stand in for the task's own unless they are NULL. */
mv_status mv_search_new(mv_experiment *experiment, const mv_task *task, const double *targets,
                        const mv_instance *hasher, uint64_t seed, mv_search **search,
                        mv_error *error);
void mv_search_free(mv_search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_search, mv_search_free)

/* `budget` is above `evaluations`. Unless this sets `exhausted`, the request is then ready. */
mv_status mv_search_ask(mv_search *search, uint64_t budget, mv_error *error);
mv_status mv_search_tell(mv_search *search, mv_error *error);

/* Measures the best genome's accuracy on the task's validation and test points, unless known. */
mv_status mv_search_conclude(mv_search *search, mv_error *error);

/* NULL unless the optimizer keeps many answers. */
const mv_archive_extension *mv_search_archive(const mv_search *search);

/* Only between iterations, and only if the optimizer can save its state. */
bool mv_search_can_transfer(const mv_search *search);
void mv_search_transfer(mv_search *search, mv_state *state);

/* Lets the scored trial's genomes challenge the best (choice.c). */
mv_status mv_search_choose(mv_search *search, mv_error *error);
/* The evaluations that making sure of a new best takes. */
size_t mv_search_remeasures(const mv_search *search);

#endif

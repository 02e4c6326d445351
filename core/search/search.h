/* A search: one optimizer on one set of targets, and the best genome that it has found.
 *
 * An iteration is mv_search_ask, the device's evaluation of `trial.request`, and mv_search_tell, so
 * that several searches can share a batch. */
#ifndef MV_SEARCH_SEARCH_H
#define MV_SEARCH_SEARCH_H

#include "core/search/solution.h"
#include <matevo/optimizer.h>

/* What a search is for. */
typedef struct mv_aim {
    const double *targets; /* in place of the task's, unless NULL; the widest gap is then best */
    mv_requirements required;
    uint64_t seed;
    const double *start;    /* NULL, or controls to begin from; they are moved into their ranges */
    const mv_range *ranges; /* NULL, or narrower ones than the device's */
} mv_aim;

/* What the searches of one seed share. */
typedef struct mv_allowance {
    uint64_t used, most; /* readings, whether or not the cache gave them */
    uint64_t claims;     /* that have had a verdict */
} mv_allowance;

typedef struct mv_search {
    mv_experiment *experiment;
    const mv_task *task;
    mv_points points; /* the task's training points, with this search's targets */
    bool by_gap;
    mv_requirements required;
    uint64_t seed;
    mv_allowance *allowance;
    mv_problem problem;
    mv_range *ranges; /* the problem's, as is `start` */
    double *start;
    mv_instance *optimizer;
    void *guided; /* the state of the experiment's guide, which then has the optimizer's say */
    uint64_t last_iteration;           /* the bound, for a guide to plan by */
    bool once;                         /* under noise, no best is measured again */
    const mv_claim_extension *claimer; /* the optimizer's, if there is a goal */

    uint64_t iterations, evaluations;
    bool exhausted; /* the optimizer has nothing left to try */
    mv_solution best;
    uint64_t revision; /* of `best`; it is not saved */

    /* The iteration in hand. */
    mv_ask ask;
    uint64_t budget; /* the most that `evaluations` may reach */
    mv_trial trial, aside;
    mv_solution challenger;
    bool claimed; /* the optimizer has made `best` its claim */
    mv_buffer applied, tolerances, subset, copies, told, gradient_scratch;
} mv_search;

/* The aim is copied. `allowance` outlives the search. */
mv_status mv_search_new(mv_experiment *experiment, const mv_task *task, const mv_aim *aim,
                        mv_allowance *allowance, const mv_instance *hasher, mv_search **search,
                        mv_error *error);
void mv_search_free(mv_search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_search, mv_search_free)

/* `budget` is above `evaluations`. Unless this sets `exhausted`, the request is then ready. */
mv_status mv_search_ask(mv_search *search, uint64_t budget, mv_error *error);
mv_status mv_search_tell(mv_search *search, mv_error *error);

/* Whether the iteration in hand evaluates the start, of which the optimizer is neither asked nor
 * told. So no optimizer can end with less. */
bool mv_search_tries_start(const mv_search *search);

/* The readings that the allowance has left, once those of the conclusion are set aside. */
uint64_t mv_search_readings_left(const mv_search *search);

/* Whether those pay for another evaluation. */
bool mv_search_can_afford(const mv_search *search);

/* claim.c. Whether a solution is known to meet requirements: on a noisy device, by a verdict. */
bool mv_search_meets(const mv_search *search, const mv_solution *solution,
                     const mv_requirements *required);

/* Whether only a verdict can show that of its own requirements. */
static inline bool mv_search_needs_verdicts(const mv_search *search) {
    return search->problem.noisy || !isnan(search->required.volts);
}

/* Evaluates a solution of which only the controls are known, which makes it a claim if it is
 * usable. */
mv_status mv_search_examine(mv_search *search, mv_solution *solution, const mv_points *points,
                            mv_error *error);

/* Whether a solution seems to meet them, by the readings that chose it. */
bool mv_search_claims(const mv_search *search, const mv_solution *solution,
                      const mv_requirements *required);

/* Has a solution's claim tried, if it makes one that is due. `points` has its targets. */
mv_status mv_search_confirm(mv_search *search, mv_solution *solution, const mv_points *points,
                            const mv_requirements *required, mv_error *error);

/* Measures a solution's figures on each share, unless they are known. */
mv_status mv_search_conclude(mv_search *search, mv_solution *solution, mv_error *error);
uint64_t mv_search_conclusion_cost(const mv_search *search);

/* NULL unless the optimizer keeps many answers. */
const mv_archive_extension *mv_search_archive(const mv_search *search);

/* An entry of that, with its controls as they were applied; they are written to `controls`. */
mv_archive_entry mv_search_entry(const mv_search *search, size_t index, double *controls);

/* Only between iterations, and only if the optimizer can save its state. */
bool mv_search_can_transfer(const mv_search *search);
void mv_search_transfer(mv_search *search, uint32_t version, mv_state *state);

/* Lets the scored trial's genomes challenge the best (choice.c). */
mv_status mv_search_choose(mv_search *search, mv_error *error);
/* Makes the genome that the optimizer claims, if any, the best. */
mv_status mv_search_take_claim(mv_search *search, mv_error *error);
/* The evaluations that making sure of a new best takes. */
size_t mv_search_remeasures(const mv_search *search);

/* robust.c. Estimates the error in volts that each genome of the scored trial tolerates, if the
 * goal asks for one and the genome meets the rest of it. */
mv_status mv_search_probe(mv_search *search, mv_error *error);

static inline double mv_search_tolerance(const mv_search *search, size_t genome) {
    return search->problem.robust_volts > 0 ? ((const double *)search->tolerances.data)[genome]
                                            : NAN;
}

#endif

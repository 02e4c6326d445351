/* The search by model: what to measure next, what to learn from it, and when to claim the goal. */
#ifndef MV_BAYES_SEARCH_H
#define MV_BAYES_SEARCH_H

#include "planner.h"

typedef struct bayes_search {
    const mv_problem *problem; /* the merit's copy */
    bayes_memory memory;
    bayes_model model;
    bayes_merit merit;
    bayes_region region;
    bayes_planner planner;
    mv_random random;
    size_t initial;

    uint64_t steps;
    uint64_t quiet_until; /* the step before which no claim follows a refusal */
    double tolerance;     /* volts: what a claim needs; refusals raise it above the goal's */

    double *outputs;   /* scratch */
    double *merits;    /* one an observation */
    mv_keyed *leaders; /* those of them in the region, best first */
} bayes_search;

/* The search must stay where it is. */
void search_init(bayes_search *search, const mv_setup *setup);
void search_clear(bayes_search *search);
void search_transfer(bayes_search *search, mv_state *state);

mv_status search_propose(bayes_search *search, double *position, mv_error *error);

/* Learns from the one genome of a batch, and says whether to claim it. */
mv_status search_learn(bayes_search *search, const double *position, const mv_tell *results,
                       bool *claim, mv_error *error);

/* `outputs` and `readings` are as in mv_claim_extension. */
void search_refuse(bayes_search *search, const double *position, const double *outputs,
                   double readings);

/* NaN unless the core has estimated it. */
static inline double tolerance_of(const mv_tell *results, size_t genome) {
    return MV_HAS(mv_tell, results, tolerances) && results->tolerances ? results->tolerances[genome]
                                                                       : NAN;
}

#endif

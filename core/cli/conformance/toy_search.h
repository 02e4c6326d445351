/* A small made-up problem, and a host that takes an optimizer through it and checks each `ask`. */
#ifndef MV_CONFORMANCE_TOY_SEARCH_H
#define MV_CONFORMANCE_TOY_SEARCH_H

#include "core/cli/conformance/plugin_test.h"
#include <matevo/optimizer.h>

typedef struct mv_toy_plan {
    uint64_t seed;
    size_t controls;
    bool labellings; /* all are sought, in place of one target */
    bool without_gradients;
    double unusable_share; /* of the genomes */
    double rubbish;        /* what stands in their rows */
} mv_toy_plan;

typedef struct mv_toy_search {
    mv_plugin_test *test;
    mv_toy_plan plan;
    const mv_problem *problem;
    const mv_instance *optimizer;
    size_t iterations;
    bool exhausted;    /* it asked for no genomes */
    uint64_t trace;    /* a digest of all that it has asked for */
    double mean_score; /* of the last iteration */
} mv_toy_search;

mv_status mv_toy_search_open(mv_plugin_test *test, mv_toy_plan plan, mv_toy_search *search,
                             mv_error *error);
mv_status mv_toy_search_advance(mv_toy_search *search, size_t iterations, mv_error *error);

/* Fails unless each of the genome's voltages is within its range. */
mv_status mv_toy_check_genome(const mv_toy_search *search, const double *genome, mv_error *error);

#endif

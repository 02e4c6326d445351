/* Test data and comparisons that several suites need. */
#ifndef MV_CONFORMANCE_NUMBERS_H
#define MV_CONFORMANCE_NUMBERS_H

#include "core/cli/conformance/plugin_test.h"

#define MV_DETERMINISM_ADVICE                                                                      \
    "Keep nothing in static variables, set all memory before reading it, and draw random numbers " \
    "only from mv_random_stream"

/* Uniform numbers, in an array that lasts as long as the check. */
double *mv_random_array(mv_plugin_test *test, size_t count, double low, double high);

/* Fails with "NAME[i] was A, then B CIRCUMSTANCE" unless the arrays agree within `tolerance` times
 * the largest magnitude in `first`. NaN agrees with NaN. */
mv_status mv_check_agreement(const char *name, const double *first, const double *second,
                             size_t count, double tolerance, const char *circumstance,
                             mv_error *error);

/* The tolerance for the same row or genome in another batch. */
double mv_batch_tolerance(const mv_plugin_test *test);

typedef struct mv_slope_test {
    const char *name; /* of the variables */
    double *variables;
    const double *claimed; /* the derivative by each */
    size_t count;
    mv_status (*value)(void *context, double *value, mv_error *error); /* reads `variables` */
    void *context;
} mv_slope_test;

/* Compares each derivative with central differences. */
mv_status mv_check_slopes(const mv_slope_test *test, mv_error *error);

#endif

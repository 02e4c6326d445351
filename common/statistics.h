/* How well outputs match targets: shared by the criteria and by the results that a run reports. */
#ifndef MV_COMMON_STATISTICS_H
#define MV_COMMON_STATISTICS_H

#include <matevo/api.h>

/* Pearson's r; NaN if either side is constant. */
double mv_correlation(const double *outputs, const double *targets, size_t count);

/* The lowest output of class 1 minus the highest of class 0. */
double mv_gap(const double *outputs, const double *targets, size_t count);

/* Class 1 is above the threshold, or below it if inverted. */
typedef struct mv_threshold {
    double level;
    bool inverted;
    double accuracy; /* 0 to 1, on the points that it was fitted to */
} mv_threshold;

/* The most accurate threshold of either polarity, midway between its two neighbours; of equally
 * accurate ones, the one with most room. `scratch` holds 2 x count doubles. Outputs are finite. */
mv_threshold mv_threshold_fit(const double *outputs, const double *targets, size_t count,
                              double *scratch);

/* The share of other points that a fitted threshold gets right. */
double mv_threshold_accuracy(const mv_threshold *threshold, const double *outputs,
                             const double *targets, size_t count);

#endif

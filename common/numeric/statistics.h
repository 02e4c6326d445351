/* How well outputs match targets: shared by the criteria and by the results that a run reports. */
#ifndef MV_COMMON_NUMERIC_STATISTICS_H
#define MV_COMMON_NUMERIC_STATISTICS_H

#include <matevo/api.h>
#include <math.h>

/* Wherever a function takes `slope`, that is NULL or a zeroed array of `count` that receives the
 * result's derivative by each output. */

static inline double mv_logistic(double value) {
    return 1.0 / (1.0 + exp(-value));
}

/* The class, 0 or 1, of a target. */
static inline size_t mv_class(double target) {
    return target > 0.5;
}

typedef struct mv_classes {
    double count[2], mean[2];
} mv_classes;

mv_classes mv_classes_of(const double *outputs, const double *targets, size_t count);

/* The derivative of mean[1] - mean[0] by an output that has this target. */
static inline double mv_distance_slope(const mv_classes *classes, double target) {
    return mv_class(target) ? 1.0 / classes->count[1] : -1.0 / classes->count[0];
}

/* The squared distance between the class means over the sum of their unbiased variances. A class of
 * one point has variance 0; the limit keeps the ratio finite when both have. */
#define MV_FISHER_LIMIT 1e18
double mv_fisher_ratio(const double *outputs, const double *targets, size_t count, double *slope);

/* Pearson's r; NaN if either side is constant. */
double mv_correlation(const double *outputs, const double *targets, size_t count);
double mv_correlation_with_slope(const double *outputs, const double *targets, size_t count,
                                 double *slope);

/* The lowest output of class 1 minus the highest of class 0. */
double mv_gap(const double *outputs, const double *targets, size_t count);
/* Adds `weight` times the gap's derivative to `slope`, which need not be zero. */
double mv_gap_with_slope(const double *outputs, const double *targets, size_t count, double weight,
                         double *slope);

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

/* The mean, spread and extremes of numbers that arrive one at a time (Welford's method). */
#ifndef MV_COMMON_NUMERIC_MOMENTS_H
#define MV_COMMON_NUMERIC_MOMENTS_H

#include <math.h>

/* Starts zeroed. */
typedef struct mv_moments {
    double count, mean, squares, min, max;
} mv_moments;

static inline void mv_moments_add(mv_moments *moments, double value) {
    moments->min = moments->count == 0 || value < moments->min ? value : moments->min;
    moments->max = moments->count == 0 || value > moments->max ? value : moments->max;
    const double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

/* Of the numbers themselves, not of a population that they were drawn from. */
static inline double mv_moments_variance(const mv_moments *moments) {
    return moments->count > 0 ? moments->squares / moments->count : 0.0;
}

/* Estimates the population's standard deviation; NaN from fewer than two numbers. */
static inline double mv_moments_sample_std(const mv_moments *moments) {
    return moments->count > 1 ? sqrt(moments->squares / (moments->count - 1)) : NAN;
}

#endif

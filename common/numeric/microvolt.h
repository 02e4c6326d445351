#ifndef MV_COMMON_NUMERIC_MICROVOLT_H
#define MV_COMMON_NUMERIC_MICROVOLT_H

#include <math.h>

/* Finer than any source can set, and short when written as text. */
static inline double mv_nearest_microvolt(double volts) {
    return round(volts * 1e6) / 1e6;
}

#endif

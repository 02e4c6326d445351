/* The voltages that a DAC can give. */
#ifndef MV_COMMON_NUMERIC_RESOLUTION_H
#define MV_COMMON_NUMERIC_RESOLUTION_H

#include <matevo/model.h>
#include <math.h>

/* The multiple of `step` within the range that is nearest to `volts`; outside it if it has none.
 * A step of 0 leaves `volts` as it is. */
static inline double mv_nearest_step(double volts, double step, mv_range range) {
    if (step <= 0.0) {
        return volts;
    }
    const double slack = 1e-9; /* 0.3 / 0.1 is a little below 3 */
    const double lowest = ceil(range.low / step - slack),
                 highest = floor(range.high / step + slack);
    const double steps = fmax(lowest, fmin(round(volts / step), highest));
    const double exact = round(steps * step * 1e12) / 1e12 + 0.0; /* 0.3, not 0.30000000000000004 */
    return lowest > highest ? exact : fmax(range.low, fmin(exact, range.high));
}

#endif

#include "core/device/guard/waveform.h"

#include <glib.h>
#include <math.h>

mv_slope mv_slope_plan(mv_slope_kind kind, size_t length, double distance, double step) {
    const size_t wanted = kind == MV_SLOPE_INNER ? length + 1 : MAX(length, 1);
    const size_t needed = (size_t)fmin(ceil(distance / step * MV_ROUNDING_ROOM), 1e18);
    const size_t intervals = MAX(wanted, needed);
    return (mv_slope){.intervals = intervals,
                      .first = kind == MV_SLOPE_FIRST && length > 0 ? 0 : 1,
                      .end = kind == MV_SLOPE_LAST ? intervals + 1 : intervals};
}

void mv_slope_sample(mv_slope slope, size_t cut, const double *from, const double *to,
                     size_t electrodes, double *volts) {
    const double share = (double)cut / (double)slope.intervals;
    for (size_t i = 0; i < electrodes; i++) {
        const double between = from[i] + (to[i] - from[i]) * share;
        volts[i] = cut == slope.intervals
                       ? to[i]
                       : fmin(fmax(between, fmin(from[i], to[i])), fmax(from[i], to[i]));
    }
}

double mv_volts_distance(const double *from, const double *to, size_t electrodes) {
    double distance = 0;
    for (size_t i = 0; i < electrodes; i++) {
        distance = fmax(distance, fabs(to[i] - from[i]));
    }
    return distance;
}

void mv_plateau_mean(const double *readings, size_t length, size_t readouts, double *mean) {
    for (size_t readout = 0; readout < readouts; readout++) {
        double sum = 0;
        for (size_t i = 0; i < length; i++) {
            sum += readings[i * readouts + readout];
        }
        mean[readout] = sum / (double)length;
    }
}

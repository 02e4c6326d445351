/* The arithmetic of slopes and plateaus, in brains-py's conventions. */
#ifndef MV_GUARD_WAVEFORM_H
#define MV_GUARD_WAVEFORM_H

#include <matevo/api.h>

/* Moves are planned as if they were this much longer, so that an instrument which rounds voltages
 * does not take a step or a slew past its limit. */
#define MV_ROUNDING_ROOM 1.02

typedef enum mv_slope_kind {
    MV_SLOPE_FIRST, /* its samples include where it starts */
    MV_SLOPE_INNER, /* between two plateaus; they include neither end */
    MV_SLOPE_LAST   /* they include where it ends */
} mv_slope_kind;

/* A straight line cut into equal intervals. Its samples are the cuts from `first` to before `end`,
 * where cut 0 is the start and cut `intervals` the target. */
typedef struct mv_slope {
    size_t intervals, first, end;
} mv_slope;

/* A slope of `length` samples, or more if covering `distance` would need steps above `step`. */
mv_slope mv_slope_plan(mv_slope_kind kind, size_t length, double distance, double step);

/* The voltages at a cut. They never pass either end, and meet both exactly. */
void mv_slope_sample(mv_slope slope, size_t cut, const double *from, const double *to,
                     size_t electrodes, double *volts);

/* The largest change of any one electrode. */
double mv_volts_distance(const double *from, const double *to, size_t electrodes);

/* `readings` is length x readouts; writes the mean of each read-out. */
void mv_plateau_mean(const double *readings, size_t length, size_t readouts, double *mean);

#endif

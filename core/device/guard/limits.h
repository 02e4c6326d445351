/* What a config's `device` section says of hardware. It is plain data, so that it can be handed to
 * the guard's process as it is. */
#ifndef MV_GUARD_LIMITS_H
#define MV_GUARD_LIMITS_H

#include "core/runtime/config/config.h"
#include <matevo/model.h>

/* No range reaches further, and a voltage read back from beyond it is taken for a fault. */
#define MV_MOST_VOLTS 1e4

#define MV_DEFAULT_MAX_CURRENT 1000 /* nA */

typedef struct mv_limits {
    size_t electrodes, readouts;
    mv_range ranges[MV_MAX_ELECTRODES];
    double park[MV_MAX_ELECTRODES];
    double start[MV_MAX_ELECTRODES]; /* NaN unless the user has said */
    double gain[MV_MAX_READOUTS];    /* the amplification, negated if inverted */
    double max_step, max_slew;
    double max_current;
    bool own_max_current; /* the user gave it */
    bool clips;           /* the user gave `clipping` */
    mv_range clipping;
    double settling;
    size_t plateau_length, slope_length, retries;
    bool average_plateaus;
} mv_limits;

/* `info` has the config's ranges. */
mv_status mv_limits_read(const mv_config *config, const mv_device_info *info, mv_limits *limits,
                         mv_error *error);

/* False for NaN. */
static inline bool mv_range_holds(mv_range range, double volts) {
    return volts >= range.low && volts <= range.high;
}

/* Refuses a point with a voltage outside its range. */
mv_status mv_limits_admit(const mv_limits *limits, const double *volts, mv_error *error);

/* The largest change between samples that are `period` seconds apart; 0 means no clock. */
double mv_limits_step(const mv_limits *limits, double period);

/* "[0.1, -0.2]", which is both YAML and JSON. */
char *mv_format_list(const double *values, size_t count);

#endif

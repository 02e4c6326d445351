/* The readings that a training fits, from every source, in one table of floats. */
#ifndef MV_TRAIN_READINGS_H
#define MV_TRAIN_READINGS_H

#include "core/runtime/config/config.h"
#include <matevo/model.h>

typedef struct mv_readings {
    size_t electrodes, readouts;
    size_t count, allocated;      /* rows */
    float *cells;                 /* a row is voltages and then currents */
    uint64_t clipped, not_finite; /* rows that were left out */
    mv_range *ranges;             /* one an electrode */
    mv_range *clipping;           /* NULL for none */
    double *offsets, *scales;     /* one a column, once standardised */
    uint64_t fingerprint;
} mv_readings;

/* Reads all that `train.data` names, and standardises it. The currents share one scale, so that an
 * error counts by its size in nA. Clear `readings` even after a failure. */
mv_status mv_readings_load(mv_runtime *runtime, const mv_config *config, mv_readings *readings,
                           mv_error *error);
/* The last step of that, for cells that were filled in otherwise. `data` is blamed for a fault.
 * With `by_ranges`, voltages are scaled as if they filled their ranges. */
mv_status mv_readings_standardise(mv_runtime *runtime, mv_readings *readings, bool by_ranges,
                                  const mv_value *data, mv_error *error);
void mv_readings_clear(mv_readings *readings);

static inline size_t mv_readings_width(const mv_readings *readings) {
    return readings->electrodes + readings->readouts;
}

static inline const float *mv_readings_currents(const mv_readings *readings, size_t row) {
    return readings->cells + row * mv_readings_width(readings) + readings->electrodes;
}

static inline double mv_readings_current_scale(const mv_readings *readings) {
    return readings->scales[readings->electrodes];
}

#endif

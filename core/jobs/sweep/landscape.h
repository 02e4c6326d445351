/* What follows from the fitness of every cell. The arrays are float32 with a halo of one cell, and
 * NaN marks a cell that is unusable. Both calls are collective, and update the halos they need. */
#ifndef MV_SWEEP_LANDSCAPE_H
#define MV_SWEEP_LANDSCAPE_H

#include "core/array/array.h"
#include <matevo/criterion.h>

/* The worst fitness among each cell and its adjacent cells, diagonals included. */
mv_status mv_landscape_robustness(mv_array *fitness, mv_direction direction, mv_array **robustness,
                                  mv_error *error);

typedef enum mv_measure { MV_BY_FITNESS, MV_BY_ROBUSTNESS, MV_MEASURES } mv_measure;

typedef struct mv_peak {
    uint64_t cell;
    float values[MV_MEASURES];
} mv_peak;

/* Fills `peaks` with the best `most` cells, best first, that no adjacent cell beats by the measure.
 * Of two equal cells the earlier one wins, so a level top counts once. */
mv_status mv_landscape_peaks(mv_array *const arrays[MV_MEASURES], mv_measure measure,
                             mv_direction direction, size_t most, GArray *peaks, mv_error *error);

#endif

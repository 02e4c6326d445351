/* The latest measurements. Their number is bounded, and so is the work of an evaluation. */
#ifndef MV_ATLAS_SAMPLES_H
#define MV_ATLAS_SAMPLES_H

#include "common/numeric/sort.h"
#include <matevo/state.h>

typedef struct atlas_samples {
    size_t controls, width, allocated;
    uint64_t added;
    float *positions; /* controls x allocated: one control's values lie together */
    double *outputs;  /* allocated x width; see sample_width */
    float *readings;  /* how many each is the mean of */
    float *distances; /* scratch */
} atlas_samples;

void samples_init(atlas_samples *samples, size_t controls, size_t width);
void samples_clear(atlas_samples *samples);

static inline size_t samples_count(const atlas_samples *samples) {
    return samples->added < samples->allocated ? (size_t)samples->added : samples->allocated;
}

static inline const double *samples_outputs(const atlas_samples *samples, size_t index) {
    return samples->outputs + index * samples->width;
}

void samples_position(const atlas_samples *samples, size_t index, double *position);

/* Once full, takes the place of the oldest. */
void samples_add(atlas_samples *samples, const double *position, const double *sample,
                 size_t readings);

/* Writes up to `wanted` samples, nearest first, keyed by their squared distance, in which each
 * control is multiplied by its stretch. Returns how many. */
size_t samples_nearest(atlas_samples *samples, const double *position, const double *stretch,
                       size_t wanted, mv_keyed *nearest);

void samples_transfer(atlas_samples *samples, mv_state *state);

#endif

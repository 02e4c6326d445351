/* The grid of a sweep: an axis for each control, with its cells numbered in C order. */
#ifndef MV_SWEEP_GRID_H
#define MV_SWEEP_GRID_H

#include <matevo/model.h>
#include <matevo/partition.h>

typedef struct mv_grid {
    size_t axes;
    uint64_t shape[MV_MAX_AXES];
    mv_range ranges[MV_MAX_AXES]; /* the first and last voltage, equal on an axis of one step */
    uint64_t cells;
} mv_grid;

/* From the config's `sweep` section and the range of each control. Above 0, every voltage is a
 * multiple of `resolution`. */
mv_status mv_grid_read(const mv_value *section, size_t controls, const mv_range *limits,
                       double resolution, mv_grid *grid, mv_error *error);

/* The controls of `count` cells from number `first`: count x axes, spaced as numpy.linspace does.
 */
void mv_grid_controls(const mv_grid *grid, uint64_t first, size_t count, double *volts);

/* Blocks with a halo of one cell, planned for so many ranks. */
mv_partition mv_grid_partition(const mv_grid *grid, size_t ranks);

#endif

#include "core/jobs/sweep/grid.h"

#include "common/numeric/resolution.h"
#include "core/array/view.h"
#include <glib.h>

/* Files hold ranges in single precision, so a limit as people type it may lie just outside. */
static const double ROUNDING_VOLTS = 1e-6;
static const double MOST_CELLS = 1e15;

/* A block is read and written in stretches, which should not be shorter than this many cells. */
enum { SHORTEST_STRETCH = 1024 };

static mv_status read_volts(const mv_value *value, size_t control, mv_range limit, double *volts,
                            mv_error *error) {
    if (value->real < limit.low - ROUNDING_VOLTS || value->real > limit.high + ROUNDING_VOLTS) {
        return mv_fail_at(error, value, "%s V is outside the range of control %zu, %g to %g V",
                          value->text, control, limit.low, limit.high);
    }
    *volts = CLAMP(value->real, limit.low, limit.high);
    return MV_OK;
}

/* Gives each pinned axis its one step. */
static mv_status read_pins(const mv_value *pins, const mv_range *limits, mv_grid *grid,
                           mv_error *error) {
    for (size_t i = 0; pins && i < pins->count; i++) {
        const mv_value *control = mv_get(pins->items[i], "control");
        const size_t axis = (size_t)control->integer;
        if (axis >= grid->axes) {
            return mv_fail_at(error, control,
                              "sweep.pins names control %zu, but there are %zu, numbered from 0",
                              axis, grid->axes);
        }
        if (grid->shape[axis] > 0) {
            return mv_fail_at(error, control, "sweep.pins names control %zu twice", axis);
        }
        mv_range *range = &grid->ranges[axis];
        MV_TRY(read_volts(mv_get(pins->items[i], "volts"), axis, limits[axis], &range->low, error));
        range->high = range->low;
        grid->shape[axis] = 1;
    }
    return MV_OK;
}

static mv_status check_length(const mv_value *list, const char *key, size_t axes, size_t pinned,
                              mv_error *error) {
    if (!list || list->count == 1 || list->count == axes || list->count == axes - pinned) {
        return MV_OK;
    }
    return mv_fail_at(error, list,
                      "sweep.%s has %zu entries, but there are %zu controls; give one for each, "
                      "%sor one for all",
                      key, list->count, axes, pinned ? "one for each that is not pinned, " : "");
}

/* The entry for an axis that is not pinned, and that `earlier` such axes precede. */
static const mv_value *entry_for(const mv_value *list, size_t axes, size_t axis, size_t earlier) {
    return list->items[list->count == axes ? axis : earlier % list->count];
}

static mv_status read_axis(const mv_value *section, size_t axis, size_t earlier, mv_range limit,
                           mv_grid *grid, mv_error *error) {
    const mv_value *steps = mv_get(section, "steps"), *ranges = mv_get(section, "ranges");
    mv_range range = limit;
    if (ranges) {
        const mv_value *ends = entry_for(ranges, grid->axes, axis, earlier);
        MV_TRY(read_volts(ends->items[0], axis, limit, &range.low, error));
        MV_TRY(read_volts(ends->items[1], axis, limit, &range.high, error));
    }
    grid->shape[axis] = (uint64_t)entry_for(steps, grid->axes, axis, earlier)->integer;
    if (grid->shape[axis] == 1) {
        range.low = range.high = (range.low + range.high) / 2;
    }
    grid->ranges[axis] = range;
    return MV_OK;
}

/* Narrows an axis until its even steps are multiples of the resolution, and drops those that would
 * repeat a voltage. */
static void fit_resolution(mv_grid *grid, size_t axis, mv_range limit, double resolution) {
    mv_range *range = &grid->ranges[axis];
    range->low = mv_nearest_step(range->low, resolution, limit);
    range->high = mv_nearest_step(range->high, resolution, limit);
    if (range->low == range->high) {
        grid->shape[axis] = 1;
    } else if (resolution > 0) {
        const double span = round((range->high - range->low) / resolution);
        const double gaps = fmin((double)grid->shape[axis] - 1, span);
        grid->shape[axis] = (uint64_t)gaps + 1;
        range->high =
            mv_nearest_step(range->low + floor(span / gaps) * gaps * resolution, resolution, limit);
    }
}

mv_status mv_grid_read(const mv_value *section, size_t controls, const mv_range *limits,
                       double resolution, mv_grid *grid, mv_error *error) {
    if (controls > MV_MAX_AXES) {
        return mv_fail_at(error, section, "a sweep covers at most %d controls, not %zu",
                          MV_MAX_AXES, controls);
    }
    *grid = (mv_grid){.axes = controls};
    const mv_value *steps = mv_get(section, "steps"), *pins = mv_get(section, "pins");
    MV_TRY(read_pins(pins, limits, grid, error));
    const size_t pinned = pins ? pins->count : 0;
    MV_TRY(check_length(steps, "steps", controls, pinned, error));
    MV_TRY(check_length(mv_get(section, "ranges"), "ranges", controls, pinned, error));
    double cells = 1;
    for (size_t axis = 0, earlier = 0; axis < controls; axis++) {
        if (grid->shape[axis] == 0) {
            MV_TRY(read_axis(section, axis, earlier++, limits[axis], grid, error));
        }
        fit_resolution(grid, axis, limits[axis], resolution);
        cells *= (double)grid->shape[axis];
    }
    if (cells > MOST_CELLS) {
        return mv_fail_at(error, steps,
                          "a grid of %.3g cells will not fit: its arrays would take %.3g bytes; "
                          "take fewer steps, or pin some controls",
                          cells, cells * 2 * sizeof(float));
    }
    grid->cells = (uint64_t)cells;
    return MV_OK;
}

static double volts_at(const mv_grid *grid, size_t axis, uint64_t step) {
    const mv_range range = grid->ranges[axis];
    const uint64_t last = grid->shape[axis] - 1;
    return step == last ? range.high
                        : (double)step * ((range.high - range.low) / (double)last) + range.low;
}

void mv_grid_controls(const mv_grid *grid, uint64_t first, size_t count, double *volts) {
    uint64_t index[MV_MAX_AXES];
    double cell[MV_MAX_AXES];
    mv_index_unflatten(grid->axes, grid->shape, first, index);
    for (size_t axis = 0; axis < grid->axes; axis++) {
        cell[axis] = volts_at(grid, axis, index[axis]);
    }
    for (size_t i = 0; i < count; i++) {
        bool carry = true;
        for (size_t axis = grid->axes; axis-- > 0;) {
            volts[i * grid->axes + axis] = cell[axis];
            if (carry) {
                carry = ++index[axis] == grid->shape[axis];
                index[axis] = carry ? 0 : index[axis];
                cell[axis] = volts_at(grid, axis, index[axis]);
            }
        }
    }
}

/* Where a block is longest, so that its halo stays small. */
static size_t axis_to_cut(const mv_partition *partition, size_t parts) {
    size_t best = 0;
    uint64_t best_length = 0, trailing = mv_partition_cells(partition);
    for (size_t axis = 0; axis < partition->axes; axis++) {
        const uint64_t length = partition->shape[axis] / partition->grid[axis];
        trailing /= partition->shape[axis];
        const bool long_stretches = length / parts * trailing >= SHORTEST_STRETCH;
        if (length > best_length && (long_stretches || best_length < parts)) {
            best = axis;
            best_length = length;
        }
    }
    return best;
}

mv_partition mv_grid_partition(const mv_grid *grid, size_t ranks) {
    mv_partition partition = {.axes = grid->axes};
    for (size_t axis = 0; axis < grid->axes; axis++) {
        partition.shape[axis] = grid->shape[axis];
        partition.halo[axis] = (mv_halo){1, 1};
        partition.grid[axis] = 1;
    }
    for (size_t factor = 2; ranks > 1; factor++) {
        for (; ranks % factor == 0; ranks /= factor) {
            partition.grid[axis_to_cut(&partition, factor)] *= factor;
        }
    }
    return partition;
}

#include "core/array/partition.h"

#include "core/array/view.h"
#include <glib.h>
#include <stdlib.h>

/* So that the bytes of any array fit a signed 64-bit offset. */
#define MAX_CELLS ((uint64_t)1 << 59)

static bool power_exceeds(size_t base, size_t exponent, size_t limit) {
    for (size_t i = 0; i < exponent; i++) {
        limit /= base;
    }
    return limit == 0;
}

static int compare_descending(const void *first, const void *second) {
    const size_t a = *(const size_t *)first, b = *(const size_t *)second;
    return (a < b) - (a > b);
}

/* Each factor is the largest divisor of what is left that is at most one above its root. */
static void factorise(size_t product, size_t count, size_t *factors) {
    for (size_t i = 0; i < count; i++) {
        size_t factor = 1;
        while (!power_exceeds(factor, count - i, product)) {
            factor++;
        }
        while (product % factor != 0) {
            factor--;
        }
        factors[i] = factor;
        product /= factor;
    }
    qsort(factors, count, sizeof *factors, compare_descending);
}

static mv_status choose_grid(mv_partition *partition, size_t locales, mv_error *error) {
    size_t left = locales, open = 0;
    bool divides = true;
    for (size_t axis = 0; axis < partition->axes; axis++) {
        const size_t given = partition->grid[axis];
        open += given == 0;
        divides = divides && left % MAX(given, 1) == 0;
        left /= MAX(given, 1);
    }
    if (!divides || (open == 0 && left != 1)) {
        return mv_fail(error, MV_BAD_INPUT, "the grid given cannot be made of %zu locales",
                       locales);
    }
    size_t factors[MV_MAX_AXES] = {0};
    factorise(left, open, factors);
    for (size_t axis = 0, next = 0; axis < partition->axes; axis++) {
        if (partition->grid[axis] == 0) {
            partition->grid[axis] = factors[next++];
        }
    }
    return MV_OK;
}

static mv_status check_shape(const mv_partition *partition, mv_error *error) {
    if (partition->axes < 1 || partition->axes > MV_MAX_AXES) {
        return mv_fail(error, MV_BAD_INPUT, "an array has 1 to %d axes, not %zu", MV_MAX_AXES,
                       partition->axes);
    }
    uint64_t available = MAX_CELLS;
    for (size_t axis = 0; axis < partition->axes; axis++) {
        available /= MAX(partition->shape[axis], 1);
    }
    return available > 0 ? MV_OK : mv_fail(error, MV_BAD_INPUT, "an array has at most 2^59 cells");
}

mv_status mv_partition_plan(mv_partition *partition, size_t locales, mv_error *error) {
    MV_TRY(check_shape(partition, error));
    if (locales < 1 || locales > G_MAXINT) {
        return mv_fail(error, MV_BAD_INPUT, "an array cannot have %zu locales", locales);
    }
    if (partition->distribution == MV_BLOCK) {
        return choose_grid(partition, locales, error);
    }
    for (size_t axis = 0; axis < partition->axes; axis++) {
        partition->grid[axis] = 1;
    }
    switch (partition->distribution) {
    case MV_SLAB:
        if (partition->axis >= partition->axes) {
            return mv_fail(error, MV_BAD_INPUT, "an array of %zu axes has no axis %zu to divide",
                           partition->axes, partition->axis);
        }
        partition->grid[partition->axis] = locales;
        return MV_OK;
    case MV_SINGLE:
        return partition->owner < locales
                   ? MV_OK
                   : mv_fail(error, MV_BAD_INPUT, "the owner %zu is not among the %zu locales",
                             partition->owner, locales);
    case MV_CLONED:
        return MV_OK;
    default:
        return mv_fail(error, MV_BAD_INPUT, "there is no distribution %d",
                       (int)partition->distribution);
    }
}

uint64_t mv_partition_cells(const mv_partition *partition) {
    const mv_box all = mv_box_of_shape(partition->axes, partition->shape);
    return mv_box_cells(&all);
}

mv_extent mv_partition_extent(const mv_partition *partition, size_t locale) {
    mv_extent extent = {.owned.axes = partition->axes};
    mv_box *owned = &extent.owned;
    if (partition->distribution != MV_SINGLE || locale == partition->owner) {
        for (size_t axis = partition->axes; axis-- > 0;) {
            const size_t parts = partition->grid[axis], place = locale % parts;
            owned->start[axis] = mv_even_start(partition->shape[axis], parts, place);
            owned->stop[axis] = mv_even_start(partition->shape[axis], parts, place + 1);
            locale /= parts;
        }
    }
    extent.held = *owned;
    if (mv_box_cells(owned) > 0) {
        for (size_t axis = 0; axis < partition->axes; axis++) {
            const mv_halo halo = partition->halo[axis];
            extent.held.start[axis] -= MIN(halo.low, owned->start[axis]);
            extent.held.stop[axis] += MIN(halo.high, partition->shape[axis] - owned->stop[axis]);
        }
    }
    return extent;
}

/* The inverse of mv_even_start. */
static uint64_t part_holding(uint64_t length, size_t parts, uint64_t position) {
    const uint64_t shorter = length / parts, longer_parts = length % parts;
    if (position < longer_parts * (shorter + 1)) {
        return position / (shorter + 1);
    }
    return (position - longer_parts) / shorter;
}

mv_box mv_partition_cover(const mv_partition *partition, const mv_box *box) {
    mv_box places = {.axes = box->axes};
    for (size_t axis = 0; axis < box->axes; axis++) {
        const uint64_t length = partition->shape[axis];
        places.start[axis] = part_holding(length, partition->grid[axis], box->start[axis]);
        places.stop[axis] = part_holding(length, partition->grid[axis], box->stop[axis] - 1) + 1;
    }
    return places;
}

size_t mv_partition_locale(const mv_partition *partition, const uint64_t *place, size_t nearest) {
    if (partition->distribution == MV_CLONED) {
        return nearest;
    }
    if (partition->distribution == MV_SINGLE) {
        return partition->owner;
    }
    size_t locale = 0;
    for (size_t axis = 0; axis < partition->axes; axis++) {
        locale = locale * partition->grid[axis] + place[axis];
    }
    return locale;
}

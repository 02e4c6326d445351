/* The worst of a box of 3 x 3 x ... cells is the worst of three along each axis in turn. */
#include "core/jobs/sweep/landscape.h"

#include <math.h>

enum { LANES = 1024 };

/* With no branch, so that it is vectorised. */
static float worse(float first, float second, float sign) {
    return (isnan(second) != 0) | (sign * second < sign * first) ? second : first;
}

/* Works in place on `lanes` neighbouring lines, whose cells lie `stride` apart. */
static void erode_lines(float *cells, size_t lanes, size_t length, size_t stride, float sign) {
    float before[LANES];
    memcpy(before, cells, lanes * sizeof *cells);
    for (size_t i = 0; i < length; i++, cells += stride) {
        const float *after = i + 1 < length ? cells + stride : cells;
        for (size_t lane = 0; lane < lanes; lane++) {
            const float own = cells[lane];
            cells[lane] = worse(worse(own, before[lane], sign), after[lane], sign);
            before[lane] = own;
        }
    }
}

static void erode_axis(const mv_view *held, size_t axis, float sign) {
    const size_t length = held->shape[axis], stride = held->strides[axis] / sizeof(float);
    const size_t cells = length > 1 ? mv_view_cells(held) : 0;
    for (size_t block = 0; block < cells; block += length * stride) {
        for (size_t lane = 0; lane < stride; lane += LANES) {
            erode_lines((float *)held->data + block + lane, MIN(stride - lane, LANES), length,
                        stride, sign);
        }
    }
}

mv_status mv_landscape_robustness(mv_array *fitness, mv_direction direction, mv_array **robustness,
                                  mv_error *error) {
    MV_TRY(mv_array_update(fitness, error));
    MV_TRY(mv_array_copy(fitness, robustness, error));
    /* The halo's own cells come out wrong, as they lack neighbours; nothing reads them. */
    const mv_view held = mv_array_view(*robustness, MV_HELD);
    for (size_t axis = 0; axis < held.axes; axis++) {
        erode_axis(&held, axis, (float)direction);
    }
    return mv_array_sync(*robustness, error);
}

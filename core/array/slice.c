/* One-sided access: elements and slices, without the owner's help. */
#include "core/array/dtype.h"
#include "core/array/traffic.h"
#include <matevo/batch_plan.h>

/* A copy's memory: a window of the node if its ranks fetched it together. */
typedef struct storage {
    const mv_transport_extension *transport;
    void *memory;
} storage;

/* A selection and its halo as the cells start + index x step, and the selection's own indices. */
typedef struct lattice {
    uint64_t start[MV_MAX_AXES], step[MV_MAX_AXES], shape[MV_MAX_AXES];
    mv_box inner;
} lattice;

static mv_status check_inside(const mv_array *array, const mv_box *box, mv_error *error) {
    const mv_partition *partition = &array->partition;
    if (box->axes != partition->axes) {
        return mv_fail(error, MV_BAD_INPUT, "the array has %zu axes, not %zu", partition->axes,
                       box->axes);
    }
    for (size_t axis = 0; axis < box->axes; axis++) {
        if (box->start[axis] > box->stop[axis] || box->stop[axis] > partition->shape[axis]) {
            return mv_fail(error, MV_BAD_INPUT,
                           "%" PRIu64 ":%" PRIu64 " does not lie on axis %zu, of length %" PRIu64,
                           box->start[axis], box->stop[axis], axis, partition->shape[axis]);
        }
    }
    return MV_OK;
}

static mv_status move_box(mv_array *array, bool put, const uint64_t *start, const mv_view *values,
                          mv_error *error) {
    mv_box box = {.axes = values->axes};
    for (size_t axis = 0; axis < MIN(values->axes, array->partition.axes); axis++) {
        box.start[axis] = start[axis];
        box.stop[axis] = start[axis] + values->shape[axis];
    }
    MV_TRY(check_inside(array, &box, error));
    return mv_array_move_cells(array, put, start, NULL, values, error);
}

static mv_view one_element(const mv_array *array, const void *value) {
    mv_view view = {.data = (void *)value, .dtype = array->dtype, .axes = array->partition.axes};
    for (size_t axis = 0; axis < view.axes; axis++) {
        view.shape[axis] = 1;
    }
    return view;
}

mv_status mv_array_get(mv_array *array, const uint64_t *index, void *value, mv_error *error) {
    const mv_view element = one_element(array, value);
    return move_box(array, false, index, &element, error);
}

mv_status mv_array_set(mv_array *array, const uint64_t *index, const void *value, mv_error *error) {
    const mv_view element = one_element(array, value);
    return move_box(array, true, index, &element, error);
}

mv_status mv_array_put(mv_array *array, const uint64_t *start, const mv_view *values,
                       mv_casting casting, mv_error *error) {
    MV_TRY(mv_dtype_check_cast(values->dtype, array->dtype, casting, error));
    return move_box(array, true, start, values, error);
}

static lattice lattice_of(const mv_array *array, const mv_selection *selection) {
    const mv_box *box = &selection->box;
    const bool empty = mv_box_cells(box) == 0;
    lattice cells = {.inner.axes = box->axes};
    for (size_t axis = 0; axis < box->axes; axis++) {
        const uint64_t step = MAX(selection->step[axis], 1), start = box->start[axis];
        const uint64_t count = mv_divide_up(mv_box_length(box, axis), step);
        const uint64_t beyond = mv_divide_up(array->partition.shape[axis] - start, step) - count;
        const mv_halo halo = empty ? (mv_halo){0} : selection->halo[axis];
        const uint64_t low = MIN(halo.low, start / step);
        cells.start[axis] = start - low * step;
        cells.step[axis] = step;
        cells.shape[axis] = low + count + MIN(halo.high, beyond);
        cells.inner.start[axis] = low;
        cells.inner.stop[axis] = low + count;
    }
    return cells;
}

/* False unless this locale owns every cell. */
static bool view_in_place(const mv_array *array, const lattice *cells, mv_view *view) {
    const mv_box *owned = &array->extent.owned;
    mv_box span = {.axes = owned->axes};
    if (mv_box_cells(&cells->inner) > 0) {
        for (size_t axis = 0; axis < span.axes; axis++) {
            span.start[axis] = cells->start[axis];
            span.stop[axis] = cells->start[axis] + (cells->shape[axis] - 1) * cells->step[axis] + 1;
            if (span.start[axis] < owned->start[axis] || span.stop[axis] > owned->stop[axis]) {
                return false;
            }
        }
    }
    *view = mv_array_crop(array, &span);
    for (size_t axis = 0; axis < span.axes; axis++) {
        view->shape[axis] = cells->shape[axis];
        view->strides[axis] *= cells->step[axis];
    }
    return true;
}

static mv_status copy_alone(const mv_array *array, const lattice *cells, mv_slice *slice,
                            mv_error *error) {
    storage *kept = slice->storage;
    slice->held.data = kept->memory =
        g_try_malloc_n(mv_view_cells(&slice->held), mv_dtype_size(array->dtype));
    if (!kept->memory) {
        return mv_fail_memory(error);
    }
    return mv_array_move_cells(array, false, cells->start, cells->step, &slice->held, error);
}

static mv_status copy_together(const mv_array *array, const lattice *cells, mv_slice *slice,
                               mv_error *error) {
    const mv_transport_extension *transport = array->team->transport;
    const size_t size = mv_view_cells(&slice->held) * mv_dtype_size(array->dtype);
    storage *kept = slice->storage;
    MV_TRY(transport->window_open(array->team->node_group, array->peer == 0 ? size : 0,
                                  &kept->memory, error));
    kept->transport = transport;
    slice->held.data = transport->window_address(kept->memory, 0);

    const mv_box all = mv_box_of_shape(slice->held.axes, cells->shape);
    const mv_box share = mv_box_share(&all, array->peers, array->peer);
    const mv_view mine = mv_view_crop(&slice->held, NULL, &share);
    uint64_t start[MV_MAX_AXES];
    for (size_t axis = 0; axis < all.axes; axis++) {
        start[axis] = cells->start[axis] + share.start[axis] * cells->step[axis];
    }
    MV_TRY(transport->fence(kept->memory, false, error));
    MV_TRY(mv_array_move_cells(array, false, start, cells->step, &mine, error));
    return transport->fence(kept->memory, false, error);
}

mv_status mv_array_fetch(mv_array *array, const mv_selection *selection, mv_slice *slice,
                         mv_error *error) {
    *slice = (mv_slice){0};
    MV_TRY(check_inside(array, &selection->box, error));
    const lattice cells = lattice_of(array, selection);
    slice->copied = !view_in_place(array, &cells, &slice->held);
    if (slice->copied) {
        slice->held = mv_view_of(NULL, array->dtype, cells.inner.axes, cells.shape);
        slice->storage = g_new0(storage, 1);
        const mv_status status = selection->together && array->peers > 1
                                     ? copy_together(array, &cells, slice, error)
                                     : copy_alone(array, &cells, slice, error);
        if (status != MV_OK) {
            mv_slice_clear(slice);
            return status;
        }
    }
    slice->view = mv_view_crop(&slice->held, NULL, &cells.inner);
    return MV_OK;
}

void mv_slice_clear(mv_slice *slice) {
    storage *kept = slice->storage;
    if (kept && kept->transport) {
        kept->transport->window_close(kept->memory);
    } else if (kept) {
        g_free(kept->memory);
    }
    g_free(kept);
    *slice = (mv_slice){0};
}

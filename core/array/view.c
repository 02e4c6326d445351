#include "core/array/view.h"

#include "core/array/dtype.h"
#include <glib.h>

uint64_t mv_box_cells(const mv_box *box) {
    uint64_t cells = 1;
    for (size_t axis = 0; axis < box->axes; axis++) {
        cells *= mv_box_length(box, axis);
    }
    return cells;
}

mv_cursor mv_box_first(const mv_box *box) {
    mv_cursor cursor = {.inside = mv_box_cells(box) > 0};
    memcpy(cursor.index, box->start, sizeof cursor.index);
    return cursor;
}

void mv_box_next(const mv_box *box, mv_cursor *cursor) {
    for (size_t axis = box->axes; axis-- > 0;) {
        if (++cursor->index[axis] < box->stop[axis]) {
            return;
        }
        cursor->index[axis] = box->start[axis];
    }
    cursor->inside = false;
}

mv_box mv_box_of_shape(size_t axes, const uint64_t *shape) {
    mv_box box = {.axes = axes};
    memcpy(box.stop, shape, axes * sizeof *shape);
    return box;
}

static void keep_first(mv_box *box, size_t axis) {
    box->stop[axis] = MIN(box->stop[axis], box->start[axis] + 1);
}

mv_box mv_box_row_starts(const mv_box *box) {
    mv_box starts = *box;
    keep_first(&starts, box->axes - 1);
    return starts;
}

uint64_t mv_even_start(uint64_t length, size_t parts, size_t index) {
    return index * (length / parts) + MIN(index, length % parts);
}

mv_box mv_box_share(const mv_box *box, size_t parts, size_t index) {
    size_t cut = 0;
    for (size_t axis = 1; axis < box->axes && mv_box_length(box, cut) < parts; axis++) {
        if (mv_box_length(box, axis) > mv_box_length(box, cut)) {
            cut = axis;
        }
    }
    mv_box share = *box;
    share.start[cut] = box->start[cut] + mv_even_start(mv_box_length(box, cut), parts, index);
    share.stop[cut] = box->start[cut] + mv_even_start(mv_box_length(box, cut), parts, index + 1);
    return share;
}

mv_stretches mv_box_stretches(const mv_box *box, const uint64_t *shape) {
    mv_stretches stretches = {.starts = *box, .length = 1};
    for (size_t axis = box->axes; axis-- > 0;) {
        stretches.length *= mv_box_length(box, axis);
        keep_first(&stretches.starts, axis);
        if (mv_box_length(box, axis) < shape[axis]) {
            break;
        }
    }
    return stretches;
}

uint64_t mv_index_flatten(size_t axes, const uint64_t *shape, const uint64_t *index) {
    uint64_t cell = 0;
    for (size_t axis = 0; axis < axes; axis++) {
        cell = cell * shape[axis] + index[axis];
    }
    return cell;
}

void mv_index_unflatten(size_t axes, const uint64_t *shape, uint64_t cell, uint64_t *index) {
    for (size_t axis = axes; axis-- > 0;) {
        index[axis] = cell % shape[axis];
        cell /= shape[axis];
    }
}

mv_view mv_view_of(void *data, mv_dtype dtype, size_t axes, const uint64_t *shape) {
    mv_view view = {.data = data, .dtype = dtype, .axes = axes};
    size_t stride = mv_dtype_size(dtype);
    for (size_t axis = MIN(axes, MV_MAX_AXES); axis-- > 0;) {
        view.shape[axis] = shape[axis];
        view.strides[axis] = stride;
        stride *= shape[axis];
    }
    return view;
}

mv_view mv_view_of_box(void *data, mv_dtype dtype, const mv_box *box) {
    uint64_t shape[MV_MAX_AXES] = {0};
    for (size_t axis = 0; axis < box->axes; axis++) {
        shape[axis] = mv_box_length(box, axis);
    }
    return mv_view_of(data, dtype, box->axes, shape);
}

uint64_t mv_view_cells(const mv_view *view) {
    uint64_t cells = 1;
    for (size_t axis = 0; axis < view->axes; axis++) {
        cells *= view->shape[axis];
    }
    return cells;
}

mv_view mv_view_crop(const mv_view *view, const uint64_t *origin, const mv_box *box) {
    mv_view cropped = *view;
    uint64_t first[MV_MAX_AXES] = {0};
    for (size_t axis = 0; axis < view->axes; axis++) {
        first[axis] = box->start[axis] - (origin ? origin[axis] : 0);
        cropped.shape[axis] = mv_box_length(box, axis);
    }
    if (mv_view_cells(&cropped) > 0) {
        cropped.data = mv_view_at(view, first);
    }
    return cropped;
}

void mv_view_merge_axes(mv_view *view, size_t *other_strides) {
    size_t kept = 0;
    for (size_t axis = 0; axis < view->axes; axis++) {
        const uint64_t length = view->shape[axis];
        if (length == 1) {
            continue;
        }
        if (kept > 0 && view->strides[kept - 1] == length * view->strides[axis] &&
            other_strides[kept - 1] == length * other_strides[axis]) {
            view->shape[kept - 1] *= length;
        } else {
            view->shape[kept++] = length;
        }
        view->strides[kept - 1] = view->strides[axis];
        other_strides[kept - 1] = other_strides[axis];
    }
    if (kept == 0) {
        view->shape[kept++] = 1;
    }
    view->axes = kept;
}

static void assign_from_axis(const mv_view *view, const size_t *strides, size_t axis, mv_strided to,
                             mv_strided from) {
    if (axis + 1 == view->axes) {
        mv_dtype_convert(to, from, view->shape[axis]);
        return;
    }
    for (uint64_t i = 0; i < view->shape[axis]; i++) {
        assign_from_axis(view, strides, axis + 1, to, from);
        to.data += view->strides[axis];
        from.data += strides[axis];
    }
}

void mv_view_assign(const mv_view *to, const void *data, mv_dtype dtype, const size_t *strides) {
    if (mv_view_cells(to) == 0) {
        return;
    }
    mv_view merged = *to;
    size_t merged_strides[MV_MAX_AXES] = {0};
    memcpy(merged_strides, strides, to->axes * sizeof *strides);
    mv_view_merge_axes(&merged, merged_strides);
    const size_t last = merged.axes - 1;
    assign_from_axis(&merged, merged_strides, 0,
                     (mv_strided){merged.data, merged.dtype, merged.strides[last]},
                     (mv_strided){(char *)data, dtype, merged_strides[last]});
}

/* Copying one array into another that is laid out differently. Each rank gets its own part. */
#include "core/array/dtype.h"
#include "core/array/traffic.h"

mv_status mv_array_copyto(mv_array *to, mv_array *from, mv_casting casting, mv_error *error) {
    MV_TRY(mv_array_check_alike(to, from, error));
    MV_TRY(mv_dtype_check_cast(from->dtype, to->dtype, casting, error));
    const mv_view part = mv_array_view(to, MV_PART);
    MV_TRY(mv_array_sync(from, error));
    MV_TRY(mv_array_move_cells(from, false, to->part.start, NULL, &part, error));
    return mv_array_sync(to, error);
}

/* The largest box that holds the cells from `first` in C order, and at most `count` of them. */
static mv_box leading_box(const mv_partition *partition, uint64_t first, uint64_t count) {
    mv_box box = {.axes = partition->axes};
    mv_index_unflatten(box.axes, partition->shape, first, box.start);
    bool growing = true;
    for (size_t axis = box.axes; axis-- > 0;) {
        const uint64_t available = partition->shape[axis] - box.start[axis];
        const uint64_t length = growing ? MIN(count, available) : 1;
        box.stop[axis] = box.start[axis] + length;
        growing = growing && length == partition->shape[axis];
        count /= partition->shape[axis];
    }
    return box;
}

static mv_status get_stretch(mv_traffic *traffic, uint64_t first, uint64_t count, char *data,
                             mv_error *error) {
    const mv_array *from = traffic->array;
    while (count > 0) {
        const mv_box box = leading_box(&from->partition, first, count);
        const mv_view local = mv_view_of_box(data, from->dtype, &box);
        MV_TRY(mv_traffic_add_cells(traffic, false, box.start, NULL, &local, error));
        const uint64_t cells = mv_box_cells(&box);
        first += cells;
        count -= cells;
        data += cells * mv_dtype_size(from->dtype);
    }
    return MV_OK;
}

mv_status mv_array_reshape(mv_array *array, const mv_partition *partition, mv_array **reshaped,
                           mv_error *error) {
    mv_partition planned = *partition;
    MV_TRY(mv_partition_plan(&planned, array->locales, error));
    if (mv_partition_cells(&planned) != mv_partition_cells(&array->partition)) {
        return mv_fail(error, MV_BAD_INPUT, "cannot reshape %" PRIu64 " cells into %" PRIu64,
                       mv_partition_cells(&array->partition), mv_partition_cells(&planned));
    }
    g_autoptr(mv_array) to = NULL;
    MV_TRY(mv_array_new(array->team, array->dtype, &planned, array->locale_kind, &to, error));
    MV_TRY(mv_array_sync(array, error));
    g_auto(mv_traffic) traffic;
    mv_traffic_init(&traffic, array);
    const mv_stretches stretches = mv_box_stretches(&to->part, planned.shape);
    for (mv_cursor start = mv_box_first(&stretches.starts); start.inside;
         mv_box_next(&stretches.starts, &start)) {
        const uint64_t first = mv_index_flatten(planned.axes, planned.shape, start.index);
        MV_TRY(
            get_stretch(&traffic, first, stretches.length, mv_array_cell(to, start.index), error));
    }
    MV_TRY(mv_traffic_flush(&traffic, error));
    MV_TRY(mv_array_sync(to, error));
    *reshaped = g_steal_pointer(&to);
    return MV_OK;
}

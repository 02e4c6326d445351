#include "core/array/edges.h"

#include "core/array/partition.h"

enum { CACHE_LINE = 64, FEWEST_ROWS = 64 /* fewer do not repay the fence that packing adds */ };

/* The same on every rank. */
static bool is_worth_packing(const mv_array *array) {
    const mv_partition *partition = &array->partition;
    const size_t last = partition->axes - 1;
    const uint64_t width = MAX(partition->halo[last].low, partition->halo[last].high);
    uint64_t rows = 1;
    for (size_t axis = 0; axis < last; axis++) {
        rows *= partition->shape[axis] / partition->grid[axis];
    }
    const bool memory_is_shared = array->team->nodes < array->team->size;
    return memory_is_shared && array->locale_kind == MV_PROCESS_LOCALE &&
           partition->grid[last] > 1 && rows >= FEWEST_ROWS && width > 0 &&
           width < CACHE_LINE / mv_dtype_size(array->dtype);
}

/* The cells on one side that other locales hold as their halo, with the earlier axes' halos. */
static mv_box edge_box(const mv_partition *partition, const mv_extent *extent, mv_side side) {
    const size_t last = partition->axes - 1;
    const mv_halo halo = partition->halo[last];
    const uint64_t width =
        MIN(side == MV_HIGH_SIDE ? halo.low : halo.high, mv_box_length(&extent->owned, last));
    mv_box box = extent->held;
    box.start[last] =
        side == MV_HIGH_SIDE ? extent->owned.stop[last] - width : extent->owned.start[last];
    box.stop[last] = box.start[last] + width;
    return box;
}

size_t mv_edges_size(const mv_array *array) {
    if (!is_worth_packing(array)) {
        return 0;
    }
    const mv_box low = edge_box(&array->partition, &array->extent, MV_LOW_SIDE);
    const mv_box high = edge_box(&array->partition, &array->extent, MV_HIGH_SIDE);
    return (mv_box_cells(&low) + mv_box_cells(&high)) * mv_dtype_size(array->dtype);
}

mv_stored_box mv_edge_of(const mv_array *array, size_t locale, mv_side side) {
    const mv_extent extent = mv_partition_extent(&array->partition, locale);
    const mv_box low = edge_box(&array->partition, &extent, MV_LOW_SIDE);
    const uint64_t before =
        mv_box_cells(&extent.held) + (side == MV_HIGH_SIDE ? mv_box_cells(&low) : 0);
    return (mv_stored_box){.locale = locale,
                           .box = edge_box(&array->partition, &extent, side),
                           .offset = before * mv_dtype_size(array->dtype)};
}

void mv_edges_plan(mv_array *array) {
    if (!is_worth_packing(array)) {
        return;
    }
    array->packings = g_array_new(FALSE, FALSE, sizeof(mv_packing));
    const size_t last = array->partition.axes - 1;
    const bool has_neighbour[] = {[MV_LOW_SIDE] = array->extent.owned.start[last] > 0,
                                  [MV_HIGH_SIDE] = array->extent.owned.stop[last] <
                                                   array->partition.shape[last]};
    for (mv_side side = MV_LOW_SIDE; side <= MV_HIGH_SIDE; side++) {
        const mv_stored_box edge = mv_edge_of(array, array->locale, side);
        if (has_neighbour[side] && mv_box_cells(&edge.box) > 0) {
            const mv_packing packing = {.from = mv_array_crop(array, &edge.box),
                                        .to = mv_view_of_box((char *)array->held.data + edge.offset,
                                                             array->dtype, &edge.box)};
            g_array_append_val(array->packings, packing);
        }
    }
}

void mv_edges_pack(const mv_array *array) {
    for (size_t i = 0; i < array->packings->len; i++) {
        const mv_packing *packing = &g_array_index(array->packings, mv_packing, i);
        mv_view_assign(&packing->to, packing->from.data, array->dtype, packing->from.strides);
    }
}

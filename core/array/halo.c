/* The halo update. It goes axis by axis, and each axis fetches the halos of the earlier ones along
 * with its own cells: so corners arrive without a message from a diagonal neighbour. */
#include "core/array/edges.h"
#include "core/array/partition.h"

static bool is_packed(const mv_array *array, size_t axis) {
    return array->packings && axis + 1 == array->partition.axes;
}

/* Plans this rank's share of the halo between `start` and `stop` on one axis. */
static void plan_side(mv_array *array, size_t axis, uint64_t start, uint64_t stop) {
    mv_box beside = array->extent.owned;
    beside.start[axis] = start;
    beside.stop[axis] = stop;
    if (mv_box_cells(&beside) == 0) {
        return;
    }
    const mv_box places = mv_partition_cover(&array->partition, &beside);
    for (size_t earlier = 0; earlier < axis; earlier++) {
        beside.start[earlier] = array->extent.held.start[earlier];
        beside.stop[earlier] = array->extent.held.stop[earlier];
    }
    for (mv_cursor place = mv_box_first(&places); place.inside; mv_box_next(&places, &place)) {
        const size_t locale = mv_partition_locale(&array->partition, place.index, array->locale);
        const mv_box owned = mv_partition_extent(&array->partition, locale).owned;
        beside.start[axis] = MAX(start, owned.start[axis]);
        beside.stop[axis] = MIN(stop, owned.stop[axis]);
        const mv_box share = mv_box_share(&beside, array->peers, array->peer);
        if (mv_box_cells(&share) > 0) {
            const mv_view local = mv_array_crop(array, &share);
            const mv_side facing =
                start < array->extent.owned.start[axis] ? MV_HIGH_SIDE : MV_LOW_SIDE;
            const mv_stored_box source = is_packed(array, axis) ? mv_edge_of(array, locale, facing)
                                                                : mv_held_by(array, locale);
            const mv_move move = mv_move_plan(array, &source, share.start, NULL, &local);
            g_array_append_val(array->halo_moves[axis], move);
        }
    }
}

void mv_array_plan_halos(mv_array *array) {
    const mv_box *owned = &array->extent.owned, *held = &array->extent.held;
    for (size_t axis = 0; axis < array->partition.axes; axis++) {
        const mv_halo halo = array->partition.halo[axis];
        if (array->partition.grid[axis] > 1 && (halo.low > 0 || halo.high > 0)) {
            array->halo_moves[axis] = g_array_new(FALSE, FALSE, sizeof(mv_move));
            plan_side(array, axis, held->start[axis], owned->start[axis]);
            plan_side(array, axis, owned->stop[axis], held->stop[axis]);
        }
    }
}

mv_status mv_array_update(mv_array *array, mv_error *error) {
    g_auto(mv_traffic) traffic;
    mv_traffic_init(&traffic, array);
    for (size_t axis = 0; axis < array->partition.axes; axis++) {
        const GArray *moves = array->halo_moves[axis];
        if (!moves) {
            continue;
        }
        MV_TRY(array->team->transport->fence(array->window, true, error));
        if (is_packed(array, axis)) {
            mv_edges_pack(array);
            MV_TRY(array->team->transport->fence(array->window, true, error));
        }
        for (size_t i = 0; i < moves->len; i++) {
            MV_TRY(mv_traffic_add(&traffic, &g_array_index(moves, mv_move, i), error));
        }
        MV_TRY(mv_traffic_flush(&traffic, error));
    }
    return mv_array_sync(array, error);
}

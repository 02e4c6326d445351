#include "core/array/traffic.h"

#include "core/array/partition.h"
#include <matevo/batch_plan.h>

void mv_traffic_init(mv_traffic *traffic, const mv_array *array) {
    traffic->array = array;
    traffic->count = 0;
}

void mv_traffic_clear(mv_traffic *traffic) {
    while (traffic->count > 0) {
        g_free(traffic->staging[--traffic->count]);
    }
}

static uint64_t step_along(const uint64_t *step, size_t axis) {
    return step ? step[axis] : 1;
}

mv_stored_box mv_held_by(const mv_array *array, size_t locale) {
    return (mv_stored_box){.locale = locale,
                           .box = mv_partition_extent(&array->partition, locale).held};
}

mv_move mv_move_plan(const mv_array *array, const mv_stored_box *source, const uint64_t *start,
                     const uint64_t *step, const mv_view *local) {
    const mv_view there = mv_view_of_box(NULL, array->dtype, &source->box);
    mv_move move = {.rank = mv_array_holder(array, source->locale),
                    .offset = source->offset,
                    .element_size = mv_dtype_size(array->dtype),
                    .local = *local};
    for (size_t axis = 0; axis < there.axes; axis++) {
        move.offset += (start[axis] - source->box.start[axis]) * there.strides[axis];
        move.strides[axis] = there.strides[axis] * step_along(step, axis);
    }
    mv_view_merge_axes(&move.local, move.strides);
    return move;
}

mv_status mv_traffic_flush(mv_traffic *traffic, mv_error *error) {
    const mv_array *array = traffic->array;
    if (traffic->count > 0) {
        MV_TRY(array->team->transport->move(array->window, traffic->moves, traffic->count, error));
    }
    for (size_t i = 0; i < traffic->count; i++) {
        const mv_view *arrived = &traffic->moves[i].local;
        if (traffic->staging[i] && !traffic->moves[i].put) {
            mv_view_assign(&traffic->destinations[i], arrived->data, arrived->dtype,
                           arrived->strides);
        }
    }
    mv_traffic_clear(traffic);
    return MV_OK;
}

static mv_status enqueue(mv_traffic *traffic, const mv_move *move, mv_error *error) {
    if (traffic->count == MV_MOVES_IN_FLIGHT) {
        MV_TRY(mv_traffic_flush(traffic, error));
    }
    const size_t slot = traffic->count++;
    const mv_view *local = &move->local;
    mv_move *queued = &traffic->moves[slot];
    *queued = *move;
    traffic->staging[slot] = NULL;
    if (local->dtype != traffic->array->dtype) {
        traffic->staging[slot] = g_malloc(mv_view_cells(local) * move->element_size);
        traffic->destinations[slot] = *local;
        queued->local =
            mv_view_of(traffic->staging[slot], traffic->array->dtype, local->axes, local->shape);
        if (move->put) {
            mv_view_assign(&queued->local, local->data, local->dtype, local->strides);
        }
    }
    return MV_OK;
}

/* Halves a move until its pieces fit a message. */
static mv_status send_in_pieces(mv_traffic *traffic, const mv_move *move, mv_error *error) {
    if (mv_view_cells(&move->local) * move->element_size <= MV_MAX_MESSAGE_BYTES) {
        return enqueue(traffic, move, error);
    }
    size_t axis = 0;
    while (move->local.shape[axis] == 1) {
        axis++;
    }
    const uint64_t half = move->local.shape[axis] / 2;
    mv_move piece = *move;
    piece.local.shape[axis] = half;
    MV_TRY(send_in_pieces(traffic, &piece, error));
    piece.local.shape[axis] = move->local.shape[axis] - half;
    piece.local.data = (char *)piece.local.data + half * piece.local.strides[axis];
    piece.offset += half * piece.strides[axis];
    return send_in_pieces(traffic, &piece, error);
}

mv_status mv_traffic_add(mv_traffic *traffic, const mv_move *move, mv_error *error) {
    const mv_array *array = traffic->array;
    char *memory = array->team->transport->window_address(array->window, move->rank);
    if (!memory) {
        return send_in_pieces(traffic, move, error);
    }
    const mv_view *local = &move->local;
    if (move->put) {
        mv_view there = mv_view_of(memory + move->offset, array->dtype, local->axes, local->shape);
        memcpy(there.strides, move->strides, sizeof there.strides);
        mv_view_assign(&there, local->data, local->dtype, local->strides);
    } else {
        mv_view_assign(local, memory + move->offset, array->dtype, move->strides);
    }
    return MV_OK;
}

/* How many of the `count` cells start + index x step lie below `limit`. */
static uint64_t cells_below(uint64_t limit, uint64_t start, uint64_t step, uint64_t count) {
    return limit > start ? MIN(count, mv_divide_up(limit - start, step)) : 0;
}

static mv_status add_overlap(mv_traffic *traffic, size_t locale, bool put, const uint64_t *start,
                             const uint64_t *step, const mv_view *local, mv_error *error) {
    const mv_box owned = mv_partition_extent(&traffic->array->partition, locale).owned;
    mv_box overlap = {.axes = local->axes};
    uint64_t first[MV_MAX_AXES] = {0};
    for (size_t axis = 0; axis < local->axes; axis++) {
        const uint64_t pace = step_along(step, axis), count = local->shape[axis];
        overlap.start[axis] = cells_below(owned.start[axis], start[axis], pace, count);
        overlap.stop[axis] = cells_below(owned.stop[axis], start[axis], pace, count);
        first[axis] = start[axis] + overlap.start[axis] * pace;
    }
    if (mv_box_cells(&overlap) == 0) {
        return MV_OK;
    }
    const mv_view here = mv_view_crop(local, NULL, &overlap);
    const mv_stored_box held = mv_held_by(traffic->array, locale);
    mv_move move = mv_move_plan(traffic->array, &held, first, step, &here);
    move.put = put;
    return mv_traffic_add(traffic, &move, error);
}

mv_status mv_traffic_add_cells(mv_traffic *traffic, bool put, const uint64_t *start,
                               const uint64_t *step, const mv_view *local, mv_error *error) {
    const mv_array *array = traffic->array;
    if (mv_view_cells(local) == 0) {
        return MV_OK;
    }
    if (put && array->partition.distribution == MV_CLONED) {
        for (size_t locale = 0; locale < array->locales; locale++) {
            MV_TRY(add_overlap(traffic, locale, put, start, step, local, error));
        }
        return MV_OK;
    }
    mv_box span = {.axes = local->axes};
    for (size_t axis = 0; axis < span.axes; axis++) {
        span.start[axis] = start[axis];
        span.stop[axis] = start[axis] + (local->shape[axis] - 1) * step_along(step, axis) + 1;
    }
    const mv_box places = mv_partition_cover(&array->partition, &span);
    for (mv_cursor place = mv_box_first(&places); place.inside; mv_box_next(&places, &place)) {
        const size_t locale = mv_partition_locale(&array->partition, place.index, array->locale);
        MV_TRY(add_overlap(traffic, locale, put, start, step, local, error));
    }
    return MV_OK;
}

mv_status mv_array_move_cells(const mv_array *array, bool put, const uint64_t *start,
                              const uint64_t *step, const mv_view *local, mv_error *error) {
    g_auto(mv_traffic) traffic;
    mv_traffic_init(&traffic, array);
    MV_TRY(mv_traffic_add_cells(&traffic, put, start, step, local, error));
    return mv_traffic_flush(&traffic, error);
}

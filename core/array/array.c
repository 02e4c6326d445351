/* Making arrays, and reaching the memory that a locale holds. */
#include "core/array/array.h"

#include "common/system/text.h"
#include "core/array/edges.h"

size_t mv_array_holder(const mv_array *array, size_t locale) {
    return array->locale_kind == MV_NODE_LOCALE ? array->team->leaders[locale] : locale;
}

static mv_status allocate(mv_array *array, mv_error *error) {
    const mv_transport_extension *transport = array->team->transport;
    const size_t size =
        mv_box_cells(&array->extent.held) * mv_dtype_size(array->dtype) + mv_edges_size(array);
    if (transport->window_open(array->team->group, array->peer == 0 ? size : 0, &array->window,
                               error) != MV_OK) {
        g_autofree char *amount = mv_format_bytes(size);
        return mv_fail(error, MV_FAILED, "cannot hold %s of an array: %s", amount, error->message);
    }
    void *data = transport->window_address(array->window, mv_array_holder(array, array->locale));
    array->held = mv_view_of_box(data, array->dtype, &array->extent.held);
    return mv_array_sync(array, error);
}

mv_status mv_array_new(mv_team *team, mv_dtype dtype, const mv_partition *partition,
                       mv_locale locale, mv_array **made, mv_error *error) {
    if (mv_dtype_size(dtype) == 0) {
        return mv_fail(error, MV_BAD_INPUT, "there is no element type %d", (int)dtype);
    }
    const bool by_node = locale == MV_NODE_LOCALE;
    g_autoptr(mv_array) array = g_new(mv_array, 1);
    *array = (mv_array){.team = team,
                        .dtype = dtype,
                        .partition = *partition,
                        .locale_kind = locale,
                        .locale = by_node ? team->node : team->rank,
                        .locales = by_node ? team->nodes : team->size,
                        .peer = by_node ? team->node_rank : 0,
                        .peers = by_node ? team->node_size : 1};
    MV_TRY(mv_partition_plan(&array->partition, array->locales, error));
    array->extent = mv_partition_extent(&array->partition, array->locale);
    array->part = mv_box_share(&array->extent.owned, array->peers, array->peer);
    MV_TRY(allocate(array, error));
    mv_edges_plan(array);
    mv_array_plan_halos(array);
    *made = g_steal_pointer(&array);
    return MV_OK;
}

void mv_array_free(mv_array *array) {
    if (!array) {
        return;
    }
    if (array->window) {
        array->team->transport->window_close(array->window);
    }
    for (size_t axis = 0; axis < MV_MAX_AXES; axis++) {
        g_clear_pointer(&array->halo_moves[axis], g_array_unref);
    }
    g_clear_pointer(&array->packings, g_array_unref);
    g_free(array);
}

mv_dtype mv_array_dtype(const mv_array *array) {
    return array->dtype;
}

const mv_partition *mv_array_partition(const mv_array *array) {
    return &array->partition;
}

mv_box mv_array_box(const mv_array *array, mv_region region) {
    if (region == MV_PART) {
        return array->part;
    }
    return region == MV_OWNED ? array->extent.owned : array->extent.held;
}

mv_view mv_array_crop(const mv_array *array, const mv_box *box) {
    return mv_view_crop(&array->held, array->extent.held.start, box);
}

void *mv_array_cell(const mv_array *array, const uint64_t *index) {
    char *cell = array->held.data;
    for (size_t axis = 0; axis < array->held.axes; axis++) {
        cell += (index[axis] - array->extent.held.start[axis]) * array->held.strides[axis];
    }
    return cell;
}

mv_view mv_array_view(const mv_array *array, mv_region region) {
    const mv_box box = mv_array_box(array, region);
    return mv_array_crop(array, &box);
}

bool mv_array_is_original(const mv_array *array) {
    return array->partition.distribution != MV_CLONED || array->locale == 0;
}

mv_status mv_array_check_alike(const mv_array *first, const mv_array *second, mv_error *error) {
    const mv_partition *a = &first->partition, *b = &second->partition;
    if (first->team != second->team) {
        return mv_fail(error, MV_BAD_INPUT, "the arrays belong to different teams");
    }
    if (a->axes != b->axes || memcmp(a->shape, b->shape, a->axes * sizeof *a->shape) != 0) {
        return mv_fail(error, MV_BAD_INPUT, "the arrays differ in shape");
    }
    return MV_OK;
}

mv_status mv_array_sync(mv_array *array, mv_error *error) {
    return array->team->transport->fence(array->window, false, error);
}

static mv_box share_of_held(const mv_array *array) {
    return mv_box_share(&array->extent.held, array->peers, array->peer);
}

mv_status mv_array_fill(mv_array *array, const void *value, bool with_halo, mv_error *error) {
    static const size_t standing_still[MV_MAX_AXES] = {0};
    const mv_box box = with_halo ? share_of_held(array) : array->part;
    const mv_view view = mv_array_crop(array, &box);
    MV_TRY(mv_array_sync(array, error));
    mv_view_assign(&view, value, array->dtype, standing_still);
    return mv_array_sync(array, error);
}

mv_status mv_array_copy(mv_array *array, mv_array **made, mv_error *error) {
    g_autoptr(mv_array) copy = NULL;
    MV_TRY(mv_array_new(array->team, array->dtype, &array->partition, array->locale_kind, &copy,
                        error));
    const mv_box box = share_of_held(array);
    const mv_view from = mv_array_crop(array, &box), to = mv_array_crop(copy, &box);
    MV_TRY(mv_array_sync(array, error));
    mv_view_assign(&to, from.data, from.dtype, from.strides);
    MV_TRY(mv_array_sync(copy, error));
    *made = g_steal_pointer(&copy);
    return MV_OK;
}

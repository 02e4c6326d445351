#include "core/array/array.h"

static mv_status fetch_sources(const mv_array *to, mv_array *const *from, size_t count,
                               mv_slice *sources, mv_error *error) {
    const mv_selection selection = {.box = to->part};
    for (size_t i = 0; i < count; i++) {
        MV_TRY(mv_array_fetch(from[i], &selection, &sources[i], error));
    }
    return MV_OK;
}

static void map_rows(const mv_array *to, const mv_slice *sources, size_t count,
                     mv_map_function *function, void *context) {
    g_autofree const void **in = g_new(const void *, count);
    const mv_box rows = mv_box_row_starts(&to->part);
    const size_t length = mv_box_length(&to->part, rows.axes - 1);
    for (mv_cursor row = mv_box_first(&rows); row.inside; mv_box_next(&rows, &row)) {
        uint64_t within[MV_MAX_AXES] = {0};
        for (size_t axis = 0; axis < rows.axes; axis++) {
            within[axis] = row.index[axis] - rows.start[axis];
        }
        for (size_t i = 0; i < count; i++) {
            in[i] = mv_view_at(&sources[i].view, within);
        }
        function(context, row.index, length, mv_array_cell(to, row.index), in);
    }
}

mv_status mv_array_map(mv_array *to, mv_array *const *from, size_t count, mv_map_function *function,
                       void *context, mv_error *error) {
    for (size_t i = 0; i < count; i++) {
        MV_TRY(mv_array_check_alike(to, from[i], error));
    }
    MV_TRY(mv_array_sync(to, error));
    g_autofree mv_slice *sources = g_new0(mv_slice, count);
    const mv_status status =
        mv_team_agree(to->team, fetch_sources(to, from, count, sources, error), error);
    if (status == MV_OK) {
        map_rows(to, sources, count, function, context);
    }
    for (size_t i = 0; i < count; i++) {
        mv_slice_clear(&sources[i]);
    }
    MV_TRY(status);
    return mv_array_sync(to, error);
}

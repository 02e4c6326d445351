#include "core/jobs/sweep/landscape.h"

#include <math.h>

typedef struct ranking {
    mv_measure measure;
    float sign;
    size_t most;
    GArray *peaks;
    float bar; /* what a later cell must exceed; NaN until `most` are known */
} ranking;

static float merit_of(const ranking *list, const mv_peak *peak) {
    return list->sign * peak->values[list->measure];
}

static int compare_peaks(const void *first, const void *second, void *list) {
    const mv_peak *a = first, *b = second;
    if (merit_of(list, a) != merit_of(list, b)) {
        return merit_of(list, a) > merit_of(list, b) ? -1 : 1;
    }
    return (a->cell > b->cell) - (a->cell < b->cell);
}

static void keep_best(ranking *list) {
    g_array_sort_with_data(list->peaks, compare_peaks, list);
    if (list->peaks->len >= list->most) {
        g_array_set_size(list->peaks, (guint)list->most);
        list->bar = merit_of(list, &g_array_index(list->peaks, mv_peak, list->most - 1));
    }
}

/* Memory is in the cells' order, so the lower address is the earlier cell. */
static bool beats(const float *other, const float *cell, float sign) {
    return sign * *other > sign * *cell || (*other == *cell && other < cell);
}

/* Most other cells lose to a neighbour along another axis, which spares them the walk around the
 * diagonals.
 */
static bool is_beaten_along_an_axis(const mv_array *array, const uint64_t *index, const float *cell,
                                    float sign) {
    for (size_t axis = array->held.axes - 1; axis-- > 0;) {
        const size_t stride = array->held.strides[axis] / sizeof *cell;
        if ((index[axis] > 0 && beats(cell - stride, cell, sign)) ||
            (index[axis] + 1 < array->partition.shape[axis] && beats(cell + stride, cell, sign))) {
            return true;
        }
    }
    return false;
}

static bool is_beaten(const mv_array *array, const uint64_t *index, const float *cell, float sign) {
    if (is_beaten_along_an_axis(array, index, cell, sign)) {
        return true;
    }
    mv_box around = {.axes = array->held.axes};
    for (size_t axis = 0; axis < around.axes; axis++) {
        around.start[axis] = MAX(index[axis], 1) - 1;
        around.stop[axis] = MIN(index[axis] + 2, array->partition.shape[axis]);
    }
    for (mv_cursor at = mv_box_first(&around); at.inside; mv_box_next(&around, &at)) {
        if (beats(mv_array_cell(array, at.index), cell, sign)) {
            return true;
        }
    }
    return false;
}

static void add_peak(mv_array *const arrays[MV_MEASURES], const uint64_t *index, ranking *list) {
    const mv_partition *partition = &arrays[0]->partition;
    mv_peak peak = {.cell = mv_index_flatten(partition->axes, partition->shape, index)};
    for (size_t measure = 0; measure < MV_MEASURES; measure++) {
        peak.values[measure] = *(const float *)mv_array_cell(arrays[measure], index);
    }
    g_array_append_val(list->peaks, peak);
    if (list->peaks->len == 2 * list->most) {
        keep_best(list);
    }
}

static void search_part(mv_array *const arrays[MV_MEASURES], ranking *list) {
    const mv_array *array = arrays[list->measure];
    const mv_box rows = mv_box_row_starts(&array->part);
    const size_t last = rows.axes - 1;
    const uint64_t start = array->part.start[last], stop = array->part.stop[last];
    const uint64_t length = array->partition.shape[last];
    const float sign = list->sign;
    for (mv_cursor row = mv_box_first(&rows); row.inside; mv_box_next(&rows, &row)) {
        const float *cell = mv_array_cell(array, row.index);
        for (uint64_t i = start; i < stop; i++, cell++) {
            /* The neighbours in its own row rule out most cells, at the least cost. */
            const float merit = sign * *cell;
            if (merit <= list->bar || (i + 1 < length && sign * cell[1] > merit) ||
                (i > 0 && sign * cell[-1] >= merit) || isnan(merit)) {
                continue;
            }
            row.index[last] = i;
            if (!is_beaten(array, row.index, cell, sign)) {
                add_peak(arrays, row.index, list);
            }
        }
        row.index[last] = start;
    }
    keep_best(list);
}

/* Every rank offers `most` peaks, with NaN in the places that it cannot fill. */
static mv_status merge_ranks(mv_team *team, ranking *list, mv_error *error) {
    const mv_peak none = {.values = {NAN, NAN}};
    while (list->peaks->len < list->most) {
        g_array_append_val(list->peaks, none);
    }
    g_autofree mv_peak *all = g_new(mv_peak, team->size * list->most);
    MV_TRY(mv_team_gather(team, list->peaks->data, list->most * sizeof *all, all, error));
    g_array_set_size(list->peaks, 0);
    for (size_t i = 0; i < team->size * list->most; i++) {
        if (!isnan(merit_of(list, &all[i]))) {
            g_array_append_val(list->peaks, all[i]);
        }
    }
    keep_best(list);
    return MV_OK;
}

mv_status mv_landscape_peaks(mv_array *const arrays[MV_MEASURES], mv_measure measure,
                             mv_direction direction, size_t most, GArray *peaks, mv_error *error) {
    ranking list = {measure, (float)direction, most, peaks, NAN};
    MV_TRY(mv_array_update(arrays[measure], error));
    search_part(arrays, &list);
    return merge_ranks(arrays[measure]->team, &list, error);
}

/* Each operation on a random array gives what it gives on a plain one. All ranks draw the same
 * random numbers. */
#include "tests/core/array/checks.h"

static double as_type(double value, const model *array) {
    return mv_array_dtype(array->array) == MV_DTYPE_BOOL ? value != 0 : value;
}

static void check_halos(model *self) {
    OK(mv_array_update(self->array, &error));
    model_check(self, MV_HELD);
    model copy = *self;
    OK(mv_array_copy(self->array, &copy.array, &error));
    model_check(&copy, MV_HELD);
    mv_array_free(copy.array);
}

/* Long enough for its edges on the last axis to be packed; the last axis may be shorter than a
 * halo. */
static void check_halos_of_a_tall_array(mv_team *team, mv_random *random) {
    mv_partition tall = {.axes = 2 + mv_random_below(random, 2), .shape = {200, 2}};
    tall.shape[tall.axes - 1] = 1 + mv_random_below(random, 7);
    model self = model_new(team, random, &tall);
    check_halos(&self);
    model_free(&self);
}

static void check_copyto(mv_team *team, const model *from, mv_random *random) {
    model to = model_new(team, random, &from->partition);
    OK(mv_array_copyto(to.array, from->array, MV_CAST_UNSAFE, &error));
    EACH_CELL(at, &to.whole) {
        *model_at(&to, at.index) = as_type(*model_at(from, at.index), &to);
    }
    model_check(&to, MV_OWNED);
    model_free(&to);
}

static void check_reshape(mv_team *team, const model *from, mv_random *random) {
    mv_partition shaped = {.axes = 1 + mv_random_below(random, 3), .shape = {1, 1, 1}};
    uint64_t left = mv_box_cells(&from->whole);
    for (uint64_t factor = 2; left > 1; factor++) {
        for (; left % factor == 0; left /= factor) {
            shaped.shape[mv_random_below(random, shaped.axes)] *= factor;
        }
    }
    shaped.shape[0] *= left;
    const size_t locales =
        from->locale == MV_NODE_LOCALE ? mv_team_nodes(team) : mv_team_size(team);
    const mv_partition partition = random_partition(random, locales, &shaped);
    mv_array *reshaped;
    OK(mv_array_reshape(from->array, &partition, &reshaped, &error));
    model to = model_of(reshaped, from->locale);
    memcpy(to.values, from->values, mv_box_cells(&to.whole) * sizeof(double));
    model_check(&to, MV_OWNED);
    model_free(&to);
}

static mv_selection random_selection(const model *self, mv_random *random) {
    mv_selection selection = {.box = self->whole};
    for (size_t axis = 0; axis < self->whole.axes; axis++) {
        const uint64_t length = self->whole.stop[axis];
        const uint64_t start = selection.box.start[axis] = mv_random_below(random, MAX(length, 1));
        selection.box.stop[axis] = length - mv_random_below(random, MAX(length - start, 1));
        selection.step[axis] = 1 + mv_random_below(random, 3);
        selection.halo[axis].low = mv_random_below(random, 3);
        selection.halo[axis].high = mv_random_below(random, 3);
    }
    return selection;
}

/* `view` holds the selection, widened by its halo if `widened`. Returns whether all is owned. */
static bool check_slice_view(const model *self, const mv_selection *selection, const mv_view *view,
                             bool widened) {
    const mv_box owned = mv_array_box(self->array, MV_OWNED);
    mv_box cells = {.axes = view->axes};
    uint64_t first[MV_MAX_AXES] = {0};
    bool all_owned = true;
    for (size_t axis = 0; axis < cells.axes; axis++) {
        const uint64_t step = selection->step[axis];
        const mv_halo halo = widened ? selection->halo[axis] : (mv_halo){0};
        const uint64_t stop =
            MIN(selection->box.stop[axis] + halo.high * step, self->whole.stop[axis]);
        first[axis] = selection->box.start[axis];
        for (uint64_t i = 0; i < halo.low && first[axis] >= step; i++) {
            first[axis] -= step;
        }
        for (uint64_t at = first[axis]; at < stop; at += step, cells.stop[axis]++) {
            all_owned = all_owned && at >= owned.start[axis] && at < owned.stop[axis];
        }
        CHECK(view->shape[axis] == cells.stop[axis]);
    }
    EACH_CELL(at, &cells) {
        uint64_t index[MV_MAX_AXES] = {0};
        for (size_t axis = 0; axis < cells.axes; axis++) {
            index[axis] = first[axis] + at.index[axis] * selection->step[axis];
        }
        CHECK(read_element(mv_view_at(view, at.index), view->dtype) == *model_at(self, index));
    }
    return all_owned;
}

static void check_fetch(mv_team *team, const model *self, bool together, mv_random *random) {
    mv_selection selection = random_selection(self, random);
    selection.together = together;
    const bool chosen = mv_random_below(random, mv_team_size(team)) == mv_team_rank(team);
    if (!together && !chosen) {
        return;
    }
    mv_slice slice;
    OK(mv_array_fetch(self->array, &selection, &slice, &error));
    check_slice_view(self, &selection, &slice.view, false);
    if (mv_box_cells(&selection.box) > 0) {
        CHECK(check_slice_view(self, &selection, &slice.held, true) == !slice.copied);
    }
    mv_slice_clear(&slice);
}

static void check_put(mv_team *team, const model *self, mv_random *random) {
    const mv_box box = random_selection(self, random).box;
    uint64_t shape[MV_MAX_AXES] = {0};
    for (size_t axis = 0; axis < box.axes; axis++) {
        shape[axis] = box.stop[axis] - box.start[axis];
    }
    int32_t *values = g_new(int32_t, mv_box_cells(&box));
    const mv_view view = mv_view_of(values, MV_DTYPE_INT32, box.axes, shape);
    EACH_CELL(at, &box) {
        const int32_t value = (int32_t)mv_random_below(random, 100);
        *(int32_t *)element_at(&view, &box, at.index) = value;
        *model_at(self, at.index) = as_type(value, self);
    }
    OK(mv_array_sync(self->array, &error));
    if (mv_random_below(random, mv_team_size(team)) == mv_team_rank(team)) {
        OK(mv_array_put(self->array, box.start, &view, MV_CAST_UNSAFE, &error));
    }
    OK(mv_array_sync(self->array, &error));
    model_check(self, MV_OWNED);
    g_free(values);
}

static void check_element(mv_team *team, const model *self, mv_random *random) {
    const mv_box box = random_selection(self, random).box;
    if (mv_box_cells(&box) == 0) {
        return;
    }
    const mv_dtype dtype = mv_array_dtype(self->array);
    double *expected = model_at(self, box.start), written, read;
    *expected = *expected == 0;
    write_element(&written, dtype, *expected);
    OK(mv_array_sync(self->array, &error));
    if (mv_random_below(random, mv_team_size(team)) == mv_team_rank(team)) {
        OK(mv_array_set(self->array, box.start, &written, &error));
    }
    OK(mv_array_sync(self->array, &error));
    OK(mv_array_get(self->array, box.start, &read, &error));
    CHECK(read_element(&read, dtype) == *expected);
}

static void check_reductions(const model *self) {
    double expected[] = {
        [MV_SUM] = 0, [MV_MIN] = INFINITY, [MV_MAX] = 0, [MV_ALL] = 1, [MV_ANY] = 0};
    EACH_CELL(at, &self->whole) {
        const double value = *model_at(self, at.index);
        expected[MV_SUM] += value;
        expected[MV_MIN] = MIN(expected[MV_MIN], value);
        expected[MV_MAX] = MAX(expected[MV_MAX], value);
        expected[MV_ALL] = expected[MV_ALL] != 0 && value != 0;
        expected[MV_ANY] = expected[MV_ANY] != 0 || value != 0;
    }
    static const mv_reduction reductions[] = {MV_SUM, MV_ALL, MV_ANY, MV_MIN, MV_MAX};
    for (size_t i = 0; i < (mv_box_cells(&self->whole) > 0 ? 5 : 3); i++) {
        double result;
        OK(mv_array_reduce(self->array, reductions[i], MV_DTYPE_FLOAT64, &result, &error));
        CHECK(result == expected[reductions[i]]);
    }
}

/* to = |to - from| / 2, rounded down, + the last index; `context` holds the two models. */
static double mapped(const model *to, double own, double other, uint64_t last_index) {
    return as_type(floor(fabs(own - other) / 2) + (double)last_index, to);
}

static void map_cells(void *context, const uint64_t *index, size_t count, void *out,
                      const void *const *in) {
    const model *pair = context;
    const mv_dtype to = mv_array_dtype(pair[0].array), from = mv_array_dtype(pair[1].array);
    for (size_t i = 0; i < count; i++) {
        const double own = read_element((const char *)in[0] + i * mv_dtype_size(to), to);
        const double other = read_element((const char *)in[1] + i * mv_dtype_size(from), from);
        write_element((char *)out + i * mv_dtype_size(to), to,
                      mapped(pair, own, other, index[pair->whole.axes - 1] + i));
    }
}

static void check_map(mv_team *team, const model *from, mv_random *random) {
    model pair[] = {model_new(team, random, &from->partition), *from};
    OK(mv_array_map(pair->array, (mv_array *[]){pair->array, from->array}, 2, map_cells, pair,
                    &error));
    EACH_CELL(at, &from->whole) {
        double *value = model_at(pair, at.index);
        *value = mapped(pair, *value, *model_at(from, at.index), at.index[from->whole.axes - 1]);
    }
    model_check(pair, MV_OWNED);
    model_free(pair);
}

static void check_fill(const model *self) {
    const mv_dtype dtype = mv_array_dtype(self->array);
    double zero = 0, one;
    write_element(&one, dtype, 1);
    OK(mv_array_fill(self->array, &one, true, &error));
    OK(mv_array_fill(self->array, &zero, false, &error));
    const mv_box owned = mv_array_box(self->array, MV_OWNED);
    EACH_CELL(at, &self->whole) {
        *model_at(self, at.index) = 1;
    }
    EACH_CELL(at, &owned) {
        *model_at(self, at.index) = 0;
    }
    model_check(self, MV_HELD);
}

void check_properties(mv_team *team, mv_random *random) {
    model self = model_new(team, random, NULL);
    check_halos(&self);
    for (size_t i = 0; i < 4; i++) {
        check_fetch(team, &self, i == 0, random);
    }
    check_copyto(team, &self, random);
    check_reshape(team, &self, random);
    check_put(team, &self, random);
    check_element(team, &self, random);
    check_halos(&self);
    check_reductions(&self);
    check_map(team, &self, random);
    check_fill(&self);
    model_free(&self);
    check_halos_of_a_tall_array(team, random);
}

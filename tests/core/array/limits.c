/* Refusals, large arrays, and files for NumPy to judge. */
#include "tests/core/array/checks.h"

#include <unistd.h>

static mv_array *new_array(mv_team *team, mv_dtype dtype, mv_partition partition) {
    mv_array *array;
    OK(mv_array_new(team, dtype, &partition, MV_PROCESS_LOCALE, &array, &error));
    return array;
}

static void check_file_refusals(mv_team *team, mv_array *reals, mv_array *bytes, mv_array *empty) {
    OK(mv_array_save(reals, "reals.npy", &error));
    REFUSED(mv_array_load(bytes, "reals.npy", &error), "'<f8', not '|u1'");
    REFUSED(mv_array_load(empty, "reals.npy", &error), "shape");
    REFUSED(mv_array_load(reals, "absent.npy", &error), "absent.npy: cannot open");
    CHECK(mv_team_rank(team) > 0 || truncate("reals.npy", 170) == 0);
    REFUSED(mv_array_load(reals, "reals.npy", &error), "truncated");
    CHECK(mv_array_save(reals, "absent/reals.npy", &error) == MV_FAILED);
}

/* The team is still of use after each. */
void check_refusals(mv_team *team) {
    const mv_partition line = {.axes = 1, .shape = {6}}, none = {.axes = 1};
    mv_array *reals = new_array(team, MV_DTYPE_FLOAT64, line), *made;
    mv_array *bytes = new_array(team, MV_DTYPE_UINT8, line);
    mv_array *empty = new_array(team, MV_DTYPE_FLOAT64, none);
    double value = 3;
    mv_slice slice;
    REFUSED(mv_array_new(team, 0, &line, MV_PROCESS_LOCALE, &made, &error), "element type");
    REFUSED(mv_array_copyto(bytes, reals, MV_CAST_SAME_KIND, &error), "float64 to uint8");
    REFUSED(mv_array_copyto(empty, reals, MV_CAST_NO, &error), "shape");
    REFUSED(mv_array_reshape(reals, &none, &made, &error), "6 cells into 0");
    REFUSED(mv_array_get(reals, (uint64_t[]){6}, &value, &error), "axis 0, of length 6");
    REFUSED(mv_array_set(reals, (uint64_t[]){UINT64_MAX}, &value, &error), "axis 0");
    REFUSED(mv_array_fetch(reals, &(mv_selection){.box = {.axes = 2}}, &slice, &error), "not 2");
    REFUSED(mv_array_reduce(empty, MV_MIN, MV_DTYPE_FLOAT64, &value, &error), "no minimum");
    check_file_refusals(team, reals, bytes, empty);

    const mv_partition vast = {.axes = 1, .shape = {UINT64_C(1) << 58}, .distribution = MV_SINGLE};
    CHECK(mv_array_new(team, MV_DTYPE_UINT8, &vast, MV_PROCESS_LOCALE, &made, &error) == MV_FAILED);
    CHECK(strstr(error.message, "cannot hold"));

    OK(mv_array_fill(reals, &value, false, &error));
    OK(mv_array_reduce(reals, MV_PRODUCT, MV_DTYPE_FLOAT64, &value, &error));
    CHECK(value == 729);
    OK(mv_array_sync(reals, &error));
    if (mv_team_rank(team) == 0) {
        OK(mv_array_set(reals, (uint64_t[]){4}, &(double){NAN}, &error));
    }
    OK(mv_array_reduce(reals, MV_MAX, MV_DTYPE_FLOAT64, &value, &error));
    CHECK(isnan(value));

    const bool last = mv_team_rank(team) + 1 == mv_team_size(team);
    REFUSED(mv_team_agree(team, last ? mv_fail(&error, MV_BAD_INPUT, "mine") : MV_OK, &error),
            "mine");
    mv_array_free(empty);
    mv_array_free(bytes);
    mv_array_free(reals);
}

static void number_cells(void *context, const uint64_t *index, size_t count, void *out,
                         const void *const *in) {
    for (size_t i = 0; i < count; i++) {
        ((uint32_t *)out)[i] = (uint32_t)(index[0] + i);
    }
}

/* The last rank gets all of rank 0's array in one call, with and without a cast. */
void check_large_moves(mv_team *team, uint64_t cells) {
    mv_partition partition = {.axes = 1, .shape = {cells}, .distribution = MV_SINGLE};
    mv_array *from = new_array(team, MV_DTYPE_UINT32, partition);
    OK(mv_array_map(from, NULL, 0, number_cells, NULL, &error));
    partition.owner = mv_team_size(team) - 1;
    for (size_t cast = 0; cast < 2; cast++) {
        mv_array *to = new_array(team, cast ? MV_DTYPE_INT32 : MV_DTYPE_UINT32, partition);
        OK(mv_array_copyto(to, from, MV_CAST_SAME_KIND, &error));
        const mv_view view = mv_array_view(to, MV_OWNED);
        for (uint64_t i = 0; i < view.shape[0]; i++) {
            CHECK(((const uint32_t *)view.data)[i] == i);
        }
        mv_array_free(to);
    }
    mv_array_free(from);
}

/* Only the pages that are touched take memory. */
void check_wide_indices(mv_team *team) {
    const uint64_t far = (UINT64_C(1) << 32) + 5;
    mv_array *array =
        new_array(team, MV_DTYPE_UINT8,
                  (mv_partition){.axes = 1, .shape = {far + 1}, .distribution = MV_SINGLE});
    if (mv_team_rank(team) + 1 == mv_team_size(team)) {
        OK(mv_array_set(array, &far, &(uint8_t){7}, &error));
    }
    OK(mv_array_sync(array, &error));
    uint8_t at_far, at_near;
    OK(mv_array_get(array, &far, &at_far, &error));
    OK(mv_array_get(array, (uint64_t[]){5}, &at_near, &error));
    CHECK(at_far == 7 && at_near == 0);
    mv_array_free(array);
}

static void save_cast(mv_team *team, mv_array *from, mv_dtype dtype) {
    const mv_partition *shaped = mv_array_partition(from);
    mv_array *to = new_array(team, dtype,
                             (mv_partition){.axes = 2,
                                            .shape = {shaped->shape[0], shaped->shape[1]},
                                            .distribution = MV_SLAB,
                                            .axis = 1});
    mv_casting rule = MV_CAST_NO;
    while (mv_array_copyto(to, from, rule, &error) != MV_OK) {
        CHECK(rule++ < MV_CAST_UNSAFE);
    }
    g_autofree char *path = g_strdup_printf("%s-%s-%d.npy", mv_dtype_name(mv_array_dtype(from)),
                                            mv_dtype_name(dtype), (int)rule);
    OK(mv_array_save(to, path, &error));
    mv_array_free(to);
}

/* Casts each TYPE.npy that exists, of 3 x 4 cells, to FROM-TO-RULE.npy under the strictest rule. */
void save_casts(mv_team *team) {
    for (mv_dtype from = MV_DTYPE_BOOL; from <= MV_DTYPE_FLOAT64; from++) {
        g_autofree char *path = g_strconcat(mv_dtype_name(from), ".npy", NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            mv_array *source = new_array(team, from, (mv_partition){.axes = 2, .shape = {3, 4}});
            OK(mv_array_load(source, path, &error));
            for (mv_dtype to = MV_DTYPE_BOOL; to <= MV_DTYPE_FLOAT64; to++) {
                save_cast(team, source, to);
            }
            mv_array_free(source);
        }
    }
}

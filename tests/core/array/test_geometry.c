/* Partitions against the vectors of mpi_array. */
#include "tests/support/support.h"

#include "core/jobs/sweep/grid.h"
#include <matevo/partition.h>

static uint64_t item(const json_t *list, size_t index) {
    return (uint64_t)json_integer_value(json_array_get(list, index));
}

/* A halo is given as one width, a width for each axis, or two for each axis. */
static mv_halo halo_of(const json_t *halo, size_t axis) {
    const json_t *widths = json_is_array(halo) ? json_array_get(halo, axis) : halo;
    const uint64_t both = (uint64_t)json_integer_value(widths);
    return json_is_array(widths) ? (mv_halo){item(widths, 0), item(widths, 1)}
                                 : (mv_halo){both, both};
}

static mv_partition partition_of(const json_t *vector) {
    const json_t *shape = json_object_get(vector, "shape");
    const bool slab = strcmp(json_string_value(json_object_get(vector, "type")), "slab") == 0;
    mv_partition partition = {.axes = json_array_size(shape),
                              .distribution = slab ? MV_SLAB : MV_BLOCK};
    for (size_t axis = 0; axis < partition.axes; axis++) {
        partition.shape[axis] = item(shape, axis);
        partition.halo[axis] = halo_of(json_object_get(vector, "halo"), axis);
        partition.grid[axis] = item(json_object_get(vector, "requested_dims"), axis);
        partition.axis = partition.grid[axis] == 0 ? axis : partition.axis;
    }
    return partition;
}

static void extents_match_the_vectors(void **state) {
    json_t *vectors = test_vectors("distribution"), *vector, *expected;
    size_t i, locale;
    mv_error error;
    json_array_foreach(json_object_get(vectors, "cases"), i, vector) {
        const json_t *extents = json_object_get(vector, "extents");
        mv_partition partition = partition_of(vector);
        assert_ok(mv_partition_plan(&partition, json_array_size(extents), &error));
        json_array_foreach(extents, locale, expected) {
            const mv_extent extent = mv_partition_extent(&partition, locale);
            for (size_t axis = 0; axis < partition.axes; axis++) {
#define EXPECTED(key) item(json_object_get(expected, key), axis)
                assert_int_equal(partition.grid[axis], item(json_object_get(vector, "dims"), axis));
                assert_int_equal(extent.owned.start[axis], EXPECTED("start"));
                assert_int_equal(extent.owned.stop[axis], EXPECTED("stop"));
                assert_int_equal(extent.held.start[axis], EXPECTED("start_h"));
                assert_int_equal(extent.held.stop[axis], EXPECTED("stop_h"));
            }
        }
    }
    assert_int_equal(i, 20);
    json_decref(vectors);
}

static void chosen_grids_match_the_vectors(void **state) {
    json_t *vectors = test_vectors("distribution"), *vector;
    size_t i;
    mv_error error;
    json_array_foreach(json_object_get(vectors, "grids"), i, vector) {
        const json_t *dims = json_object_get(vector, "dims");
        mv_partition partition = {.axes = json_array_size(dims)};
        const size_t ranks = (size_t)json_integer_value(json_object_get(vector, "ranks"));
        assert_ok(mv_partition_plan(&partition, ranks, &error));
        for (size_t axis = 0; axis < partition.axes; axis++) {
            assert_int_equal(partition.grid[axis], item(dims, axis));
        }
    }
    assert_true(i > 0);
    json_decref(vectors);
}

static void extents_are_64_bits_wide(void **state) {
    mv_partition partition = {.axes = 1, .shape = {UINT64_C(3) << 40}, .halo = {{1, UINT64_MAX}}};
    mv_error error;
    assert_ok(mv_partition_plan(&partition, 3, &error));
    const mv_extent extent = mv_partition_extent(&partition, 1);
    assert_int_equal(extent.owned.stop[0], UINT64_C(2) << 40);
    assert_int_equal(extent.held.start[0], (UINT64_C(1) << 40) - 1);
    assert_int_equal(extent.held.stop[0], UINT64_C(3) << 40);
}

static void impossible_partitions_are_refused(void **state) {
    const struct {
        mv_partition partition;
        const char *cause;
    } cases[] = {{{.axes = 0}, "1 to 32 axes"},
                 {{.axes = 33}, "1 to 32 axes"},
                 {{.axes = 2, .shape = {UINT64_C(1) << 32, UINT64_C(1) << 32}}, "2^59"},
                 {{.axes = 2, .grid = {3, 0}}, "cannot be made of 4"},
                 {{.axes = 2, .grid = {2, 1}}, "cannot be made of 4"},
                 {{.axes = 2, .distribution = MV_SLAB, .axis = 2}, "no axis 2"},
                 {{.axes = 1, .distribution = MV_SINGLE, .owner = 4}, "owner 4"},
                 {{.axes = 1, .distribution = 9}, "no distribution"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mv_partition partition = cases[i].partition;
        mv_error error;
        assert_refused(mv_partition_plan(&partition, 4, &error), cases[i].cause);
    }
}

static void a_sweeps_halos_stay_small(void **state) {
    const mv_grid grids[] = {{.axes = 5, .shape = {64, 64, 64, 64, 64}},
                             {.axes = 5, .shape = {1, 2, 3000, 1, 3000}},
                             {.axes = 3, .shape = {2, 2, 10000000}}};
    for (size_t i = 0; i < G_N_ELEMENTS(grids); i++) {
        for (size_t ranks = 1; ranks <= 12; ranks++) {
            mv_partition partition = mv_grid_partition(&grids[i], ranks);
            mv_error error;
            assert_ok(mv_partition_plan(&partition, ranks, &error));
            for (size_t rank = 0; rank < ranks; rank++) {
                const mv_extent extent = mv_partition_extent(&partition, rank);
                assert_true(mv_box_cells(&extent.held) * ranks <
                            1.4 * mv_partition_cells(&partition));
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(extents_match_the_vectors),
                                       cmocka_unit_test(chosen_grids_match_the_vectors),
                                       cmocka_unit_test(extents_are_64_bits_wide),
                                       cmocka_unit_test(impossible_partitions_are_refused),
                                       cmocka_unit_test(a_sweeps_halos_stay_small)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

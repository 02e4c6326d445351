#include "driver.h"

static void it_climbs_with_and_without_gradients(void **state) {
    for (int exact = 0; exact < 2; exact++) {
        driver search = {.device = sphere,
                         .problem = {.control_count = 5, .gradients = exact},
                         .range = {-2, 2}};
        driver_open(&search, "{plugin: adam, starts: 1}");
        assert_true(driver_reach(&search, -1e-4, exact ? 200 : 1000));
        driver_close(&search);
    }
}

static double steep(driver *search, const double *controls, double *outputs, double *gradient) {
    const double loss = exp(-20 * sphere(search, controls, outputs, gradient));
    for (size_t i = 0; i < search->problem.control_count; i++) {
        gradient[i] *= 20 * loss;
    }
    return -loss;
}

static void a_gradient_that_shrinks_by_orders_of_magnitude_does_not_stall_it(void **state) {
    driver search = {
        .device = steep, .problem = {.control_count = 3, .gradients = true}, .range = {-2, 2}};
    driver_open(&search, "{plugin: adam, starts: 1, start: [-2, -1, -2]}");
    assert_true(driver_reach(&search, -1.01, 100));
    driver_close(&search);
}

static void it_slides_along_the_end_of_a_range(void **state) {
    driver search = {.device = ellipsoid,
                     .problem = {.control_count = 2, .gradients = true},
                     .range = {-2, 0.5}};
    driver_open(&search, "{plugin: adam, starts: 1}");
    assert_true(driver_reach(&search, -250000.25, 100));
    driver_close(&search);
}

static void stalled_starts_begin_again(void **state) {
    driver search = {
        .device = rastrigin, .problem = {.control_count = 2, .gradients = true}, .range = {-4, 4}};
    driver_open(&search, "{plugin: adam, starts: 2, learning_rate: 0.01}");
    assert_true(driver_reach(&search, -0.5, 30000));
    driver_close(&search);
}

static void check_subset(const mv_ask *ask, const double *targets, size_t *uses) {
    bool taken[100] = {0};
    double high = 0;
    assert_int_equal(ask->subset_count, 10);
    for (size_t i = 0; i < ask->subset_count; i++) {
        assert_false(taken[ask->subset[i]]);
        taken[ask->subset[i]] = true;
        uses[ask->subset[i]]++;
        high += targets[ask->subset[i]];
    }
    assert_close(high, 1, 0);
}

static void mini_batches_hold_both_classes_and_reviews_hold_all_points(void **state) {
    const double targets[100] = {[17] = 1, [60] = 1};
    driver search = {.device = sphere,
                     .problem = {.control_count = 2,
                                 .points = 100,
                                 .targets = targets,
                                 .two_classes = true,
                                 .gradients = true},
                     .range = {-2, 2}};
    driver_open(&search, "{plugin: adam, batch_size: 10, validate_every: 3}");
    size_t uses[100] = {0};
    for (size_t iteration = 0; iteration < 200; iteration++) {
        driver_step(&search);
        if (iteration % 4 == 0) {
            assert_null(search.ask.subset);
            assert_int_equal(search.ask.flags, MV_ASK_VALIDATE);
        } else {
            check_subset(&search.ask, targets, uses);
        }
    }
    for (size_t point = 0; point < 100; point++) {
        assert_true(uses[point] > 0);
    }
    driver_close(&search);
}

static void the_start_given_is_kept_however_poor(void **state) {
    driver search = {
        .device = sphere, .problem = {.control_count = 2, .gradients = true}, .range = {-2, 2}};
    driver_open(&search, "{plugin: adam, start: [-2, -1]}");
    driver_step(&search);
    driver_step(&search);
    assert_close(search.ask.controls[0], -2, 0);
    assert_close(search.ask.controls[1], -1, 0);
    driver_close(&search);
}

static void exact_gradients_are_refused_where_there_are_none(void **state) {
    driver search = {.problem.control_count = 2, .range = {0, 1}};
    mv_error error;
    assert_refused(driver_try_open(&search, "{plugin: adam, gradient: exact}", &error),
                   "exact gradients need");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_climbs_with_and_without_gradients),
        cmocka_unit_test(a_gradient_that_shrinks_by_orders_of_magnitude_does_not_stall_it),
        cmocka_unit_test(it_slides_along_the_end_of_a_range),
        cmocka_unit_test(stalled_starts_begin_again),
        cmocka_unit_test(mini_batches_hold_both_classes_and_reviews_hold_all_points),
        cmocka_unit_test(the_start_given_is_kept_however_poor),
        cmocka_unit_test(exact_gradients_are_refused_where_there_are_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

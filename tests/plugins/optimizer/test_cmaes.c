#include "driver.h"

static bool reaches(driver search, const char *yaml, double goal, size_t budget) {
    driver_open(&search, yaml);
    const bool reached = driver_reach(&search, goal, budget);
    driver_close(&search);
    return reached;
}

static void it_learns_a_badly_scaled_and_a_curved_valley(void **state) {
    driver search = {.device = ellipsoid, .problem.control_count = 10, .range = {-5, 5}};
    assert_true(reaches(search, "cmaes", -1e-8, 5500));
    search.device = rosenbrock;
    assert_true(reaches(search, "cmaes", -1e-8, 20000));
}

static void it_converges_on_an_optimum_beyond_the_ranges(void **state) {
    const driver search = {.device = sphere, .problem.control_count = 5, .range = {-1, 0}};
    assert_true(reaches(search, "{plugin: cmaes, tolerance: 0}", -5 - 1e-9, 2000));
}

static void restarts_leave_local_optima(void **state) {
    const driver search = {.device = rastrigin, .problem.control_count = 4, .range = {-4, 4}};
    assert_false(reaches(search, "{plugin: cmaes, restarts: 0, sigma: 0.01}", -0.5, 50000));
    assert_true(reaches(search, "cmaes", -0.5, 50000));
}

static void each_restart_doubles_the_population_until_none_is_left(void **state) {
    driver search = {.device = rastrigin, .problem.control_count = 2, .range = {-4, 0}};
    driver_open(&search, "{plugin: cmaes, restarts: 2, population: 5}");
    size_t population = 5;
    while (driver_step(&search)) {
        assert_true(search.ask.genomes == population || search.ask.genomes == 2 * population);
        population = search.ask.genomes;
        assert_true(search.evaluations < 20000);
    }
    assert_int_equal(population, 20);
    driver_close(&search);
}

static void the_smallest_populations_work(void **state) {
    const driver search = {.device = sphere, .problem.control_count = 2, .range = {-3, 3}};
    assert_true(reaches(search, "{plugin: cmaes, population: 2}", -1e-4, 3000));
    assert_true(reaches(search, "{plugin: cmaes, population: 3}", -1e-4, 3000));
}

static void it_begins_at_the_start_given(void **state) {
    driver search = {.device = sphere, .problem.control_count = 4, .range = {-1, 1}};
    driver_open(&search, "{plugin: cmaes, sigma: 1e-9, start: [-1, -0.97, 0.2, 0.99]}");
    driver_step(&search);
    for (size_t i = 0; i < 4; i++) {
        assert_close(search.best_controls[i], ((double[]){-1, -0.97, 0.2, 0.99})[i], 1e-7);
    }
    driver_close(&search);
    mv_error error;
    assert_refused(driver_try_open(&search, "{plugin: cmaes, start: [0, 0]}", &error),
                   "start has 2 voltages, but the device has 4 controls");
    assert_refused(driver_try_open(&search, "{plugin: cmaes, start: [0, 0, 1.5, 0]}", &error),
                   "outside the range of control 2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_learns_a_badly_scaled_and_a_curved_valley),
        cmocka_unit_test(it_converges_on_an_optimum_beyond_the_ranges),
        cmocka_unit_test(restarts_leave_local_optima),
        cmocka_unit_test(each_restart_doubles_the_population_until_none_is_left),
        cmocka_unit_test(the_smallest_populations_work),
        cmocka_unit_test(it_begins_at_the_start_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

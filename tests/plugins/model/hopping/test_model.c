/* The plugin: its options, its electrodes and the default chip. */
#include "fixture.h"
#include "tests/support/networks.h"
#include <matevo/backend.h>

enum { ELECTRODES = 7 };

static mv_status open_model(const char *options, mv_instance **model, mv_error *error) {
    g_autofree char *yaml = g_strdup_printf("{plugin: hopping, %s}", options);
    return mv_instance_open(test_runtime(), MV_MODEL, yaml, NULL, model, error);
}

/* `volts` is rows x electrodes. */
static mv_status evaluate(const char *options, const char *backend_yaml, const double *volts,
                          size_t rows, double *currents, mv_error *error) {
    static const size_t electrodes[] = {0, 1, 2, 3, 4, 5, 6};
    g_autoptr(mv_instance) model = NULL;
    g_autoptr(mv_instance) backend = NULL;
    MV_TRY(open_model(options, &model, error));
    mv_device_info info = {.size = sizeof info};
    mv_model_of(model)->describe(model->self, &info);
    const mv_setup setup = {.size = sizeof setup, .model = model};
    MV_TRY(mv_instance_open(test_runtime(), MV_BACKEND, backend_yaml, &setup, &backend, error));
    const mv_batch batch = {.size = sizeof batch,
                            .layout = {.control_count = info.electrodes, .controls = electrodes},
                            .genomes = rows,
                            .points = 1,
                            .controls = volts};
    return mv_backend_of(backend)->evaluate(backend->self, &batch, currents, error);
}

static double *random_volts(size_t rows) {
    mv_random stream = test_random("volts");
    double *volts = g_new(double, rows *ELECTRODES);
    for (size_t i = 0; i < rows * ELECTRODES; i++) {
        volts[i] = mv_random_between(&stream, -1, 1);
    }
    return volts;
}

static const double sample[ELECTRODES] = {0.5, -0.25, 1, 0, -1, 0.75, -0.5};

static double sample_current(const char *options) {
    mv_error error;
    double current;
    assert_ok(evaluate(options, "cpu", sample, 1, &current, &error));
    return current;
}

/* Saved runs and surrogates describe this chip, so its currents must never move. */
static void the_default_chip_stays_the_same(void **state) {
    assert_close(sample_current(""), -2.46982039072, 1e-9);
}

static void electrodes_are_the_rim_places_that_are_not_read(void **state) {
    mv_error error;
    g_auto(hopping_chip) chip = make_chip(&default_design, DEFAULT_CHIP);
    hopping_point points[] = {{.volts = {0, 0.5, -0.25, 1, 0, -1, 0.75, -0.5}},
                              {.volts = {0.5, -0.25, 0, 1, 0, 0, -1, 0.75}}};
    solve_with(hopping_kernel_named("auto"), &chip, points, 2);
    assert_close(sample_current(""), points[0].currents[0], 0);
    double currents[2];
    assert_ok(evaluate("readouts: [5, 2]", "cpu", sample, 1, currents, &error));
    assert_close(currents[0], points[1].currents[5], 0);
    assert_close(currents[1], points[1].currents[2], 0);
}

static void describes_the_device(void **state) {
    mv_error error;
    g_autoptr(mv_instance) model = NULL;
    assert_ok(open_model("electrodes: 12, readouts: [0, 6], range: [-0.5, 2], clipping: [-3, 4], "
                         "noise_std: 0.25",
                         &model, &error));
    mv_device_info info = {.size = sizeof info};
    mv_model_of(model)->describe(model->self, &info);
    assert_int_equal(info.electrodes, 10);
    assert_int_equal(info.readouts, 2);
    assert_true(info.ranges[9].low == -0.5 && info.ranges[9].high == 2);
    assert_true(info.clipping->low == -3 && info.clipping->high == 4 && info.noise_std == 0.25);
}

static void every_physical_option_counts(void **state) {
    static const char *const changes[] = {
        "seed: 1",          "acceptors: 31",      "donors: 0",
        "radius: 140",      "min_separation: 30", "hopping_distance: 13",
        "temperature: 300", "permittivity: 5",    "disorder: 0.05"};
    const double usual = sample_current("");
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        assert_true(fabs(sample_current(changes[i]) / usual - 1) > 1e-8);
    }
    assert_close(sample_current("attempt_frequency: 3e14") / usual, 3, 1e-14);
    assert_close(sample_current("sweeps: 10, tolerance: 1e-9") / usual, 1, 1e-10);
}

static void threads_batches_and_kernels_change_no_bit(void **state) {
    enum { ROWS = 150 };
    static const char *const backends[] = {"{plugin: cpu, threads: 2}",
                                           "{plugin: cpu, threads: 3, max_batch_size: 13}",
                                           "{plugin: cpu, threads: 1, max_batch_size: 1}"};
    mv_error error;
    g_autofree double *volts = random_volts(ROWS);
    double expected[ROWS], currents[ROWS];
    assert_ok(
        evaluate("kernel: portable", "{plugin: cpu, threads: 1}", volts, ROWS, expected, &error));
    for (size_t i = 0; i < G_N_ELEMENTS(backends); i++) {
        assert_ok(evaluate("", backends[i], volts, ROWS, currents, &error));
        assert_memory_equal(currents, expected, sizeof expected);
    }
}

static void the_output_spreads_over_a_few_nanoamperes(void **state) {
    enum { ROWS = 400 };
    mv_error error;
    g_autofree double *volts = random_volts(ROWS);
    double currents[ROWS], squares = 0;
    assert_ok(evaluate("", "cpu", volts, ROWS, currents, &error));
    for (size_t i = 0; i < ROWS; i++) {
        squares += currents[i] * currents[i];
    }
    assert_close(sqrt(squares / ROWS), 5.3, 0.7);
}

static void some_sweeps_show_negative_differential_resistance(void **state) {
    enum { STEPS = 21 };
    mv_error error;
    size_t turning = 0;
    for (size_t electrode = 0; electrode < ELECTRODES; electrode++) {
        double volts[STEPS][ELECTRODES] = {0}, currents[STEPS];
        for (size_t i = 0; i < STEPS; i++) {
            volts[i][electrode] = -1 + 0.1 * i;
        }
        assert_ok(evaluate("", "cpu", &volts[0][0], STEPS, currents, &error));
        assert_true(currents[0] < 0 && currents[STEPS - 1] > 0);
        bool falls = false;
        for (size_t i = 1; i < STEPS; i++) {
            falls = falls || currents[i] < currents[i - 1] - 0.01 * fabs(currents[i - 1]);
        }
        turning += falls;
    }
    assert_true(turning > 0);
}

static void refuses_chips_that_cannot_be_made(void **state) {
    static const char *const cases[][2] = {{"readouts: []", "1 to 7 readouts, not 0"},
                                           {"electrodes: 2, readouts: [0, 1]", "not 2"},
                                           {"readouts: [8]", "from 0 to 7"},
                                           {"readouts: [1, 1]", "different places"},
                                           {"radius: 5", "room for only"},
                                           {"temperature: 0", "temperature"},
                                           {"acceptors: 100000", "acceptors"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mv_error error;
        g_autoptr(mv_instance) model = NULL;
        assert_refused(open_model(cases[i][0], &model, &error), cases[i][1]);
    }
}

static void an_unsolved_point_is_an_error_with_its_voltages(void **state) {
    static const char *const cases[][2] = {{"max_iterations: 1", "did not converge"},
                                           {"hopping_distance: 0.01", "not finite"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mv_error error;
        double current;
        assert_int_equal(evaluate(cases[i][0], "cpu", sample, 1, &current, &error), MV_FAILED);
        assert_contains(error.message, cases[i][1]);
        assert_contains(error.message, "0.5, -0.25, 1");
    }
}

static void only_a_long_batch_is_stopped_midway(void **state) {
    mv_error error;
    mv_runtime *runtime = mv_runtime_new(NULL);
    mv_instance *model;
    assert_ok(mv_instance_open(runtime, MV_MODEL, "hopping", NULL, &model, &error));
    const mv_model_ops *ops = mv_model_of(model);
    void *workspace = g_aligned_alloc(1, ops->workspace_size(model->self), 64);
    mv_random stream = test_random("stop");
    g_autofree mv_batch *batch = test_random_batch(&stream, ELECTRODES, 2, 1000, 1000);
    double current;
    assert_ok(ops->evaluate(model->self, batch, 0, 1, workspace, &current, &error));
    mv_runtime_request_stop(runtime);
    assert_int_equal(ops->evaluate(model->self, batch, 0, 1, workspace, &current, &error),
                     MV_STOPPED);
    batch->genomes = 26;
    assert_ok(ops->evaluate(model->self, batch, 0, 1, workspace, &current, &error));
    g_aligned_free(workspace);
    mv_instance_close(model);
    mv_runtime_free(runtime);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_chip_stays_the_same),
        cmocka_unit_test(electrodes_are_the_rim_places_that_are_not_read),
        cmocka_unit_test(describes_the_device),
        cmocka_unit_test(every_physical_option_counts),
        cmocka_unit_test(threads_batches_and_kernels_change_no_bit),
        cmocka_unit_test(the_output_spreads_over_a_few_nanoamperes),
        cmocka_unit_test(some_sweeps_show_negative_differential_resistance),
        cmocka_unit_test(refuses_chips_that_cannot_be_made),
        cmocka_unit_test(an_unsolved_point_is_an_error_with_its_voltages),
        cmocka_unit_test(only_a_long_batch_is_stopped_midway)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

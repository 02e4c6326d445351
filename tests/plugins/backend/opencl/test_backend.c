/* The opencl backend on two PoCL devices, against the cpu backend. */
#include "spy.h"
#include "tests/support/networks.h"

#include "common/plugin_support/jacobian.h"
#include <matevo/batch_plan.h>

enum { ACTIVATIONS = 5, WIDEST = 40 };

static mv_instance *open_network(mv_random *random, size_t depth, const size_t *widths,
                                 mv_activation activation) {
    mv_error error;
    mv_instance *model;
    assert_ok(
        test_open_mlp(test_network_file(random, depth, widths, activation), "", &model, &error));
    return model;
}

static mv_instance *open_small_network(mv_random *random) {
    return open_network(random, 3, (size_t[]){7, 20, 20, 1}, MV_RELU);
}

static mv_status open_backend(mv_runtime *runtime, const mv_instance *model, const char *options,
                              mv_instance **backend, mv_error *error) {
    g_autofree char *yaml = g_strdup_printf("{plugin: opencl, %s}", options);
    const mv_setup setup = {.size = sizeof setup, .model = model};
    return mv_instance_open(runtime, MV_BACKEND, yaml, &setup, backend, error);
}

static mv_instance *open_opencl(const mv_instance *model, const char *options) {
    mv_error error;
    mv_instance *backend;
    assert_ok(open_backend(test_runtime(), model, options, &backend, &error));
    return backend;
}

static void compare_with_cpu(const mv_instance *model, const mv_instance *backend,
                             const mv_batch *batch, double tolerance) {
    const mv_dense_network *network = test_dense_network(model);
    const size_t readouts = network->layers[network->depth - 1].outputs;
    g_autoptr(mv_instance) cpu = test_open_backend(model, "{plugin: cpu, threads: 1}");
    g_autofree double *expected = test_backend_currents(cpu, batch, readouts);
    g_autofree double *currents = test_backend_currents(backend, batch, readouts);
    for (size_t i = 0; i < mv_batch_rows(batch) * readouts; i++) {
        assert_close(currents[i], expected[i], tolerance);
    }
}

static void compare_slopes_with_cpu(const mv_instance *model, const mv_instance *backend,
                                    const mv_batch *batch) {
    const mv_dense_network *network = test_dense_network(model);
    const size_t electrodes = network->layers[0].inputs;
    const size_t outputs = mv_batch_rows(batch) * network->layers[network->depth - 1].outputs;
    g_autoptr(mv_instance) cpu = test_open_backend(model, "{plugin: cpu, threads: 1}");
    g_autofree double *currents = g_new(double, 2 * outputs);
    g_autofree float *slopes = g_new(float, 2 * outputs * electrodes);
    mv_error error;
    assert_ok(mv_backend_differentiate(cpu, model, batch, currents + outputs,
                                       slopes + outputs * electrodes, &error));
    const size_t launches = spy.launches;
    assert_ok(mv_backend_differentiate(backend, model, batch, currents, slopes, &error));
    assert_true(spy.launches > launches);
    for (size_t i = 0; i < outputs * electrodes; i++) {
        assert_close(currents[i / electrodes], currents[outputs + i / electrodes], 1e-4);
        assert_close(slopes[i], slopes[outputs * electrodes + i], 1e-4);
    }
}

/* PoCL compiles each shape of work-group anew, so all the networks have the same widest layer. */
static void check_random_networks(const char *options) {
    mv_random random = test_random(options);
    for (size_t trial = 0; trial < ACTIVATIONS; trial++) {
        const size_t depth = 1 + trial % 4;
        size_t widths[5];
        for (size_t i = 0; i <= depth; i++) {
            widths[i] = 1 + mv_random_below(&random, WIDEST);
        }
        widths[mv_random_below(&random, depth + 1)] = WIDEST;
        g_autoptr(mv_instance) model =
            open_network(&random, depth, widths, (trial + 2) % ACTIVATIONS);
        g_autoptr(mv_instance) backend = open_opencl(model, options);
        for (size_t shape = 0; shape < 12; shape++) {
            const size_t inputs =
                shape < 2 ? shape * widths[0] : mv_random_below(&random, widths[0]);
            const size_t genomes = 1 + mv_random_below(&random, shape % 2 ? 4 : 90);
            const size_t points = 1 + mv_random_below(&random, shape % 2 ? 400 : 5);
            g_autofree mv_batch *batch =
                test_random_batch(&random, widths[0], inputs, genomes, points);
            compare_with_cpu(model, backend, batch, 1e-4);
            if (shape < 3) {
                compare_slopes_with_cpu(model, backend, batch);
            }
        }
    }
}

static void matches_cpu(void **state) {
    check_random_networks("max_batch_size: 150");
}

static void matches_cpu_with_work_groups_shaped_for_a_gpu(void **state) {
    check_random_networks("tuning: gpu, max_batch_size: 333");
}

static void matches_cpu_where_layers_outgrow_local_memory(void **state) {
    spy.local_memory = 1024;
    check_random_networks("tuning: gpu");
}

static void matches_cpu_on_the_measured_chips(void **state) {
    mv_random random = test_random("chips");
    for (int year = 2020; year <= 2022; year += 2) {
        mv_error error;
        g_autofree char *folder = test_reference("surrogates");
        g_autofree char *path = g_strdup_printf("%s/dnpu-%d.safetensors", folder, year);
        g_autoptr(mv_instance) model = NULL;
        assert_ok(test_open_mlp(path, "", &model, &error));
        g_autoptr(mv_instance) backend = open_opencl(model, "");
        g_autofree mv_batch *batch = test_random_batch(&random, 7, 2, 26, 50);
        compare_with_cpu(model, backend, batch, 0.001);
    }
}

static void two_devices_share_by_the_plan_and_change_no_bit(void **state) {
    enum { GENOMES = 13, POINTS = 77, ROWS = GENOMES * POINTS };
    mv_error error;
    mv_random random = test_random("two");
    g_autoptr(mv_instance) model = open_small_network(&random);
    g_autoptr(mv_instance) one = open_opencl(model, "");
    g_autoptr(mv_instance) two = open_opencl(model, "devices: [0, 1], max_batch_size: 100");
    g_autofree mv_batch *batch = test_random_batch(&random, 7, 2, GENOMES, POINTS);
    g_autofree double *expected = test_backend_currents(one, batch, 1);

    spy = (driver_spy){0};
    g_autofree double *currents = test_backend_currents(two, batch, 1);
    assert_memory_equal(currents, expected, ROWS * sizeof(double));
    mv_batch_plan plan;
    assert_ok(mv_batch_plan_make(ROWS, 100, 2, &plan, &error));
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(spy.bytes_returned[i],
                         mv_batch_plan_share(&plan, i).count * sizeof(float));
    }
    assert_int_equal(spy.most_batches_in_flight, 4);

    compare_slopes_with_cpu(model, two, batch);

    batch->genomes = batch->points = 1; /* leaves the second device idle */
    compare_with_cpu(model, two, batch, 1e-4);
    batch->genomes = 0;
    assert_ok(mv_backend_of(two)->evaluate(two->self, batch, NULL, &error));
}

static void sends_genomes_and_points_but_not_their_product_or_the_weights(void **state) {
    mv_random random = test_random("traffic");
    g_autoptr(mv_instance) model = open_small_network(&random);
    g_autoptr(mv_instance) backend = open_opencl(model, "");
    g_autofree mv_batch *batch = test_random_batch(&random, 7, 2, 100, 200);
    spy = (driver_spy){0};
    compare_with_cpu(model, backend, batch, 1e-4);
    assert_int_equal(spy.bytes_sent, (7 + 100 * 5 + 200 * 2) * sizeof(float));
    assert_int_equal(spy.launches, 1);
    assert_int_equal(spy.buffers_made, 0);
}

static void says_when_memory_is_short(void **state) {
    mv_error error;
    mv_random random = test_random("memory");
    g_autoptr(mv_instance) model = open_small_network(&random);
    mv_instance *backend = NULL;
    assert_refused(
        open_backend(test_runtime(), model, "max_batch_size: 100000000", &backend, &error),
        "has too little memory");
    assert_contains(error.message, "lower max_batch_size");

    spy = (driver_spy){0};
    mv_instance_close(open_opencl(model, ""));
    for (size_t buffer = spy.buffers_made; buffer > 0; buffer--) {
        spy = (driver_spy){.failing_buffer = buffer};
        assert_int_equal(open_backend(test_runtime(), model, "", &backend, &error), MV_FAILED);
        assert_contains(error.message, "too little memory is free");
    }
}

static void works_again_after_a_failure(void **state) {
    mv_error error;
    mv_random random = test_random("failure");
    g_autoptr(mv_instance) model = open_small_network(&random);
    g_autoptr(mv_instance) backend = open_opencl(model, "max_batch_size: 50");
    g_autofree mv_batch *batch = test_random_batch(&random, 7, 2, 10, 40);
    double *currents = g_new(double, mv_batch_rows(batch));
    spy.failing_launch = 4;
    assert_int_equal(mv_backend_of(backend)->evaluate(backend->self, batch, currents, &error),
                     MV_FAILED);
    assert_contains(error.message, "could not start the kernel");
    assert_int_equal(spy.batches_in_flight, 0);
    g_free(currents);
    compare_with_cpu(model, backend, batch, 1e-4);
}

static void stops_between_transfers(void **state) {
    mv_error error;
    mv_random random = test_random("stop");
    mv_runtime *runtime = mv_runtime_new(NULL);
    g_autoptr(mv_instance) model = open_small_network(&random);
    g_autofree mv_batch *batch = test_random_batch(&random, 7, 2, 10, 40);
    g_autofree double *currents = g_new(double, mv_batch_rows(batch));
    mv_instance *backend;
    assert_ok(open_backend(runtime, model, "max_batch_size: 50", &backend, &error));
    mv_runtime_request_stop(runtime);
    assert_int_equal(mv_backend_of(backend)->evaluate(backend->self, batch, currents, &error),
                     MV_STOPPED);
    assert_int_equal(spy.launches, 1);
    assert_int_equal(spy.batches_in_flight, 0);
    mv_instance_close(backend);
    mv_runtime_free(runtime);
}

static void refuses_what_it_cannot_run(void **state) {
    static const char *const choices[] = {"devices: [2]", "devices: [0, 0]", "devices: []"};
    mv_error error;
    mv_random random = test_random("refusals");
    g_autoptr(mv_instance) model = open_small_network(&random);
    mv_instance *backend;
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        assert_refused(open_backend(test_runtime(), model, choices[i], &backend, &error),
                       "\n  1: ");
    }
    assert_refused(open_backend(test_runtime(), NULL, "", &backend, &error), "needs a model");
    g_autoptr(mv_instance) hopping = NULL;
    assert_ok(mv_instance_open(test_runtime(), MV_MODEL, "hopping", NULL, &hopping, &error));
    assert_refused(open_backend(test_runtime(), hopping, "", &backend, &error),
                   "'hopping' is not one");
}

int main(void) {
    spy_on_two_pocl_devices();
    const struct CMUnitTest tests[] = {
        SPIED(matches_cpu),
        SPIED(matches_cpu_with_work_groups_shaped_for_a_gpu),
        SPIED(matches_cpu_where_layers_outgrow_local_memory),
        SPIED(matches_cpu_on_the_measured_chips),
        SPIED(two_devices_share_by_the_plan_and_change_no_bit),
        SPIED(sends_genomes_and_points_but_not_their_product_or_the_weights),
        SPIED(says_when_memory_is_short),
        SPIED(works_again_after_a_failure),
        SPIED(stops_between_transfers),
        SPIED(refuses_what_it_cannot_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

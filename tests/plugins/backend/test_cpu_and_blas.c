/* A test's state is the backend's name. */
#include "tests/support/networks.h"

#include <matevo/backend.h>

enum { ACTIVATIONS = 5 };

static double *currents_on(void **state, const mv_instance *model, const mv_batch *batch,
                           size_t threads, size_t max_batch_size) {
    mv_device_info info = {.size = sizeof info};
    mv_model_of(model)->describe(model->self, &info);
    g_autofree char *yaml = g_strdup_printf("{plugin: %s, threads: %zu, max_batch_size: %zu}",
                                            (const char *)*state, threads, max_batch_size);
    g_autoptr(mv_instance) backend = test_open_backend(model, yaml);
    return test_backend_currents(backend, batch, info.readouts);
}

static mv_instance *open_mlp(const char *path) {
    mv_instance *model;
    mv_error error;
    assert_ok(test_open_mlp(path, "", &model, &error));
    return model;
}

static void check_vectors(void **state, const char *name) {
    enum { ELECTRODES = 7, ROWS = 64 };
    g_autofree char *path = test_reference("surrogates");
    g_autofree char *file = g_strdup_printf("%s/%s.safetensors", path, name);
    g_autoptr(mv_instance) model = open_mlp(file);
    json_t *vectors = test_vectors(name), *inputs = json_object_get(vectors, "inputs");
    assert_int_equal(json_array_size(inputs), ROWS);
    double volts[ROWS * ELECTRODES];
    for (size_t i = 0; i < G_N_ELEMENTS(volts); i++) {
        volts[i] = json_number_value(
            json_array_get(json_array_get(inputs, i / ELECTRODES), i % ELECTRODES));
    }
    const mv_batch batch = {
        .size = sizeof batch,
        .layout = {.control_count = ELECTRODES, .controls = (size_t[]){0, 1, 2, 3, 4, 5, 6}},
        .genomes = ROWS,
        .points = 1,
        .controls = volts};
    g_autofree double *currents = currents_on(state, model, &batch, 2, 1024);
    for (size_t row = 0; row < ROWS; row++) {
        const json_t *expected = json_array_get(json_object_get(vectors, "outputs"), row);
        assert_close(currents[row], json_number_value(expected), 0.001);
    }
    json_decref(vectors);
}

static void matches_the_measured_chips_vectors(void **state) {
    check_vectors(state, "dnpu-2020");
    check_vectors(state, "dnpu-2022");
}

static void matches_doubles(void **state) {
    mv_random random = test_random("doubles");
    for (size_t trial = 0; trial < 20; trial++) {
        const size_t depth = 1 + trial % 4;
        size_t widths[5];
        for (size_t i = 0; i <= depth; i++) {
            widths[i] = 2 + mv_random_below(&random, 30);
        }
        g_autoptr(mv_instance) model =
            open_mlp(test_network_file(&random, depth, widths, trial % ACTIVATIONS));
        g_autofree mv_batch *batch =
            test_random_batch(&random, widths[0], 1, 3, 1 + mv_random_below(&random, 500));
        g_autofree double *currents = currents_on(state, model, batch, 1 + trial % 2, 5000);
        g_autofree double *expected = test_reference_currents(test_dense_network(model), batch);
        for (size_t i = 0; i < mv_batch_rows(batch) * widths[depth]; i++) {
            assert_close(currents[i], expected[i], 1e-4);
        }
    }
}

static void check_every_division(void **state, const mv_instance *model, const mv_batch *batch) {
    static const size_t sizes[] = {1, 3, 7, 64, 100, 1024, SIZE_MAX / 2};
    g_autofree double *expected = currents_on(state, model, batch, 1, 1024);
    for (size_t i = 0; i < 3 * G_N_ELEMENTS(sizes); i++) {
        g_autofree double *currents = currents_on(state, model, batch, 1 + i % 3, sizes[i / 3]);
        assert_memory_equal(currents, expected, mv_batch_rows(batch) * sizeof(double));
    }
}

static void threads_and_batch_sizes_change_no_bit(void **state) {
    mv_random random = test_random("division");
    g_autoptr(mv_instance) model =
        open_mlp(test_network_file(&random, 3, (size_t[]){7, 90, 90, 1}, MV_RELU));
    g_autofree mv_batch *batch = test_random_batch(&random, 7, 2, 11, 101);
    check_every_division(state, model, batch);
}

static void runs_a_model_without_dense_layers(void **state) {
    g_autoptr(mv_instance) model = NULL;
    mv_error error;
    assert_ok(mv_instance_open(test_runtime(), MV_MODEL, "hopping", NULL, &model, &error));
    mv_random random = test_random("hopping");
    g_autofree mv_batch *batch = test_random_batch(&random, 7, 2, 3, 4);
    g_autofree double *currents = currents_on(state, model, batch, 2, 5);
    g_autofree double *expected = currents_on(&(void *){"cpu"}, model, batch, 1, 1024);
    assert_true(isnormal(currents[0]));
    assert_memory_equal(currents, expected, mv_batch_rows(batch) * sizeof(double));
}

static void needs_a_model(void **state) {
    mv_instance *backend;
    mv_error error;
    assert_refused(mv_instance_open(test_runtime(), MV_BACKEND, *state, NULL, &backend, &error),
                   "needs a model");
}

#define ON_BACKEND(test, backend)                                                                  \
    { .name = #test " on " backend, .test_func = (test), .initial_state = (backend) }
#define ON_BOTH(test) ON_BACKEND(test, "cpu"), ON_BACKEND(test, "blas")

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(matches_the_measured_chips_vectors),
        ON_BOTH(matches_doubles),
        ON_BOTH(threads_and_batch_sizes_change_no_bit),
        ON_BOTH(runs_a_model_without_dense_layers),
        ON_BOTH(needs_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

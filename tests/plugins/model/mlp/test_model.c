#include "tests/support/networks.h"

enum { ACTIVATIONS = 5, MOST_LAYERS = 5 };

/* A test's state is the option that picks its kernel. */
static mv_instance *open_kernel(void **state, const char *path) {
    mv_instance *model;
    mv_error error;
    if (test_open_mlp(path, *state, &model, &error) != MV_OK) {
        assert_contains(error.message, "this processor cannot run the kernel");
        skip();
    }
    return model;
}

static size_t electrodes_of(const mv_instance *model) {
    return test_dense_network(model)->layers[0].inputs;
}

static size_t readouts_of(const mv_instance *model) {
    const mv_dense_network *network = test_dense_network(model);
    return network->layers[network->depth - 1].outputs;
}

/* The widths lie around those of vectors, panels, words of the live inputs, and slices. */
static const char *random_network(mv_random *random, mv_activation activation) {
    static const size_t choices[] = {1,  2,  4,  5,  7,  15, 16, 17,  24,  33, 48,
                                     63, 64, 65, 80, 90, 96, 97, 128, 129, 270};
    const size_t depth = 1 + mv_random_below(random, MOST_LAYERS);
    size_t widths[MOST_LAYERS + 1];
    for (size_t i = 0; i <= depth; i++) {
        const bool usual_end = (i == 0 || i == depth) && mv_random_below(random, 4) > 0;
        widths[i] = choices[mv_random_below(random, usual_end ? 5 : G_N_ELEMENTS(choices))];
    }
    return test_network_file(random, depth, widths, activation);
}

static mv_batch *random_batch(mv_random *random, const mv_instance *model) {
    const size_t electrodes = electrodes_of(model), inputs = mv_random_below(random, electrodes);
    const size_t genomes = 1 + mv_random_below(random, 5);
    return test_random_batch(random, electrodes, inputs, genomes, 1 + mv_random_below(random, 30));
}

/* In pieces of `step` rows, in a workspace that starts out full of NaN. */
static double *evaluate(const mv_instance *model, const mv_batch *batch, size_t step) {
    const mv_model_ops *ops = mv_model_of(model);
    const size_t rows = mv_batch_rows(batch), readouts = readouts_of(model);
    const size_t size = ops->workspace_size(model->self);
    void *workspace = memset(aligned_alloc(64, size), 0xFF, size);
    double *currents = g_new(double, rows *readouts);
    mv_error error;
    for (size_t first = 0; first < rows; first += step) {
        assert_ok(ops->evaluate(model->self, batch, first, MIN(step, rows - first), workspace,
                                currents + first * readouts, &error));
    }
    free(workspace);
    return currents;
}

static void check_against_doubles(const mv_instance *model, const mv_batch *batch,
                                  double tolerance) {
    g_autofree double *currents = evaluate(model, batch, mv_batch_rows(batch));
    g_autofree double *expected = test_reference_currents(test_dense_network(model), batch);
    for (size_t i = 0; i < mv_batch_rows(batch) * readouts_of(model); i++) {
        assert_close(currents[i], expected[i], tolerance);
    }
}

static void matches_doubles_on_any_network(void **state) {
    mv_random random = test_random("any network");
    for (int trial = 0; trial < 100; trial++) {
        g_autoptr(mv_instance) model =
            open_kernel(state, random_network(&random, trial % ACTIVATIONS));
        g_autofree mv_batch *batch = random_batch(&random, model);
        check_against_doubles(model, batch, 1e-4);
    }
}

static void a_row_does_not_depend_on_its_neighbours(void **state) {
    mv_random random = test_random("neighbours");
    for (int trial = 0; trial < 30; trial++) {
        g_autoptr(mv_instance) model =
            open_kernel(state, random_network(&random, trial % ACTIVATIONS));
        g_autofree mv_batch *batch = random_batch(&random, model);
        const size_t rows = mv_batch_rows(batch);
        g_autofree double *together = evaluate(model, batch, rows);
        g_autofree double *apart = evaluate(model, batch, 1 + trial % 7);
        assert_memory_equal(together, apart, rows * readouts_of(model) * sizeof(double));
    }
}

/* With one unit between two weights, the current traces the activation itself. */
static void activations_hold_from_tiny_to_saturated(void **state) {
    mv_random random = test_random("activations");
    for (int activation = 0; activation < ACTIVATIONS; activation++) {
        g_autoptr(mv_instance) model =
            open_kernel(state, test_network_file(&random, 2, (size_t[]){1, 1, 1}, activation));
        g_autofree mv_batch *batch = test_random_batch(&random, 1, 0, 1, 1);
        for (int step = -400; step <= 400; step++) {
            const double volts = sinh(step / 20.0) / 1000;
            const bool bounded = activation != MV_RELU && activation != MV_ELU;
            batch->controls = &volts;
            check_against_doubles(model, batch, 2e-6 * (bounded ? 1.0 : 1.0 + fabs(volts)));
        }
    }
}

static void nan_spoils_its_own_row_only(void **state) {
    enum { ROWS = 9, SPOILT = 5 };
    mv_random random = test_random("nan");
    for (int activation = 0; activation < ACTIVATIONS; activation++) {
        g_autoptr(mv_instance) model =
            open_kernel(state, test_network_file(&random, 3, (size_t[]){3, 20, 20, 1}, activation));
        g_autofree mv_batch *batch = test_random_batch(&random, 3, 1, 1, ROWS);
        g_autofree double *clean = evaluate(model, batch, ROWS);
        ((double *)batch->inputs)[SPOILT] = NAN;
        g_autofree double *currents = evaluate(model, batch, ROWS);
        for (size_t row = 0; row < ROWS; row++) {
            assert_true(row == SPOILT ? isnan(currents[row]) : currents[row] == clean[row]);
        }
    }
}

static double weighted_sum(const mv_instance *model, const mv_batch *batch, const double *weights) {
    g_autofree double *currents = test_reference_currents(test_dense_network(model), batch);
    double sum = 0.0;
    for (size_t i = 0; i < mv_batch_rows(batch) * readouts_of(model); i++) {
        sum += weights[i] * currents[i];
    }
    return sum;
}

static double finite_difference(const mv_instance *model, const mv_batch *batch,
                                const double *weights, size_t genome, size_t control) {
    const double step = 1e-8; /* too short to be likely to cross a kink */
    const size_t controls = batch->layout.control_count;
    g_autofree double *volts =
        g_memdup2(batch->controls + genome * controls, controls * sizeof(double));
    mv_batch alone = *batch;
    alone.genomes = 1;
    alone.controls = volts;
    weights += genome * batch->points * readouts_of(model);
    const double before = weighted_sum(model, &alone, weights);
    volts[control] += step;
    return (weighted_sum(model, &alone, weights) - before) / step;
}

static void gradient_matches_finite_differences(void **state) {
    mv_random random = test_random("gradient");
    mv_error error;
    for (int trial = 0; trial < 40; trial++) {
        g_autoptr(mv_instance) model =
            open_kernel(state, random_network(&random, trial % ACTIVATIONS));
        g_autofree mv_batch *batch = random_batch(&random, model);
        const size_t count = mv_batch_rows(batch) * readouts_of(model);
        const size_t controls = batch->layout.control_count;
        g_autofree double *weights = g_new(double, count);
        for (size_t i = 0; i < count; i++) {
            weights[i] = mv_random_between(&random, -1.0, 1.0);
        }
        g_autofree double *gradients = g_new(double, batch->genomes *controls);
        const mv_model_gradient_extension *extension =
            mv_plugin_extension(model->plugin, MV_MODEL_GRADIENT_EXTENSION);
        for (int call = 0; call < 2; call++) { /* the second must not add to the first */
            assert_ok(extension->pull_back(model->self, batch, weights, gradients, &error));
        }
        for (size_t genome = 0; genome < batch->genomes; genome++) {
            const size_t control = mv_random_below(&random, controls);
            const double expected = finite_difference(model, batch, weights, genome, control);
            assert_close(gradients[genome * controls + control], expected,
                         1e-4 * (1.0 + fabs(expected)));
        }
    }
}

static const char *two_readouts(void) {
    mv_random random = test_random("options");
    return test_network_file(&random, 2, (size_t[]){3, 8, 2}, MV_RELU);
}

static void options_replace_the_files_facts(void **state) {
    g_autoptr(mv_instance) model = NULL, scaled = NULL;
    mv_error error;
    assert_ok(test_open_mlp(two_readouts(), "amplification: 1", &model, &error));
    assert_ok(test_open_mlp(two_readouts(),
                            "amplification: [2, -8], clipping: [-3, 4], noise_std: 0.5", &scaled,
                            &error));
    mv_device_info info = {.size = sizeof info};
    mv_model_of(scaled)->describe(scaled->self, &info);
    assert_true(info.electrodes == 3 && info.readouts == 2 && info.ranges[2].high == 1.0);
    assert_true(info.clipping->low == -3.0 && info.clipping->high == 4.0 && info.noise_std == 0.5);

    mv_random random = test_random("scaled");
    g_autofree mv_batch *batch = test_random_batch(&random, 3, 1, 1, 1);
    g_autofree double *plain = evaluate(model, batch, 1);
    g_autofree double *amplified = evaluate(scaled, batch, 1);
    assert_true(amplified[0] == 2 * plain[0] && amplified[1] == -8 * plain[1]);
}

static void refuses_an_impossible_amplification(void **state) {
    mv_instance *model;
    mv_error error;
    assert_refused(test_open_mlp(two_readouts(), "amplification: [1, 2, 3]", &model, &error),
                   "3 values, but the model has 2 read-outs");
    assert_refused(test_open_mlp(two_readouts(), "amplification: [1, 0]", &model, &error),
                   "amplification of 0");
}

#define ON_KERNEL(test, kernel)                                                                    \
    { .name = #test " on " kernel, .test_func = (test), .initial_state = "kernel: " kernel }
#define ON_EVERY_KERNEL(test)                                                                      \
    ON_KERNEL(test, "avx512"), ON_KERNEL(test, "avx2"), ON_KERNEL(test, "neon"),                   \
        ON_KERNEL(test, "portable")

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_KERNEL(matches_doubles_on_any_network),
        ON_EVERY_KERNEL(a_row_does_not_depend_on_its_neighbours),
        ON_EVERY_KERNEL(activations_hold_from_tiny_to_saturated),
        ON_EVERY_KERNEL(nan_spoils_its_own_row_only),
        ON_EVERY_KERNEL(gradient_matches_finite_differences),
        cmocka_unit_test(options_replace_the_files_facts),
        cmocka_unit_test(refuses_an_impossible_amplification),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

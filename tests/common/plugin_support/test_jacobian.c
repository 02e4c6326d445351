#include "tests/support/networks.h"

#include "common/plugin_support/jacobian.h"

enum { ACTIVATIONS = 5, MOST_WIDTH = 40 };
static mv_error error;

/* The same plugin with only the extension named, if it has that. */
typedef struct stripped {
    mv_plugin plugin;
    mv_extension extensions[2];
    mv_instance instance;
} stripped;

static const mv_instance *strip(stripped *copy, const mv_instance *instance, const char *kept) {
    const void *table = mv_plugin_extension(instance->plugin, kept);
    *copy = (stripped){*instance->plugin, {{table ? kept : NULL, table}}, *instance};
    copy->plugin.extensions = copy->extensions;
    copy->instance.plugin = &copy->plugin;
    return &copy->instance;
}

/* Also checks that the currents are those of the forward pass alone. */
static float *slopes_of(const mv_instance *backend, const mv_instance *model, const mv_batch *batch,
                        bool exact) {
    mv_device_info info = {.size = sizeof info};
    mv_model_of(model)->describe(model->self, &info);
    const size_t outputs = mv_batch_rows(batch) * info.readouts;
    g_autofree double *currents = g_new(double, outputs);
    float *slopes = g_new(float, outputs *info.electrodes);
    assert_ok(mv_backend_differentiate(backend, model, batch, currents, slopes, &error));
    g_autofree double *expected = test_backend_currents(backend, batch, info.readouts);
    for (size_t i = 0; i < outputs; i++) {
        assert_close(currents[i], expected[i], exact ? 0 : 1e-4);
    }
    return slopes;
}

static void every_way_gives_the_slopes_of_doubles(void **state) {
    mv_random random = test_random("jacobian");
    for (size_t trial = 0; trial < 20; trial++) {
        const size_t depth = 1 + trial % 4;
        size_t widths[5];
        for (size_t i = 0; i <= depth; i++) {
            widths[i] = 2 + mv_random_below(&random, MOST_WIDTH);
        }
        widths[depth] = 1 + trial % 3;
        g_autoptr(mv_instance) model = NULL;
        assert_ok(test_open_mlp(test_network_file(&random, depth, widths, trial % ACTIVATIONS), "",
                                &model, &error));
        g_autoptr(mv_instance) backend = test_open_backend(model, "cpu");
        const size_t inputs = trial % 2, rows = 1 + mv_random_below(&random, 300);
        g_autofree mv_batch *batch =
            test_random_batch(&random, widths[0], inputs, inputs ? 2 : rows, inputs ? rows : 1);
        g_autofree double *expected = test_reference_slopes(test_dense_network(model), batch);
        stripped old_model, old_backend;
        float *found[] = {
            slopes_of(backend, model, batch, true),
            slopes_of(backend, strip(&old_model, model, MV_MODEL_GRADIENT_EXTENSION), batch, true),
            slopes_of(strip(&old_backend, backend, "none"), model, batch, true)};
        for (size_t way = 0; way < G_N_ELEMENTS(found); way++) {
            for (size_t i = 0; i < mv_batch_rows(batch) * widths[depth] * widths[0]; i++) {
                assert_close(found[way][i], expected[i], 1e-4);
            }
            g_free(found[way]);
        }
    }
}

static void threads_and_batch_sizes_change_no_bit(void **state) {
    mv_random random = test_random("division");
    g_autoptr(mv_instance) model = NULL;
    assert_ok(test_open_mlp(test_network_file(&random, 3, (size_t[]){7, 90, 90, 2}, MV_RELU), "",
                            &model, &error));
    g_autofree mv_batch *batch = test_random_batch(&random, 7, 0, 1111, 1);
    g_autofree float *expected = NULL;
    static const size_t sizes[] = {1024, 1, 7, 100};
    for (size_t i = 0; i < 6 * G_N_ELEMENTS(sizes); i++) {
        g_autofree char *yaml = g_strdup_printf("{plugin: %s, threads: %zu, max_batch_size: %zu}",
                                                i % 2 ? "blas" : "cpu", 1 + i % 3, sizes[i / 6]);
        g_autoptr(mv_instance) backend = test_open_backend(model, yaml);
        g_autofree float *slopes = slopes_of(backend, model, batch, i % 2 == 0);
        expected = expected ? expected : g_memdup2(slopes, sizeof(float[1111][2][7]));
        assert_memory_equal(slopes, expected, sizeof(float[1111][2][7]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_gives_the_slopes_of_doubles),
        cmocka_unit_test(threads_and_batch_sizes_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* bench_slopes MODEL BACKEND ROWS ROUNDS: for each round, the seconds that a table of random
 * voltages takes without slopes and with them. MODEL is a surrogate, or the electrodes of a random
 * one. */
#include "common/plugin_support/jacobian.h"
#include "common/system/pool.h"
#include "tests/support/networks.h"

enum { WIDTH = 90 };

static size_t number(const char *text) {
    return g_ascii_strtoull(text, NULL, 10);
}

int main(int count, char **words) {
    if (count != 5) {
        fputs("usage: bench_slopes MODEL BACKEND ROWS ROUNDS\n", stderr);
        return 2;
    }
    mv_random random = test_random("slopes");
    const size_t widths[] = {number(words[1]), WIDTH, WIDTH, WIDTH, WIDTH, WIDTH, 1};
    const char *file = widths[0]
                           ? test_network_file(&random, G_N_ELEMENTS(widths) - 1, widths, MV_RELU)
                           : words[1];
    g_autoptr(mv_instance) model = NULL;
    mv_error error;
    assert_ok(test_open_mlp(file, "", &model, &error));
    g_autoptr(mv_instance) backend = test_open_backend(model, words[2]);
    mv_device_info info = {.size = sizeof info};
    mv_model_of(model)->describe(model->self, &info);

    const size_t rows = number(words[3]), outputs = rows * info.readouts;
    g_autofree mv_batch *batch = test_random_batch(&random, info.electrodes, 0, rows, 1);
    for (size_t i = 0; i < rows * info.electrodes; i++) {
        const mv_range range = info.ranges[batch->layout.controls[i % info.electrodes]];
        ((double *)batch->controls)[i] = mv_random_between(&random, range.low, range.high);
    }
    g_autofree double *currents = g_new(double, outputs);
    g_autofree float *slopes = g_new(float, outputs *info.electrodes);
    for (size_t round = 0; round <= number(words[4]); round++) {
        const int64_t began = mv_nanoseconds();
        assert_ok(mv_backend_of(backend)->evaluate(backend->self, batch, currents, &error));
        const int64_t between = mv_nanoseconds();
        assert_ok(mv_backend_differentiate(backend, model, batch, currents, slopes, &error));
        if (round > 0) { /* the first warms up */
            printf("%.9g %.9g\n", (double)(between - began) * 1e-9,
                   (double)(mv_nanoseconds() - between) * 1e-9);
        }
    }
    return 0;
}

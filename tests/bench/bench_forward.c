/* Times a backend on the batches that workload.py saved, and prints the seconds that one takes. */
#include "common/system/openblas_kernels.h"
#include "common/system/pool.h"
#include "tests/support/networks.h"
#include <matevo/backend.h>

enum { ELECTRODES = 7, INPUTS = 2, CONTROLS = ELECTRODES - INPUTS, GENOMES = 26 };

static double *read_doubles(const char *path, size_t *count) {
    char *bytes;
    gsize size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    *count = size / sizeof(double);
    return (double *)bytes;
}

/* Goes through the populations in turn, so that no branch is learnt, for at least `seconds`. */
static double time_batches(const mv_instance *backend, mv_batch batch, size_t populations,
                           double seconds, double *currents) {
    const double *controls = batch.controls;
    const int64_t began = mv_nanoseconds();
    size_t done = 0;
    double spent = 0.0;
    mv_error error;
    while (spent < seconds) {
        batch.controls = controls + done++ % populations * GENOMES * CONTROLS;
        assert_ok(mv_backend_of(backend)->evaluate(backend->self, &batch, currents, &error));
        spent = (double)(mv_nanoseconds() - began) * 1e-9;
    }
    return spent / (double)done;
}

int main(int count, char **arguments) {
    mv_choose_openblas_kernels();
    if (count != 7) {
        fputs("usage: bench_forward MODEL BACKEND SECONDS CONTROLS INPUTS CURRENTS\n", stderr);
        return 2;
    }
    g_autoptr(mv_instance) model = NULL;
    mv_error error;
    assert_ok(mv_instance_open(test_runtime(), MV_MODEL, arguments[1], NULL, &model, &error));
    g_autoptr(mv_instance) backend = test_open_backend(model, arguments[2]);
    const double seconds = g_ascii_strtod(arguments[3], NULL);
    size_t control_count, input_count;
    g_autofree double *controls = read_doubles(arguments[4], &control_count);
    g_autofree double *inputs = read_doubles(arguments[5], &input_count);
    const mv_batch batch = {
        .size = sizeof batch,
        .layout = {INPUTS, CONTROLS, (size_t[]){1, 2}, (size_t[]){0, 3, 4, 5, 6}},
        .genomes = GENOMES,
        .points = input_count / INPUTS,
        .controls = controls,
        .inputs = inputs};

    g_autofree double *currents = test_backend_currents(backend, &batch, 1);
    assert_true(g_file_set_contents(arguments[6], (const char *)currents,
                                    (gssize)(mv_batch_rows(&batch) * sizeof *currents), NULL));
    const size_t populations = control_count / CONTROLS / GENOMES;
    time_batches(backend, batch, populations, seconds / 5, currents); /* a warm-up */
    printf("%.9g\n", time_batches(backend, batch, populations, seconds, currents));
    return 0;
}

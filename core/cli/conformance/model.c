/* The conformance suite for models. */
#include "core/cli/conformance/batches.h"
#include "core/cli/conformance/fenced.h"
#include "core/cli/conformance/network.h"
#include "core/cli/conformance/numbers.h"

enum { INPUTS = 2, GENOMES = 5, POINTS = 7, ROWS = GENOMES * POINTS, THREADS = 4 };

typedef struct sample {
    mv_plugin_test *test;
    const mv_instance *model;
    mv_device_info info;
    mv_batch batch;
    double *currents; /* of the whole batch */
    const double *weights;
} sample;

static mv_status open_model(mv_plugin_test *test, sample *made, mv_error *error) {
    *made = (sample){.test = test};
    MV_TRY(mv_plugin_test_open(test, MV_MODEL, NULL, &made->model, error));
    return mv_describe_model(test, made->model, &made->info, error);
}

static mv_status evaluate_all(const sample *data, double **currents, mv_error *error) {
    return mv_model_currents(data->test, data->model, &data->batch, 0, mv_batch_rows(&data->batch),
                             currents, error);
}

static mv_status new_sample(mv_plugin_test *test, sample *made, mv_error *error) {
    MV_TRY(open_model(test, made, error));
    made->batch = mv_random_batch(test, &made->info, INPUTS, GENOMES, POINTS);
    return evaluate_all(made, &made->currents, error);
}

static mv_status compare(const sample *data, const double *currents, double tolerance,
                         const char *circumstance, mv_error *error) {
    return mv_check_agreement("currents", data->currents, currents, ROWS * data->info.readouts,
                              tolerance, circumstance, error);
}

static mv_status skip_noisy(mv_plugin_test *test, mv_error *error) {
    return mv_plugin_test_skip(test, error, "it says that it is noisy");
}

static mv_status check_create(mv_plugin_test *test, mv_error *error) {
    sample data;
    return open_model(test, &data, error);
}

static mv_status check_bounds(mv_plugin_test *test, mv_error *error) {
    sample data;
    double *last;
    MV_TRY(new_sample(test, &data, error));
    return mv_model_currents(test, data.model, &data.batch, ROWS - 1, 1, &last, error);
}

static mv_status check_finite(mv_plugin_test *test, mv_error *error) {
    sample data;
    MV_TRY(new_sample(test, &data, error));
    const size_t count = ROWS * data.info.readouts;
    size_t spoilt = 0;
    for (size_t i = 0; i < count; i++) {
        spoilt += isfinite(data.currents[i]) ? 0 : 1;
    }
    if (spoilt == count) {
        return mv_fail(error, MV_FAILED, "every current within its own ranges is NaN or infinite");
    }
    return spoilt
               ? mv_plugin_test_doubt(
                     test, error, "%zu of %zu currents within its own ranges are NaN or infinite",
                     spoilt, count)
               : MV_OK;
}

static mv_status check_determinism(mv_plugin_test *test, mv_error *error) {
    sample data;
    double *again;
    MV_TRY(new_sample(test, &data, error));
    if (data.info.noisy) {
        return skip_noisy(test, error);
    }
    MV_TRY(evaluate_all(&data, &again, error));
    MV_TRY(compare(&data, again, 0, "for the same voltages. " MV_DETERMINISM_ADVICE, error));
    MV_TRY(mv_plugin_test_open(test, MV_MODEL, NULL, &data.model, error));
    MV_TRY(evaluate_all(&data, &again, error));
    return compare(&data, again, 0, "in a new instance. " MV_DETERMINISM_ADVICE, error);
}

static mv_status check_independence(mv_plugin_test *test, mv_error *error) {
    sample data;
    MV_TRY(new_sample(test, &data, error));
    if (data.info.noisy) {
        return skip_noisy(test, error);
    }
    const size_t readouts = data.info.readouts;
    double *alone = mv_fenced_new("sample", ROWS * readouts * sizeof(double)), *one;
    double *plain = mv_fenced_new("sample", ROWS * readouts * sizeof(double));
    for (size_t row = 0; row < ROWS; row++) {
        MV_TRY(mv_model_currents(test, data.model, &data.batch, row, 1, &one, error));
        memcpy(alone + row * readouts, one, readouts * sizeof *one);
        const mv_batch table = mv_row_as_batch(&data.batch, row);
        MV_TRY(mv_model_currents(test, data.model, &table, 0, 1, &one, error));
        memcpy(plain + row * readouts, one, readouts * sizeof *one);
    }
    MV_TRY(compare(&data, alone, mv_batch_tolerance(test),
                   "with that row evaluated alone. Read row `first + i`, and start each afresh",
                   error));
    return compare(&data, plain, MV_FLOAT_TOLERANCE,
                   "with the same voltages as controls alone. mv_batch_row heeds the layout",
                   error);
}

typedef struct worker {
    const sample *data;
    void *workspace;
    double *currents;
    mv_status status;
    mv_error error;
} worker;

/* Repeats for long enough that the threads overlap, and stops at the first wrong answer. */
static void *evaluate_repeatedly(void *context) {
    worker *work = context;
    const sample *data = work->data;
    const gint64 end = g_get_monotonic_time() + 20 * G_TIME_SPAN_MILLISECOND;
    do {
        work->status = mv_model_of(data->model)
                           ->evaluate(data->model->self, &data->batch, 0, ROWS, work->workspace,
                                      work->currents, &work->error);
        if (work->status == MV_OK && !data->info.noisy) {
            work->status = compare(data, work->currents, 0,
                                   "with other threads at work. Write only to `workspace` and "
                                   "`currents`",
                                   &work->error);
        }
    } while (work->status == MV_OK && g_get_monotonic_time() < end);
    return NULL;
}

static mv_status check_threads(mv_plugin_test *test, mv_error *error) {
    sample data;
    MV_TRY(new_sample(test, &data, error));
    worker workers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){
            .data = &data,
            .workspace = mv_new_workspace(test, data.model),
            .currents = mv_fenced_new("currents", ROWS * data.info.readouts * sizeof(double))};
    }
    mv_plugin_test_enter(test, "`evaluate` (on %d threads at once)", THREADS);
    GThread *threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        threads[i] = g_thread_new("conformance", evaluate_repeatedly, &workers[i]);
    }
    mv_status status = MV_OK;
    for (size_t i = 0; i < THREADS; i++) {
        g_thread_join(threads[i]);
        if (workers[i].status != MV_OK) {
            status = mv_fail(error, MV_FAILED, "%s", workers[i].error.message);
        }
    }
    return status;
}

static mv_status weighted_sum(void *context, double *sum, mv_error *error) {
    const sample *data = context;
    double *currents;
    MV_TRY(evaluate_all(data, &currents, error));
    *sum = 0;
    for (size_t i = 0; i < mv_batch_rows(&data->batch) * data->info.readouts; i++) {
        *sum += data->weights[i] * currents[i];
    }
    return MV_OK;
}

/* Writes the derivatives of weighted_sum by the controls, with one of the model's extensions. */
typedef mv_status gradient_source(const sample *data, double *gradients, mv_error *error);

static mv_status by_pulling_back(const sample *data, double *gradients, mv_error *error) {
    const mv_model_gradient_extension *extension =
        mv_plugin_extension(data->test->plugin, MV_MODEL_GRADIENT_EXTENSION);
    mv_plugin_test_enter(data->test, "`pull_back`");
    const mv_status status =
        extension->pull_back(data->model->self, &data->batch, data->weights, gradients, error);
    return mv_plugin_test_expect_ok(data->test, status, error);
}

/* A genome at a time, so that `first` matters. */
static mv_status by_slopes(const sample *data, double *gradients, mv_error *error) {
    const mv_model_jacobian_extension *extension =
        mv_plugin_extension(data->test->plugin, MV_MODEL_JACOBIAN_EXTENSION);
    const mv_batch *batch = &data->batch;
    const size_t outputs = batch->points * data->info.readouts, electrodes = data->info.electrodes;
    size_t bytes = 0;
    mv_plugin_test_enter(data->test, "`prepare`");
    MV_TRY(mv_plugin_test_expect_ok(data->test,
                                    extension->prepare(data->model->self, &bytes, error), error));
    void *workspace = mv_fenced_new("workspace", (bytes + 63) / 64 * 64);
    double *currents = mv_fenced_new("currents", outputs * sizeof(double)), *expected;
    float *slopes = mv_fenced_new("slopes", outputs * electrodes * sizeof(float));
    for (size_t genome = 0; genome < batch->genomes; genome++) {
        const size_t first = genome * batch->points;
        MV_TRY(mv_model_currents(data->test, data->model, batch, first, batch->points, &expected,
                                 error));
        mv_plugin_test_enter(data->test, "`differentiate`");
        const mv_status status = extension->differentiate(
            data->model->self, batch, first, batch->points, workspace, currents, slopes, error);
        MV_TRY(mv_plugin_test_expect_ok(data->test, status, error));
        MV_TRY(mv_check_agreement("currents", expected, currents, outputs, MV_FLOAT_TOLERANCE,
                                  "from `differentiate`", error));
        for (size_t i = 0; i < batch->layout.control_count; i++, gradients++) {
            *gradients = 0;
            for (size_t output = 0; output < outputs; output++) {
                *gradients += data->weights[genome * outputs + output] *
                              slopes[output * electrodes + batch->layout.controls[i]];
            }
        }
    }
    return MV_OK;
}

static mv_status check_derivatives(mv_plugin_test *test, const char *extension, size_t inputs,
                                   gradient_source *source, mv_error *error) {
    if (!mv_plugin_extension(test->plugin, extension)) {
        return mv_plugin_test_skip(test, error, "it offers none");
    }
    sample data;
    MV_TRY(open_model(test, &data, error));
    data.batch = mv_random_batch(test, &data.info, inputs, 2, 3);
    const size_t currents = mv_batch_rows(&data.batch) * data.info.readouts;
    const size_t count = data.batch.genomes * data.batch.layout.control_count;
    data.weights = mv_fenced_seal("weights", mv_random_array(test, currents, -1, 1),
                                  currents * sizeof(double));
    double *gradients = mv_fenced_new("gradients", count * sizeof(double));
    MV_TRY(source(&data, gradients, error));
    MV_TRY(mv_fenced_check_written("gradients", gradients, count, error));

    double *controls = mv_fenced_new("controls", count * sizeof(double));
    data.batch.controls = memcpy(controls, data.batch.controls, count * sizeof(double));
    return mv_check_slopes(
        &(mv_slope_test){"controls", controls, gradients, count, weighted_sum, &data}, error);
}

static mv_status check_gradient(mv_plugin_test *test, mv_error *error) {
    return check_derivatives(test, MV_MODEL_GRADIENT_EXTENSION, INPUTS, by_pulling_back, error);
}

static mv_status check_jacobian(mv_plugin_test *test, mv_error *error) {
    return check_derivatives(test, MV_MODEL_JACOBIAN_EXTENSION, 0, by_slopes, error);
}

static bool layers_fit(const mv_dense_network *network, const mv_device_info *info) {
    size_t width = info->electrodes;
    for (size_t i = 0; i < network->depth; i++) {
        if (network->layers[i].inputs != width) {
            return false;
        }
        width = network->layers[i].outputs;
    }
    return network->depth > 0 && width == info->readouts;
}

static mv_status check_dense(mv_plugin_test *test, mv_error *error) {
    const mv_dense_extension *extension = mv_plugin_extension(test->plugin, MV_DENSE_EXTENSION);
    if (!extension) {
        return mv_plugin_test_skip(test, error, "it shows no layers");
    }
    sample data;
    MV_TRY(new_sample(test, &data, error));
    mv_plugin_test_enter(test, "`network`, or the layers that it gives");
    const mv_dense_network *network = extension->network(data.model->self);
    if (!layers_fit(network, &data.info)) {
        return mv_fail(error, MV_FAILED, "its layers do not lead from electrodes to read-outs");
    }
    double *currents = mv_fenced_new("sample", ROWS * data.info.readouts * sizeof(double));
    mv_network_currents(network, &data.batch, 0, ROWS, currents);
    return compare(&data, currents, MV_FLOAT_TOLERANCE, "from the layers that it shows", error);
}

const mv_check mv_model_checks[] = {
    {"create", "an instance describes its electrodes and read-outs", check_create, true},
    {"bounds", "it writes every current, and stays within its arrays", check_bounds, true},
    {"NaN", "voltages within its ranges give finite currents", check_finite, false},
    {"determinism", "the same voltages give the same currents", check_determinism, false},
    {"independence", "a row does not depend on the rest of the batch", check_independence, false},
    {"threads", "several threads can evaluate at once", check_threads, false},
    {"gradient", "it agrees with finite differences", check_gradient, false},
    {"Jacobian", "its slopes agree with finite differences", check_jacobian, false},
    {"dense", "the layers that it shows give its currents", check_dense, false},
    {0}};

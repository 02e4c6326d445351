/* The conformance suites for backends. No check connects to an instrument. */
#include "core/cli/conformance/batches.h"
#include "core/cli/conformance/fenced.h"
#include "core/cli/conformance/network.h"
#include "core/cli/conformance/numbers.h"
#include <matevo/hardware.h>

enum { INPUTS = 2, GENOMES = 26, POINTS = 4 };

typedef struct sample {
    mv_plugin_test *test;
    const mv_instance *model, *backend;
    mv_device_info info;
} sample;

static mv_status open_on_model(sample *data, mv_error *error) {
    MV_TRY(mv_describe_model(data->test, data->model, &data->info, error));
    const mv_setup setup = {.size = sizeof setup, .seed = 1, .model = data->model};
    MV_TRY(mv_plugin_test_open(data->test, MV_BACKEND, &setup, &data->backend, error));
    if (mv_backend_of(data->backend)->describe) {
        mv_plugin_test_enter(data->test, "`describe`");
        mv_backend_of(data->backend)->describe(data->backend->self, &data->info);
    }
    return mv_check_description(&data->info, true, error);
}

/* The model is the one that the user set, or else a dense network. */
static mv_status open_backend(mv_plugin_test *test, sample *made, mv_error *error) {
    *made = (sample){.test = test, .model = mv_stand_in_model(test, true)};
    if (mv_plugin_test_overrides(test, "model")) {
        MV_TRY(mv_plugin_test_open(test, MV_MODEL, NULL, &made->model, error));
    }
    return open_on_model(made, error);
}

static size_t current_count(const sample *data, const mv_batch *batch) {
    return mv_batch_rows(batch) * data->info.readouts;
}

/* Passes on the plugin's own status. */
static mv_status try_evaluate(const sample *data, const mv_batch *batch, double **currents,
                              mv_error *error) {
    *currents = mv_fenced_new("currents", current_count(data, batch) * sizeof(double));
    mv_plugin_test_enter(data->test, "`evaluate` (%zu genomes x %zu points, %zu read-outs)",
                         batch->genomes, batch->points, data->info.readouts);
    return mv_backend_of(data->backend)->evaluate(data->backend->self, batch, *currents, error);
}

static mv_status evaluate(const sample *data, const mv_batch *batch, double **currents,
                          mv_error *error) {
    MV_TRY(mv_plugin_test_expect_ok(data->test, try_evaluate(data, batch, currents, error), error));
    return mv_fenced_check_written("currents", *currents, current_count(data, batch), error);
}

static mv_status check_create(mv_plugin_test *test, mv_error *error) {
    sample data;
    return open_backend(test, &data, error);
}

/* The sizes go up and down, to catch buffers that are kept from one batch to the next. */
static mv_status run_shapes(mv_plugin_test *test, bool compare, mv_error *error) {
    static const struct {
        size_t inputs, genomes, points;
    } shapes[] = {{INPUTS, 1, 1}, {INPUTS, GENOMES, POINTS}, {INPUTS, 3, 701}, {0, 37, 1}};
    sample data;
    MV_TRY(open_backend(test, &data, error));
    if (compare && data.info.noisy) {
        return mv_plugin_test_skip(test, error, "it says that it is noisy");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        const mv_batch batch = mv_random_batch(test, &data.info, shapes[i].inputs,
                                               shapes[i].genomes, shapes[i].points);
        double *expected, *currents;
        MV_TRY(evaluate(&data, &batch, &currents, error));
        if (compare) {
            MV_TRY(mv_model_currents(test, data.model, &batch, 0, mv_batch_rows(&batch), &expected,
                                     error));
            MV_TRY(mv_check_agreement("the model's currents", expected, currents,
                                      current_count(&data, &batch), MV_FLOAT_TOLERANCE,
                                      "from the backend. Row r starts at currents[r * readouts]",
                                      error));
        }
    }
    return MV_OK;
}

static mv_status check_bounds(mv_plugin_test *test, mv_error *error) {
    return run_shapes(test, false, error);
}

static mv_status check_agreement(mv_plugin_test *test, mv_error *error) {
    return run_shapes(test, true, error);
}

static mv_status check_determinism(mv_plugin_test *test, mv_error *error) {
    sample data;
    MV_TRY(open_backend(test, &data, error));
    if (data.info.noisy) {
        return mv_plugin_test_skip(test, error, "it says that it is noisy");
    }
    mv_batch batch = mv_random_batch(test, &data.info, INPUTS, GENOMES, POINTS);
    double *first, *second;
    MV_TRY(evaluate(&data, &batch, &first, error));
    batch.first_evaluation = GENOMES;
    MV_TRY(evaluate(&data, &batch, &second, error));
    return mv_check_agreement("currents", first, second, current_count(&data, &batch), 0,
                              "for the same voltages. If that is meant, set `noisy` in `describe`, "
                              "which turns the cache off",
                              error);
}

static mv_status check_failure(mv_plugin_test *test, mv_error *error) {
    sample data = {.test = test, .model = mv_stand_in_model(test, false)};
    const mv_status opened = open_on_model(&data, error);
    if (opened == MV_BAD_INPUT) {
        return mv_plugin_test_skip(test, error, "it refuses a model whose insides it cannot see");
    }
    MV_TRY(opened);
    const mv_batch batch = mv_random_batch(test, &data.info, INPUTS, GENOMES, POINTS);
    double *currents;
    mv_stand_in_break(data.model);
    if (try_evaluate(&data, &batch, &currents, error) == MV_OK) {
        return mv_fail(error, MV_FAILED,
                       "the model failed, and it returned MV_OK; pass the status on, as with "
                       "MV_TRY");
    }
    return *error->message ? MV_OK : mv_fail(error, MV_FAILED, "it lost the model's message");
}

const mv_check mv_backend_checks[] = {
    {"create", "an instance can be made and closed", check_create, true},
    {"bounds", "it writes every current, and stays within its arrays", check_bounds, true},
    {"agreement", "its currents are the model's", check_agreement, false},
    {"determinism", "the same voltages give the same currents", check_determinism, false},
    {"failure", "a model's failure is passed on", check_failure, false},
    {0}};

static mv_status check_hardware_create(mv_plugin_test *test, mv_error *error) {
    const mv_instance *backend;
    mv_device_info info = {.size = sizeof info};
    MV_TRY(mv_plugin_test_open(test, MV_BACKEND, NULL, &backend, error));
    mv_plugin_test_enter(test, "`describe`");
    mv_backend_of(backend)->describe(backend->self, &info);
    return mv_check_description(&info, false, error);
}

static mv_status check_period(mv_plugin_test *test, mv_error *error) {
    const mv_hardware_extension *hardware =
        mv_plugin_extension(test->plugin, MV_HARDWARE_EXTENSION);
    if (!hardware->period) {
        return mv_plugin_test_skip(test, error, "it has no clock");
    }
    const mv_instance *backend;
    MV_TRY(mv_plugin_test_open(test, MV_BACKEND, NULL, &backend, error));
    mv_plugin_test_enter(test, "`period`");
    const double period = hardware->period(backend->self);
    return period >= 0 && isfinite(period)
               ? MV_OK
               : mv_fail(error, MV_FAILED, "`period` gives %g, not seconds or 0", period);
}

static mv_status skip_instruments(mv_plugin_test *test, mv_error *error) {
    return mv_plugin_test_skip(test, error,
                               "never connected here; try `matevo eval`, with no chip attached");
}

const mv_check mv_hardware_checks[] = {
    {"create", "an instance describes its electrodes and read-outs", check_hardware_create, true},
    {"period", "its clock has a valid period", check_period, false},
    {"instruments", "", skip_instruments, false},
    {0}};

#include "core/jobs/twin/twin.h"

#include "common/numeric/resolution.h"
#include "common/system/file.h"
#include "common/system/launch.h"
#include "common/system/state.h"
#include "common/system/text.h"
#include "core/jobs/sample/sobol.h"
#include "core/jobs/train/start.h"

#include <inttypes.h>

enum { STATE_VERSION = 1 };

bool mv_twin_is_new(const mv_twin *twin) {
    return strcmp(twin->given->text, "new") == 0;
}

static size_t width_of(const mv_twin *twin) {
    return twin->info->electrodes + twin->info->readouts;
}

/* The bench check comes before the first survey, and its hurried readings are not wanted. */
static void keep_readings(void *owner, const mv_request *request) {
    mv_twin *twin = owner;
    const size_t electrodes = twin->info->electrodes, readouts = twin->info->readouts;
    const mv_range limits = mv_current_range(twin->info);
    for (size_t row = 0; twin->at.surveyed > 0 && row < mv_batch_rows(&request->batch); row++) {
        double numbers[MV_MAX_ELECTRODES + MV_MAX_READOUTS];
        float cells[G_N_ELEMENTS(numbers)];
        mv_batch_row(&request->batch, row, numbers);
        memcpy(numbers + electrodes, request->currents + row * readouts, readouts * sizeof(double));
        bool usable = true;
        for (size_t i = 0; i < electrodes + readouts; i++) {
            cells[i] = (float)numbers[i];
            usable =
                usable && (i < electrodes || (numbers[i] > limits.low && numbers[i] < limits.high));
        }
        g_array_append_vals(twin->readings, cells, usable);
    }
}

mv_status mv_twin_open(mv_twin *twin, mv_work *work, mv_error *error) {
    *twin = (mv_twin){.work = work,
                      .info = mv_device_describe(work->device),
                      .given = mv_config_get(work->config, "twin"),
                      .at.error = NAN};
    if (!twin->given) {
        return MV_OK;
    }
    if (mv_launch_read().size > 1) {
        return mv_fail_at(error, twin->given,
                          "a twin works in one process: start it without mpirun");
    }
    twin->readings = g_array_new(FALSE, FALSE, (guint)(width_of(twin) * sizeof(float)));
    twin->file = g_array_new(FALSE, FALSE, 1);
    mv_device_listen(work->device, keep_readings, twin);
    g_autoptr(mv_surrogate) old = NULL;
    return mv_twin_is_new(twin)
               ? MV_OK
               : mv_start_load(twin->given, mv_config_get(work->config, "model.activation"),
                               twin->info->electrodes, twin->info->readouts, &old, error);
}

void mv_twin_close(mv_twin *twin) {
    g_clear_pointer(&twin->device, mv_device_free);
    g_clear_pointer(&twin->config, mv_config_free);
    g_clear_pointer(&twin->readings, g_array_unref);
    g_clear_pointer(&twin->file, g_array_unref);
    g_clear_pointer(&twin->log, mv_log_file_free);
}

mv_status mv_twin_attach(mv_twin *twin, mv_error *error) {
    static const char header[] = "round,measurements,twin_rmse,chip_accuracy\n";
    if (!twin->given) {
        return MV_OK;
    }
    g_autofree char *path = mv_folder_file(twin->work->folder, "twin.csv");
    twin->log = mv_log_file_new(path);
    return mv_log_file_append(twin->log, header, strlen(header), error);
}

void mv_twin_transfer(mv_twin *twin, mv_state *state) {
    if (twin->given) {
        mv_state_version(state, STATE_VERSION);
        MV_STATE_FIELD(state, twin->at);
        mv_state_garray(state, twin->readings);
        mv_state_garray(state, twin->file);
        mv_log_file_transfer(twin->log, state);
        state->failed = state->failed || twin->at.fitted > twin->readings->len;
    }
}

mv_status mv_twin_load(mv_twin *twin, mv_error *error) {
    g_autofree char *path = mv_folder_file(twin->work->folder, MV_TWIN_FILE);
    MV_TRY(mv_file_write(path, twin->file->data, twin->file->len, false, error));
    g_clear_pointer(&twin->device, mv_device_free);
    g_clear_pointer(&twin->config, mv_config_free);
    MV_TRY(mv_config_parse(twin->work->runtime, "model: {plugin: mlp, file: .}", NULL,
                           &twin->config, error));
    mv_config_set(twin->config, "model.file", mv_tree_text(mv_config_tree(twin->config), path));
    const mv_value *threads = mv_config_get(twin->work->config, "backend.threads");
    if (threads) {
        mv_config_set(twin->config, "backend.threads", threads);
    }
    return mv_device_open_for(twin->work->runtime, twin->config, MV_DEVICE_AS_CONFIGURED,
                              &twin->device, error);
}

/* The file in the folder may be of a fit after the checkpoint. */
mv_status mv_twin_begin(mv_twin *twin, mv_error *error) {
    return twin->given && twin->at.rounds > 0 ? mv_twin_load(twin, error) : MV_OK;
}

mv_status mv_twin_flush(mv_twin *twin, bool durable, mv_error *error) {
    return twin->given ? mv_log_file_flush(twin->log, durable, error) : MV_OK;
}

mv_status mv_twin_survey(mv_twin *twin, size_t points, mv_error *error) {
    const size_t electrodes = twin->info->electrodes;
    g_autofree double *volts = g_new(double, points *width_of(twin));
    const double resolution = mv_device_resolution(twin->work->device);
    mv_random shifts =
        mv_random_stream(mv_runtime_host(twin->work->runtime),
                         (uint64_t)mv_config_get(twin->work->config, "seed")->integer, "survey");
    for (size_t i = 0; i < electrodes; i++) {
        const mv_sobol_axis axis = mv_sobol_axis_of(i);
        const uint32_t shift = (uint32_t)mv_random_bits(&shifts);
        const mv_range range = twin->info->ranges[i];
        for (size_t row = 0; row < points; row++) {
            const uint32_t place =
                mv_sobol_coordinate(&axis, (uint32_t)(twin->at.surveyed + row)) ^ shift;
            const double wanted =
                range.low + (range.high - range.low) * ldexp(place, -MV_SOBOL_BITS);
            volts[row * electrodes + i] =
                mv_nearest_step(fmin(wanted, range.high), resolution, range);
        }
    }
    twin->at.surveyed += points;
    return points > 0 ? mv_device_measure(twin->work->device, points, volts,
                                          volts + points * electrodes, error)
                      : MV_OK;
}

mv_status mv_twin_error(mv_twin *twin, size_t first, size_t count, double *nanoamperes,
                        mv_error *error) {
    const size_t electrodes = twin->info->electrodes, readouts = twin->info->readouts,
                 width = width_of(twin);
    const float *cells = (const float *)twin->readings->data + first * width;
    g_autofree double *volts = g_new(double, count *width + 1);
    for (size_t i = 0; i < count * electrodes; i++) {
        volts[i] = cells[i / electrodes * width + i % electrodes];
    }
    mv_request request = mv_device_request(twin->device, count, volts, volts + count * electrodes);
    request.kind = MV_REQUEST_ASIDE;
    MV_TRY(mv_device_evaluate(twin->device, &request, 1, error));
    double squares = 0;
    for (size_t i = 0; i < count * readouts; i++) {
        const double miss =
            request.currents[i] - cells[i / readouts * width + electrodes + i % readouts];
        squares += miss * miss;
    }
    *nanoamperes = count > 0 ? sqrt(squares / (double)(count * readouts)) : NAN;
    return MV_OK;
}

mv_status mv_twin_log(mv_twin *twin, double accuracy, mv_error *error) {
    double unseen;
    MV_TRY(mv_twin_error(twin, twin->at.fitted, twin->readings->len - twin->at.fitted, &unseen,
                         error));
    twin->at.error = isnan(unseen) ? twin->at.error : unseen;
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_printf(row, "%" PRIu64 ",%" PRIu64, twin->at.rounds,
                    mv_device_count(twin->work->device).measurements);
    mv_append_cells(row, (const double[]){unseen, accuracy}, 2);
    g_string_append_c(row, '\n');
    return mv_log_file_append(twin->log, row->str, row->len, error);
}

void mv_twin_describe(const mv_twin *twin, json_t *predicted, json_t *result) {
    json_object_set_new(result, "twin",
                        json_pack("{sI sI so so*}", "rounds", (json_int_t)twin->at.rounds,
                                  "readings", (json_int_t)twin->at.fitted, "rmse",
                                  mv_json_real(twin->at.error), "predicted", predicted));
}

void mv_twin_summarise(const json_t *result, GString *text) {
    if (!mv_json_at(result, "twin.rmse")) {
        return;
    }
    g_string_append_printf(
        text,
        "\nThe figures above were measured on the device. The twin, in " MV_TWIN_FILE
        ", was fitted\n"
        "  to %zu readings, and missed the latest by %.3g nA\n",
        mv_size_at(result, "twin.readings"), mv_real_at(result, "twin.rmse"));
    if (mv_json_at(result, "twin.predicted.fitness")) {
        g_string_append_printf(text, "  its own prediction: fitness %.4g",
                               mv_real_at(result, "twin.predicted.fitness"));
        if (mv_json_at(result, "twin.predicted.accuracy")) {
            g_string_append_printf(text, ", training accuracy %.1f%%",
                                   100 * mv_real_at(result, "twin.predicted.accuracy"));
        }
        g_string_append_c(text, '\n');
    }
}

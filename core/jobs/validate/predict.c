/* Applies a run's solution to new rows. It makes no folder, so it is no job. */
#include "common/numeric/sort.h"
#include "common/system/text.h"
#include "core/device/bench_check.h"
#include "core/device/guard/rig.h"
#include "core/jobs/validate/source.h"
#include "core/search/network/experiment.h"

#include <matevo/bench.h>

enum { ROWS_AT_ONCE = 4096 };

typedef struct prediction {
    mv_runtime *runtime;
    mv_config *config;
    mv_source_run source;
    mv_device *device;
    mv_task *task;
    mv_network *network; /* NULL for one device */
    mv_solution solution;
    mv_points rows;
} prediction;

static void clear_prediction(prediction *self) {
    mv_points_clear(&self->rows);
    mv_solution_clear(&self->solution);
    mv_network_free(self->network);
    mv_task_free(self->task);
    mv_device_free(self->device);
    mv_source_run_clear(&self->source);
    mv_config_free(self->config);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(prediction, clear_prediction)

static mv_status open_network(prediction *self, mv_error *error) {
    MV_TRY(mv_task_from_description(mv_json_at(self->source.result, "task"), NULL, NULL,
                                    &self->task, error));
    const mv_task *task = self->task;
    MV_TRY(mv_network_new(
        self->config, self->device,
        (mv_row_shape){task->height ? 1 : task->input_count, task->height, task->width},
        &self->network, error));
    return mv_source_run_load_network(&self->source, self->network, error);
}

/* A result of format 1 may not describe its task, which is then made again. */
static mv_status open_one_device(prediction *self, mv_error *error) {
    const mv_device_info *info = mv_device_describe(self->device);
    const json_t *result = self->source.result, *described = mv_json_at(result, "task");
    mv_range ranges[MV_MAX_ELECTRODES];
    mv_layout layout;
    MV_TRY(mv_device_layout(self->device, &layout, error));
    MV_TRY(mv_source_run_ranges(&self->source, info, ranges, error));
    if (self->solution.control_count != layout.control_count) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: its result has no controls that fit its config.yaml",
                       self->source.folder);
    }
    MV_TRY(mv_source_run_fit_controls(&self->source, self->device, &layout, self->solution.controls,
                                      error));
    const mv_wanted_targets wanted =
        isnan(self->solution.quality.threshold.level) ? MV_TARGETS_VALUES : MV_TARGETS_CLASSES;
    return described ? mv_task_from_description(described, &layout, ranges, &self->task, error)
                     : mv_task_new(self->runtime, mv_config_get(self->config, "task"), 0, wanted,
                                   &layout, ranges, &self->task, error);
}

static mv_status open_prediction(prediction *self, const char *data, const mv_config *on,
                                 mv_error *error) {
    self->source.runtime = self->runtime;
    MV_TRY(mv_config_of_run_on(self->runtime, self->source.folder, on, &self->config, error));
    MV_TRY(mv_folder_read_result(self->source.folder, &self->source.result, error));
    mv_solution_read(json_object_get(self->source.result, "best"), &self->solution);
    if (!self->solution.found) {
        return mv_fail(error, MV_BAD_INPUT, "%s has no one best solution to predict with",
                       self->source.folder);
    }
    MV_TRY(mv_device_open(self->runtime, self->config, &self->device, error));
    MV_TRY((mv_config_get(self->config, "network") ? open_network : open_one_device)(self, error));
    MV_TRY(self->task->height && strstr(data, "ubyte")
               ? mv_task_read_images(self->task, data, &self->rows, error)
               : mv_task_read_rows(self->runtime, self->task, mv_config_get(self->config, "task"),
                                   data, &self->rows, error));
    const mv_layout *layout = &self->task->layout;
    for (size_t i = 0; i < self->rows.count * layout->input_count; i++) {
        MV_TRY(mv_source_run_fit(&self->source, mv_device_describe(self->device),
                                 layout->inputs[i % layout->input_count], &self->rows.volts[i],
                                 error));
    }
    return MV_OK;
}

static mv_status check_bench(prediction *self, mv_error *error) {
    g_autoptr(GString) notes = g_string_new(NULL);
    mv_rig_explain(mv_device_rig(self->device),
                   self->rows.count * (self->network ? self->network->evaluations : 1), notes);
    mv_note(self->runtime, "%s", g_strchomp(notes->str));
    const size_t electrodes = mv_device_describe(self->device)->electrodes;
    g_autofree double *probes = g_new(double, MV_BENCH_PROBES *electrodes);
    for (size_t i = 0; i < MV_BENCH_PROBES; i++) {
        if (self->network) {
            mv_network_probe(self->network, i, probes + i * electrodes);
        } else {
            mv_points_volts(&self->rows, i, self->solution.controls, probes + i * electrodes);
        }
    }
    return mv_bench_check_is_due(self->device)
               ? mv_bench_check_run(self->device, probes, UINT64_MAX, error)
               : MV_OK;
}

static mv_status read_one_device(prediction *self, const size_t *picks, size_t count,
                                 double *outputs, mv_error *error) {
    const mv_device_info *info = mv_device_describe(self->device);
    const size_t width = self->task->input_count;
    const double *first = self->rows.volts + *picks * width;
    g_autofree mv_keyed *order = g_new(mv_keyed, count);
    g_autofree double *volts = g_new(double, count * info->electrodes),
                      *currents = g_new(double, count * info->readouts);
    mv_order_as_snake(first, first + (width > 1), width, count, order);
    for (size_t i = 0; i < count; i++) {
        mv_points_volts(&self->rows, picks[order[i].index], self->solution.controls,
                        volts + i * info->electrodes);
    }
    MV_TRY(mv_runtime_check_stop(self->runtime, error));
    MV_TRY(mv_device_measure(self->device, count, volts, currents, error));
    for (size_t i = 0; i < count; i++) {
        memcpy(outputs + order[i].index * info->readouts, currents + i * info->readouts,
               info->readouts * sizeof *outputs);
    }
    return MV_OK;
}

static void append_header(const mv_decoder *decoder, GString *text) {
    for (size_t i = 0; i < decoder->width; i++) {
        g_string_append_printf(text, decoder->width > 1 ? ",%s_%zu" : ",%s",
                               decoder->classes ? "output" : "predicted", i);
    }
    g_string_append(text, decoder->classes ? ",predicted\n" : "\n");
}

static mv_status append_predictions(prediction *self, GString *text, mv_error *error) {
    const mv_threshold *threshold = &self->solution.quality.threshold;
    g_auto(mv_network_reader) reader = {.base.decoder = {mv_device_describe(self->device)->readouts,
                                                         self->task->classes, threshold}};
    if (self->network) {
        const uint64_t seed = (uint64_t)mv_config_get(self->config, "seed")->integer;
        mv_network_reader_init(&reader, self->runtime, self->network, self->task->classes,
                               *threshold,
                               mv_random_stream(mv_runtime_host(self->runtime), seed, "predict"));
        reader.pass.short_ramps = mv_device_is_hardware(self->device);
    }
    const mv_decoder *decoder = &reader.base.decoder;
    g_autofree double *outputs = g_new(double, ROWS_AT_ONCE * decoder->width);
    size_t picks[ROWS_AT_ONCE];
    append_header(decoder, text);
    for (size_t first = 0; first < self->rows.count; first += ROWS_AT_ONCE) {
        const size_t count = MIN(ROWS_AT_ONCE, self->rows.count - first);
        for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
            picks[i] = first + i;
        }
        mv_runtime_progress(self->runtime, &(mv_progress){.unit = "rows",
                                                          .done = (double)first,
                                                          .total = (double)self->rows.count});
        MV_TRY(self->network
                   ? reader.base.read(&reader.base, &self->rows, picks, count, outputs, error)
                   : read_one_device(self, picks, count, outputs, error));
        for (size_t i = 0; i < count; i++) {
            g_string_append_printf(text, "%zu", first + i);
            mv_append_cells(text, outputs + i * decoder->width, decoder->width);
            if (decoder->classes) {
                mv_task_append_class(self->task,
                                     mv_decoder_class(decoder, outputs + i * decoder->width),
                                     g_string_append_c(text, ','));
            }
            g_string_append_c(text, '\n');
        }
    }
    return MV_OK;
}

mv_status mv_predict(mv_runtime *runtime, const char *folder, const char *data, const mv_config *on,
                     char **csv, mv_error *error) {
    g_auto(prediction) self = {.runtime = runtime, .source.folder = g_strdup(folder)};
    g_autoptr(GString) text = g_string_new("row");
    MV_TRY(open_prediction(&self, data, on, error));
    MV_TRY(mv_device_is_hardware(self.device) ? check_bench(&self, error) : MV_OK);
    MV_TRY(append_predictions(&self, text, error));
    MV_TRY(mv_device_park(self.device, error));
    *csv = g_string_free(g_steal_pointer(&text), FALSE);
    return MV_OK;
}

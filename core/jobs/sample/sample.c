/* `matevo sample`: measures a pattern piece by piece, and streams it to disk. */
#include "core/jobs/job.h"

#include "core/device/bench_check.h"
#include "core/jobs/sample/drift.h"
#include "core/jobs/sample/files.h"

#include <inttypes.h>

enum { STATE_VERSION = 1, FIRST_PIECE = 16, MOST_NUMBERS_IN_PIECE = 1 << 17 };

/* Pieces grow until one takes about this long, whatever the device's speed. */
static const double PIECE_SECONDS = 0.25;

extern const mv_option mv_sample_options[];

typedef struct sampling {
    mv_work work;
    const mv_value *options;
    const mv_device_info *info;
    mv_pattern *pattern;
    mv_sample_files *samples;
    mv_drift *drift;
    size_t piece;
} sampling;

static mv_status open_sampling(mv_work *work, mv_error *error) {
    sampling *self = (sampling *)work;
    self->options = mv_config_get(work->config, "sample");
    self->piece = FIRST_PIECE;
    MV_TRY(mv_device_open(work->runtime, work->config, &work->device, error));
    self->info = mv_device_describe(work->device);
    return mv_pattern_new(mv_runtime_host(work->runtime), self->options,
                          (uint64_t)mv_config_get(work->config, "seed")->integer, self->info,
                          mv_device_resolution(work->device), &self->pattern, error);
}

static void close_sampling(mv_work *work) {
    sampling *self = (sampling *)work;
    mv_drift_free(self->drift);
    mv_sample_files_free(self->samples);
    mv_pattern_free(self->pattern);
    mv_device_free(work->device);
}

static mv_status explain(mv_work *work, GString *notes, uint64_t *readings,
                         G_GNUC_UNUSED mv_error *error) {
    const sampling *self = (sampling *)work;
    const uint64_t length = mv_pattern_length(self->pattern);
    const uint64_t checked = mv_drift_cost(mv_get(self->options, "reference"), length);
    g_string_append_printf(
        notes, "# sample: %" PRIu64 " points, and %" PRIu64 " more to check for drift\n", length,
        checked);
    *readings = length + checked;
    return MV_OK;
}

static mv_status attach(mv_work *work, G_GNUC_UNUSED mv_error *error) {
    sampling *self = (sampling *)work;
    self->samples =
        mv_sample_files_new(work->folder, self->info, mv_get_bool(self->options, "csv"));
    self->drift = mv_drift_new(work->runtime, mv_get(self->options, "reference"), self->pattern,
                               work->device, work->folder);
    return MV_OK;
}

static void transfer(void *owner, mv_state *state) {
    sampling *self = owner;
    mv_state_version(state, STATE_VERSION);
    mv_device_transfer(self->work.device, state);
    mv_sample_files_transfer(self->samples, state);
    mv_drift_transfer(self->drift, state);
}

static void recap(G_GNUC_UNUSED mv_work *work, const json_t *result, GString *text) {
    g_string_append_printf(text, "This sampling is complete, with %zu points.\n",
                           mv_size_at(result, "points"));
}

static void probe(mv_work *work, size_t index, double *volts) {
    mv_pattern_reference(((sampling *)work)->pattern, index, MV_BENCH_PROBES, volts);
}

static const char *stop_reason(mv_work *work) {
    const sampling *self = (sampling *)work;
    const uint64_t done = mv_sample_files_count(self->samples);
    const bool over =
        done >= mv_pattern_length(self->pattern) && !mv_drift_is_due(self->drift, done, true);
    return over ? "points" : NULL;
}

static mv_status measure_piece(sampling *self, size_t rows, mv_error *error) {
    const uint64_t first = mv_sample_files_count(self->samples);
    g_autofree double *volts = g_new(double, rows * self->info->electrodes);
    g_autofree double *currents = g_new(double, rows * self->info->readouts);
    for (size_t row = 0; row < rows; row++) {
        mv_pattern_point(self->pattern, first + row, volts + row * self->info->electrodes);
    }
    MV_TRY(mv_device_measure(self->work.device, rows, volts, currents, error));
    return mv_sample_files_append(self->samples, rows, volts, currents, error);
}

static mv_status step(mv_work *work, mv_error *error) {
    sampling *self = (sampling *)work;
    const uint64_t length = mv_pattern_length(self->pattern),
                   done = mv_sample_files_count(self->samples);
    if (mv_drift_is_due(self->drift, done, done >= length)) {
        return mv_drift_check(self->drift, done, error);
    }
    const size_t rows =
        MIN(MIN(self->piece, length - done), mv_drift_until_check(self->drift, done));
    const double began = mv_folder_seconds(work->folder);
    MV_TRY(measure_piece(self, rows, error));
    if (rows == self->piece && mv_folder_seconds(work->folder) - began < PIECE_SECONDS / 2) {
        self->piece =
            MIN(2 * rows, MOST_NUMBERS_IN_PIECE / (self->info->electrodes + self->info->readouts));
    }
    return MV_OK;
}

static void progress(mv_work *work) {
    const sampling *self = (sampling *)work;
    mv_runtime_progress(work->runtime,
                        &(mv_progress){.unit = "points",
                                       .done = (double)mv_sample_files_count(self->samples),
                                       .total = (double)mv_pattern_length(self->pattern)});
}

static mv_status flush(mv_work *work, G_GNUC_UNUSED bool durable, mv_error *error) {
    const sampling *self = (sampling *)work;
    MV_TRY(mv_sample_files_flush(self->samples, error));
    return mv_drift_flush(self->drift, error);
}

static json_t *describe_device(const sampling *self) {
    const mv_device_info *info = self->info;
    json_t *ranges = mv_json_ranges(info->ranges, info->electrodes);
    json_t *clipping =
        info->clipping ? json_pack("[ff]", info->clipping->low, info->clipping->high) : json_null();
    return json_pack("{sb sI sI so so}", "hardware", mv_device_is_hardware(self->work.device),
                     "electrodes", (json_int_t)info->electrodes, "readouts",
                     (json_int_t)info->readouts, "ranges", ranges, "clipping", clipping);
}

static mv_status publish(mv_work *work, G_GNUC_UNUSED const char *reason, json_t *result,
                         G_GNUC_UNUSED mv_error *error) {
    const sampling *self = (sampling *)work;
    json_object_update_new(
        result,
        json_pack("{sI sI so so}", "planned_points", (json_int_t)mv_pattern_length(self->pattern),
                  "measurements", (json_int_t)mv_device_count(work->device).measurements, "device",
                  describe_device(self), "drift", mv_drift_result(self->drift)));
    mv_pattern_describe(self->pattern, result);
    mv_sample_files_describe(self->samples, result);
    return MV_OK;
}

static void summarise(mv_work *work, const json_t *result, GString *text) {
    const sampling *self = (sampling *)work;
    g_string_append_printf(text, "sampled %" PRIu64 " of %" PRIu64 " points (%s) in %.3g s\n",
                           mv_sample_files_count(self->samples), mv_pattern_length(self->pattern),
                           mv_get_text(self->options, "pattern"), mv_real_at(result, "seconds"));
    mv_sample_files_summarise(self->samples, text);
    mv_drift_summarise(self->drift, text);
}

const mv_job mv_sample_job = {
    .info = {"sample",
             "Measures a device at many points, or along IV curves, to train a surrogate on.",
             "matevo sample configs/hopping-surrogate.yaml --out runs/hopping-samples"},
    .section = {"sample", MV_OPTION_GROUP, "What matevo sample measures.",
                .fields = mv_sample_options},
    .size = sizeof(sampling),
    .open = open_sampling,
    .explain = explain,
    .attach = attach,
    .transfer = transfer,
    .recap = recap,
    .probe = probe,
    .stop_reason = stop_reason,
    .step = step,
    .progress = progress,
    .flush = flush,
    .publish = publish,
    .summarise = summarise,
    .close = close_sampling,
};

/* `matevo sample`: measures a pattern piece by piece, and streams it to disk. */
#include "core/jobs/job.h"

#include "core/device/guard/rig.h"
#include "core/jobs/sample/drift.h"
#include "core/jobs/sample/files.h"
#include "core/runtime/folder/json.h"
#include "core/runtime/plugin/runtime.h"

enum { STATE_VERSION = 1, FIRST_PIECE = 16, MOST_NUMBERS_IN_PIECE = 1 << 17 };

/* Pieces grow until one takes about this long, whatever the device's speed. */
static const double PIECE_SECONDS = 0.25;

typedef struct sampling {
    mv_runtime *runtime;
    mv_folder *folder;
    const mv_value *options;
    mv_device *device;
    const mv_device_info *info;
    mv_pattern *pattern;
    mv_sample_files *samples;
    mv_drift *drift;
} sampling;

static void sampling_clear(sampling *self) {
    mv_drift_free(self->drift);
    mv_sample_files_free(self->samples);
    mv_pattern_free(self->pattern);
    mv_device_free(self->device);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sampling, sampling_clear)

static mv_status prepare(sampling *self, mv_config *config, mv_error *error) {
    self->options = mv_config_get(config, "sample");
    MV_TRY(mv_device_open(self->runtime, config, &self->device, error));
    mv_device_record(self->device, config);
    self->info = mv_device_describe(self->device);
    return mv_pattern_new(mv_runtime_host(self->runtime), self->options,
                          (uint64_t)mv_config_get(config, "seed")->integer, self->info,
                          &self->pattern, error);
}

static void transfer(void *owner, mv_state *state) {
    sampling *self = owner;
    mv_state_version(state, STATE_VERSION);
    mv_device_transfer(self->device, state);
    mv_sample_files_transfer(self->samples, state);
    mv_drift_transfer(self->drift, state);
}

static json_t *describe_device(const sampling *self) {
    const mv_device_info *info = self->info;
    json_t *ranges = mv_json_ranges(info->ranges, info->electrodes);
    json_t *clipping =
        info->clipping ? json_pack("[ff]", info->clipping->low, info->clipping->high) : json_null();
    return json_pack("{sb sI sI so so}", "hardware", mv_device_is_hardware(self->device),
                     "electrodes", (json_int_t)info->electrodes, "readouts",
                     (json_int_t)info->readouts, "ranges", ranges, "clipping", clipping);
}

/* With `stop_reason` NULL the sampling goes on. */
static mv_status save(sampling *self, const char *stop_reason, mv_error *error) {
    MV_TRY(mv_sample_files_flush(self->samples, error));
    MV_TRY(mv_drift_flush(self->drift, error));
    MV_TRY(mv_folder_save(self->folder, transfer, self, error));
    g_autoptr(json_t) result =
        json_pack("{sI sI so so}", "planned_points", (json_int_t)mv_pattern_length(self->pattern),
                  "measurements", (json_int_t)mv_device_count(self->device).measurements, "device",
                  describe_device(self), "drift", mv_drift_result(self->drift));
    mv_pattern_describe(self->pattern, result);
    mv_sample_files_describe(self->samples, result);
    return mv_folder_write_result(self->folder, stop_reason, result, error);
}

static mv_status measure_piece(sampling *self, size_t rows, mv_error *error) {
    const uint64_t first = mv_sample_files_count(self->samples);
    g_autofree double *volts = g_new(double, rows * self->info->electrodes);
    g_autofree double *currents = g_new(double, rows * self->info->readouts);
    for (size_t row = 0; row < rows; row++) {
        mv_pattern_point(self->pattern, first + row, volts + row * self->info->electrodes);
    }
    MV_TRY(mv_device_measure(self->device, rows, volts, currents, error));
    return mv_sample_files_append(self->samples, rows, volts, currents, error);
}

static mv_status measure(sampling *self, mv_error *error) {
    const uint64_t length = mv_pattern_length(self->pattern);
    const size_t largest = MOST_NUMBERS_IN_PIECE / (self->info->electrodes + self->info->readouts);
    for (size_t piece = FIRST_PIECE;;) {
        const uint64_t done = mv_sample_files_count(self->samples);
        mv_runtime_progress(self->runtime, &(mv_progress){sizeof(mv_progress), "points",
                                                          (double)done, (double)length, NULL});
        MV_TRY(mv_drift_check(self->drift, done, done >= length, error));
        if (done >= length) {
            return MV_OK;
        }
        MV_TRY(mv_runtime_check_stop(self->runtime, error));
        if (mv_folder_checkpoint_due(self->folder)) {
            MV_TRY(save(self, NULL, error));
        }
        const size_t rows = MIN(MIN(piece, length - done), mv_drift_until_check(self->drift, done));
        const double began = mv_folder_seconds(self->folder);
        MV_TRY(measure_piece(self, rows, error));
        if (rows == piece && mv_folder_seconds(self->folder) - began < PIECE_SECONDS / 2) {
            piece = MIN(2 * piece, largest);
        }
    }
}

/* Parks and saves whatever `status` is; the first failure is the one reported. */
static mv_status finish(sampling *self, mv_status status, mv_error *error) {
    mv_error later;
    const mv_status parked = mv_device_park(self->device, &later);
    if (parked != MV_OK && status == MV_OK) {
        status = mv_fail(error, parked, "%s", later.message);
    } else if (parked != MV_OK) {
        mv_warn(self->runtime, "%s", later.message);
    }
    const mv_status saved =
        save(self, status == MV_OK ? "points" : mv_stop_reason_of(status), &later);
    if (saved != MV_OK) {
        return status == MV_FAILED ? status : mv_fail(error, saved, "%s", later.message);
    }
    mv_runtime_summary(self->runtime,
                       "sampled %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
                       " points (%s) in %.3g s\n",
                       mv_sample_files_count(self->samples), mv_pattern_length(self->pattern),
                       mv_get_text(self->options, "pattern"), mv_folder_seconds(self->folder));
    mv_sample_files_summarise(self->samples, self->runtime);
    mv_drift_summarise(self->drift);
    return status;
}

static mv_status work(mv_runtime *runtime, mv_config *config, mv_folder *folder, mv_error *error) {
    g_auto(sampling) self = {.runtime = runtime, .folder = folder};
    MV_TRY(prepare(&self, config, error));
    MV_TRY(mv_folder_claim(folder, config, error));
    MV_TRY(mv_device_keep_journal(self.device, mv_folder_path(folder), error));
    self.samples = mv_sample_files_new(folder, self.info, mv_get_bool(self.options, "csv"));
    self.drift =
        mv_drift_new(runtime, mv_get(self.options, "reference"), self.pattern, self.device, folder);
    MV_TRY(mv_folder_restore(folder, transfer, &self, error));
    if (mv_folder_ended(folder) &&
        mv_sample_files_count(self.samples) >= mv_pattern_length(self.pattern)) {
        mv_runtime_summary(runtime,
                           "This sampling is complete, with %" G_GUINT64_FORMAT " points.\n",
                           mv_sample_files_count(self.samples));
        return MV_OK;
    }
    MV_TRY(save(&self, NULL, error));
    return finish(&self, measure(&self, error), error);
}

static mv_status check(mv_runtime *runtime, mv_config *config, GString *notes, mv_error *error) {
    g_auto(sampling) self = {.runtime = runtime};
    MV_TRY(prepare(&self, config, error));
    const uint64_t length = mv_pattern_length(self.pattern);
    const uint64_t checked = mv_drift_cost(mv_get(self.options, "reference"), length);
    g_string_append_printf(notes,
                           "# sample: %" G_GUINT64_FORMAT " points, and %" G_GUINT64_FORMAT
                           " more to check for drift\n",
                           length, checked);
    if (mv_device_rig(self.device)) {
        mv_rig_explain(mv_device_rig(self.device), length + checked, notes);
    }
    return MV_OK;
}

const mv_job mv_sample_job = {.name = "sample", .work = work, .check = check};

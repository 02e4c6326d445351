#include "core/jobs/sample/drift.h"

#include "common/numeric/moments.h"
#include "common/system/text.h"
#include "core/runtime/folder/log.h"
#include "core/runtime/plugin/runtime.h"

static const double TOLERATED_SHARE_OF_SPREAD = 0.05;

struct mv_drift {
    mv_runtime *runtime;
    const mv_value *options;
    mv_device *device;
    mv_folder *folder;
    mv_log_file *log;
    size_t points, readouts;
    double *volts, *first, *latest;
    struct {
        uint64_t checks, samples; /* samples: how many came before the last check */
        double last, largest;     /* RMS changes, in nA */
    } seen;
};

mv_drift *mv_drift_new(mv_runtime *runtime, const mv_value *options, const mv_pattern *pattern,
                       mv_device *device, mv_folder *folder) {
    const mv_device_info *info = mv_device_describe(device);
    const size_t points = mv_get_size(options, "points");
    g_autofree char *path = mv_folder_file(folder, "drift.csv");
    mv_drift *drift = g_new(mv_drift, 1);
    *drift = (mv_drift){.runtime = runtime,
                        .options = options,
                        .device = device,
                        .folder = folder,
                        .log = mv_log_file_new(path),
                        .points = points,
                        .readouts = info->readouts,
                        .volts = g_new(double, points * info->electrodes),
                        .first = g_new0(double, points * info->readouts),
                        .latest = g_new(double, points * info->readouts)};
    for (size_t i = 0; i < points; i++) {
        mv_pattern_reference(pattern, i, points, drift->volts + i * info->electrodes);
    }
    return drift;
}

void mv_drift_free(mv_drift *drift) {
    if (drift) {
        mv_log_file_free(drift->log);
        g_free(drift->volts);
        g_free(drift->first);
        g_free(drift->latest);
        g_free(drift);
    }
}

static uint64_t interval_of(const mv_value *options) {
    return (uint64_t)mv_get(options, "every")->integer;
}

uint64_t mv_drift_cost(const mv_value *options, uint64_t length) {
    return mv_get_size(options, "points") * (2 + (length - 1) / interval_of(options));
}

uint64_t mv_drift_until_check(const mv_drift *drift, uint64_t done) {
    const uint64_t every = interval_of(drift->options);
    return drift->points ? every - done % every : UINT64_MAX;
}

/* A point that drew too much current is not read again. */
static void add_if_read(mv_moments *moments, double value) {
    if (!isnan(value)) {
        mv_moments_add(moments, value);
    }
}

static double tolerance_of(const mv_drift *drift) {
    if (mv_get(drift->options, "tolerance")) {
        return mv_get_real(drift->options, "tolerance");
    }
    double variance = 0;
    for (size_t readout = 0; readout < drift->readouts; readout++) {
        mv_moments moments = {0};
        for (size_t i = 0; i < drift->points; i++) {
            add_if_read(&moments, drift->first[i * drift->readouts + readout]);
        }
        variance += mv_moments_variance(&moments) / (double)drift->readouts;
    }
    return TOLERATED_SHARE_OF_SPREAD * sqrt(variance);
}

static mv_status compare(mv_drift *drift, mv_error *error) {
    mv_moments change = {0};
    for (size_t i = 0; i < drift->points * drift->readouts; i++) {
        add_if_read(&change, drift->latest[i] - drift->first[i]);
    }
    const double rms = sqrt(mv_moments_variance(&change) + change.mean * change.mean);
    const double tolerance = tolerance_of(drift);
    if (rms > tolerance && drift->seen.largest <= tolerance) {
        mv_warn(drift->runtime,
                "drift or noise: after %" G_GUINT64_FORMAT " points the reference batch reads %.3g "
                "nA (RMS) away from its first reading; sample.reference.tolerance is %.3g nA",
                drift->seen.samples, rms, tolerance);
    }
    drift->seen.last = rms;
    drift->seen.largest = fmax(drift->seen.largest, rms);

    g_autoptr(GString) row =
        g_string_new(drift->seen.checks++ == 0 ? "points,seconds,rms_change,mean_change\n" : "");
    g_string_append_printf(row, "%" G_GUINT64_FORMAT, drift->seen.samples);
    const double seconds = round(mv_folder_seconds(drift->folder) * 1e3) / 1e3;
    mv_append_cells(row, (const double[]){seconds, rms, change.mean}, 3);
    g_string_append_c(row, '\n');
    return mv_log_file_append(drift->log, row->str, row->len, error);
}

bool mv_drift_is_due(const mv_drift *drift, uint64_t done, bool last) {
    return drift->points > 0 && (last || done % interval_of(drift->options) == 0) &&
           (drift->seen.checks == 0 || drift->seen.samples != done);
}

mv_status mv_drift_check(mv_drift *drift, uint64_t done, mv_error *error) {
    MV_TRY(mv_device_measure(drift->device, drift->points, drift->volts, drift->latest, error));
    if (drift->seen.checks == 0) {
        memcpy(drift->first, drift->latest, drift->points * drift->readouts * sizeof(double));
    }
    drift->seen.samples = done;
    return compare(drift, error);
}

mv_status mv_drift_flush(mv_drift *drift, mv_error *error) {
    return drift->seen.checks > 0 ? mv_log_file_flush(drift->log, true, error) : MV_OK;
}

void mv_drift_transfer(mv_drift *drift, mv_state *state) {
    if (drift->points > 0) {
        MV_STATE_FIELD(state, drift->seen);
        MV_STATE_ARRAY(state, drift->first, drift->points * drift->readouts);
        mv_log_file_transfer(drift->log, state);
    }
}

json_t *mv_drift_result(const mv_drift *drift) {
    if (drift->seen.checks == 0) {
        return json_null();
    }
    const double tolerance = tolerance_of(drift);
    return json_pack("{sI so so so sb}", "checks", (json_int_t)drift->seen.checks, "last",
                     mv_json_real(drift->seen.last), "largest", mv_json_real(drift->seen.largest),
                     "tolerance", mv_json_real(tolerance), "exceeded",
                     drift->seen.largest > tolerance);
}

void mv_drift_summarise(const mv_drift *drift, GString *text) {
    if (drift->seen.checks > 1) {
        const double tolerance = tolerance_of(drift);
        g_string_append_printf(text,
                               "drift: at most %.3g nA (RMS) in %" G_GUINT64_FORMAT
                               " checks, %s the tolerance of %.3g nA\n",
                               drift->seen.largest, drift->seen.checks,
                               drift->seen.largest > tolerance ? "beyond" : "within", tolerance);
    }
}

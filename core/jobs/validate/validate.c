#include "common/numeric/moments.h"
#include "common/system/file.h"
#include "core/jobs/validate/validation.h"
#include "core/runtime/plugin/runtime.h"
#include <matevo/bench.h>
#include <matevo/report.h>

/* No evaluation of a search has such a number, so a simulation's noise is drawn afresh. */
static const uint64_t first_evaluation = UINT64_C(1) << 62;

static mv_status measure_finding(mv_validation *validation, size_t index, mv_error *error) {
    mv_experiment *experiment = validation->experiment;
    mv_finding *finding = &g_array_index(validation->findings, mv_finding, index);
    mv_points points = experiment->tasks[finding->stage]->train;
    points.targets = finding->targets;
    const size_t count = points.count * experiment->info->readouts;
    g_autofree mv_moments *outputs = g_new0(mv_moments, count);
    g_auto(mv_trial) trial = {0};
    const double times = (double)validation->times;
    for (size_t time = 0; time < validation->times; time++) {
        const size_t done = index * validation->times + time;
        mv_runtime_progress(experiment->runtime,
                            &(mv_progress){.size = sizeof(mv_progress),
                                           .unit = "evaluations",
                                           .done = (double)done,
                                           .total = validation->findings->len * times});
        MV_TRY(mv_runtime_check_stop(experiment->runtime, error));
        MV_TRY(mv_trial_prepare(&trial, experiment, &points, 1, finding->controls,
                                first_evaluation + done, error));
        MV_TRY(mv_trial_run(&trial, experiment, error));
        finding->fitness += trial.fitness[0] / times;
        for (size_t i = 0; i < count; i++) {
            mv_moments_add(&outputs[i], trial.outputs[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(outputs[i].mean)) {
            return mv_fail(error, MV_FAILED, "point %zu gave no finite current",
                           i / experiment->info->readouts);
        }
        finding->outputs[i] = outputs[i].mean;
        finding->outputs_std[i] = times > 1 ? sqrt(outputs[i].squares / (times - 1)) : NAN;
    }
    finding->quality =
        mv_experiment_assess(experiment, points.count, finding->targets, finding->outputs);
    return MV_OK;
}

static json_t *describe_setting(const mv_validation *validation) {
    g_autofree char *absolute = mv_file_absolute(validation->source);
    const mv_experiment *experiment = validation->experiment;
    return json_pack(
        "{s{so ss} ss sI sI}", "source", "folder", mv_json_text(absolute), "backend",
        validation->source_backend, "backend", mv_device_backend(experiment->device)->plugin->name,
        "readouts", (json_int_t)experiment->info->readouts, "times", (json_int_t)validation->times);
}

static mv_status measure_and_compare(mv_validation *validation, mv_folder *folder, json_t *result,
                                     mv_error *error) {
    mv_device *device = validation->experiment->device;
    MV_TRY(mv_device_keep_journal(device, mv_folder_path(folder), error));
    for (size_t i = 0; i < validation->findings->len; i++) {
        MV_TRY(measure_finding(validation, i, error));
    }
    const mv_status parked = mv_device_park(device, error);
    g_autoptr(GString) table = g_string_new(NULL);
    g_autoptr(GString) summary = g_string_new(NULL);
    g_string_printf(summary, "Found on %s; measured on %s", validation->source_backend,
                    mv_device_backend(device)->plugin->name);
    g_string_append_printf(summary, validation->times > 1 ? ", %zu times\n" : "\n",
                           validation->times);
    mv_validation_compare(validation, result, table, summary);
    mv_runtime_summary(validation->experiment->runtime, "%s", summary->str);
    const mv_status written =
        mv_folder_write(folder, "validation.csv", table, parked == MV_OK ? error : &(mv_error){0});
    return parked != MV_OK ? parked : written;
}

mv_status mv_job_validate(mv_runtime *runtime, const char *source, const mv_config *on,
                          const char *out, mv_error *error) {
    g_auto(mv_validation) validation = {.source = source};
    MV_TRY(mv_validation_open(runtime, on, &validation, error));
    g_autoptr(mv_folder) folder = mv_folder_new(runtime, "validate", out, false);
    MV_TRY(mv_folder_claim(folder, validation.config, error));
    g_autoptr(json_t) result = describe_setting(&validation);
    MV_TRY(mv_folder_write_result(folder, NULL, result, error));

    const mv_status status = measure_and_compare(&validation, folder, result, error);
    const uint64_t measurements = mv_device_count(validation.experiment->device).measurements;
    json_object_set_new(result, "measurements", json_integer((json_int_t)measurements));
    if (status != MV_OK) {
        mv_folder_write_result(folder, mv_stop_reason_of(status), result, &(mv_error){0});
        return status;
    }
    MV_TRY(mv_folder_write_result(folder, "complete", result, error));
    if (mv_report_write(runtime, mv_folder_path(folder), error) != MV_OK) {
        mv_warn(runtime, "no report was written: %s", error->message);
    }
    mv_runtime_summary(runtime, "\nThe files are in %s\n", mv_folder_path(folder));
    return MV_OK;
}

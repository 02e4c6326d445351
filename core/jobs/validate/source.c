#include "core/jobs/validate/source.h"

#include "common/numeric/resolution.h"
#include "common/system/file.h"
#include "core/jobs/config/load.h"
#include "core/runtime/config/yaml.h"
#include "core/runtime/plugin/runtime.h"

#include <matevo/bench.h>

/* Models hold their ranges in single precision, and people type them rounded. */
static const double RANGE_SLACK = 1e-5;

static mv_status read_backend_name(mv_source_run *source, mv_error *error) {
    g_autofree char *path = g_build_filename(source->folder, "config.yaml", NULL);
    g_autoptr(mv_tree) tree = mv_tree_new();
    const mv_value *root;
    MV_TRY(mv_yaml_load(tree, path, NULL, &root, error));
    const mv_value *name = mv_tree_find(root, "backend.plugin");
    source->backend = g_strdup(name && name->text ? name->text : "unknown");
    return MV_OK;
}

mv_status mv_source_run_open(const mv_work *work, mv_source_run *source, mv_error *error) {
    if (!work->source && !mv_folder_resuming(work->folder)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "a validation needs a run: start it with mv_job_validate");
    }
    source->runtime = work->runtime;
    g_autoptr(json_t) own = NULL;
    MV_TRY(work->source ? MV_OK : mv_folder_read_result(mv_folder_path(work->folder), &own, error));
    const char *path = work->source ? work->source : mv_text_at(own, "source.folder");
    char *moved = own ? mv_folder_find_input(mv_folder_path(work->folder), "", path, true) : NULL;
    source->folder = moved ? moved : g_strdup(path);
    g_autoptr(mv_folder) folder = mv_folder_new(work->runtime, "", source->folder, MV_RESUMING);
    MV_TRY(mv_folder_compare(folder, work->config, "task.", error));
    MV_TRY(mv_folder_read_result(source->folder, &source->result, error));
    return read_backend_name(source, error);
}

void mv_source_run_clear(mv_source_run *source) {
    g_free(source->folder);
    g_free(source->backend);
    json_decref(source->result);
}

mv_status mv_source_run_ranges(const mv_source_run *source, const mv_device_info *info,
                               mv_range *ranges, mv_error *error) {
    const json_t *stored = mv_json_at(source->result, "device.ranges");
    const size_t readouts = mv_size_at(source->result, "device.readouts");
    if (json_array_size(stored) != info->electrodes || readouts != info->readouts) {
        return mv_fail(
            error, MV_BAD_INPUT,
            "%s has %zu electrodes and %zu read-outs, but the other config has %zu and %zu",
            source->folder, json_array_size(stored), readouts, info->electrodes, info->readouts);
    }
    for (size_t i = 0; i < info->electrodes; i++) {
        ranges[i] = mv_range_in(stored, i);
        if (!(ranges[i].low <= ranges[i].high)) {
            return mv_fail(error, MV_BAD_INPUT, "%s: its result has no range for electrode %zu",
                           source->folder, i);
        }
    }
    return MV_OK;
}

mv_status mv_source_run_fit(const mv_source_run *source, const mv_device_info *info,
                            size_t electrode, double *volts, mv_error *error) {
    const mv_range range = info->ranges[electrode];
    if (!(*volts >= range.low - RANGE_SLACK && *volts <= range.high + RANGE_SLACK)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s needs %.6g V on electrode %zu, outside the other config's range of %.6g "
                       "to %.6g V",
                       source->folder, *volts, electrode, range.low, range.high);
    }
    *volts = CLAMP(*volts, range.low, range.high);
    return MV_OK;
}

static void note_rounding(mv_source_run *source, double moved) {
    if (moved > RANGE_SLACK && !source->rounded) {
        source->rounded = true;
        mv_note(source->runtime, "the controls of %s are rounded to device.resolution",
                source->folder);
    }
}

mv_status mv_source_run_fit_controls(mv_source_run *source, const mv_device *device,
                                     const mv_layout *layout, double *controls, mv_error *error) {
    const mv_device_info *info = mv_device_describe(device);
    for (size_t i = 0; i < layout->control_count; i++) {
        MV_TRY(mv_source_run_fit(source, info, layout->controls[i], &controls[i], error));
        const double given = controls[i];
        controls[i] =
            mv_nearest_step(given, mv_device_resolution(device), info->ranges[layout->controls[i]]);
        note_rounding(source, fabs(controls[i] - given));
    }
    return MV_OK;
}

mv_status mv_source_run_load_network(mv_source_run *source, mv_network *network, mv_error *error) {
    const mv_device_info *info = mv_device_describe(network->device);
    g_autofree char *path = g_build_filename(source->folder, MV_PARAMETERS_FILE, NULL);
    if (!mv_json_at(source->result, "best")) {
        return mv_fail(error, MV_BAD_INPUT, "%s has no trained network yet; let it finish",
                       source->folder);
    }
    MV_TRY(mv_source_run_ranges(source, info, network->ranges, error));
    for (size_t i = 0; i < info->electrodes; i++) {
        MV_TRY(mv_source_run_fit(source, info, i, &network->ranges[i].low, error));
        MV_TRY(mv_source_run_fit(source, info, i, &network->ranges[i].high, error));
    }
    MV_TRY(mv_network_load(network, path, error));
    const double moved = mv_network_confine(network, 0);
    note_rounding(source, mv_network_confine(network, network->resolution));
    return moved <= 2 * RANGE_SLACK
               ? MV_OK
               : mv_fail(error, MV_BAD_INPUT, "%s: a control lies %.3g V outside its range", path,
                         moved);
}

void mv_source_run_describe(const mv_source_run *source, const mv_work *work, json_t *result) {
    g_autofree char *absolute = mv_file_absolute(source->folder);
    json_object_update_new(
        result, json_pack("{s{so ss} ss sI}", "source", "folder", mv_json_text(absolute), "backend",
                          source->backend, "backend", mv_device_backend(work->device)->plugin->name,
                          "measurements", (json_int_t)mv_device_count(work->device).measurements));
}

/* The run's own model and backend are left out, since this machine may lack their plugins. */
mv_status mv_config_of_run_on(mv_runtime *runtime, const char *folder, const mv_config *on,
                              mv_config **config, mv_error *error) {
    g_autofree char *job = NULL;
    g_autoptr(json_t) result = NULL;
    MV_TRY(mv_folder_read_job(folder, &job, error));
    if (strcmp(job, "run") != 0 && strcmp(job, "sweep") != 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s was made by 'matevo %s'; only a run or a sweep has a solution", folder,
                       job);
    }
    MV_TRY(mv_folder_read_result(folder, &result, error));
    const json_t *chosen = mv_json_at(result, "device.inputs");
    g_autofree char *list = chosen ? json_dumps(chosen, JSON_ENCODE_ANY) : NULL;
    g_autofree char *inputs = list ? g_strconcat("device.inputs=", list, NULL) : NULL;
    const char *const overrides[] = {"model=null", "backend=null", inputs, NULL};
    MV_TRY(mv_config_of_folder(runtime, folder, overrides + (on ? 0 : 2), config, error));
    if (!on) {
        return MV_OK;
    }
    const mv_value *own_inputs = mv_config_get(*config, "device.inputs");
    static const char *const sections[] = {"model", "backend", "device"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        mv_config_set(*config, sections[i], mv_config_get(on, sections[i]));
    }
    mv_config_set(*config, "device.inputs", own_inputs);
    MV_TRY(mv_config_add_section(*config, "stop", error));
    mv_config_set(*config, "stop.measurements", mv_config_get(on, "stop.measurements"));
    if (mv_config_get(on, "stop.accuracy")) {
        mv_config_set(*config, "stop.accuracy", mv_config_get(on, "stop.accuracy"));
    }
    return MV_OK;
}

mv_status mv_job_validate(mv_runtime *runtime, const char *source, const mv_config *on,
                          const char *out, mv_error *error) {
    g_autoptr(mv_config) config = NULL;
    MV_TRY(mv_config_of_run_on(runtime, source, on, &config, error));
    return mv_job_start_on(runtime, "validate", source, config, out, error);
}

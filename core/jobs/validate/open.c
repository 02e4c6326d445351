/* Gathers what a run found, and makes sure that the other device can take its voltages. */
#include "common/formats/table.h"
#include "core/jobs/validate/validation.h"
#include "core/runtime/config/yaml.h"

/* Models hold their ranges in single precision, and people type them rounded. A voltage that is
 * this little outside a range is moved onto its edge. */
static const double range_slack = 1e-5;

static mv_status fail_damaged(const mv_validation *validation, const char *what, mv_error *error) {
    return mv_fail(error, MV_BAD_INPUT, "%s: its result has no %s that fit its config.yaml",
                   validation->source, what);
}

static bool read_numbers(const json_t *list, size_t count, double *numbers) {
    bool sound = json_array_size(list) == count;
    for (size_t i = 0; sound && i < count; i++) {
        sound = json_is_number(json_array_get(list, i));
        numbers[i] = json_number_value(json_array_get(list, i));
    }
    return sound;
}

static mv_status fit_volts(const mv_validation *validation, size_t electrode, double *volts,
                           mv_error *error) {
    const mv_range range = validation->experiment->info->ranges[electrode];
    if (!(*volts >= range.low - range_slack && *volts <= range.high + range_slack)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s needs %.6g V on electrode %zu, outside the other config's range of %.6g "
                       "to %.6g V",
                       validation->source, *volts, electrode, range.low, range.high);
    }
    *volts = CLAMP(*volts, range.low, range.high);
    return MV_OK;
}

static mv_status read_backend_name(mv_validation *validation, mv_error *error) {
    g_autofree char *path = g_build_filename(validation->source, "config.yaml", NULL);
    g_autoptr(mv_tree) tree = mv_tree_new();
    const mv_value *root;
    MV_TRY(mv_yaml_load(tree, path, NULL, &root, error));
    const mv_value *name = mv_tree_find(root, "backend.plugin");
    validation->source_backend = g_strdup(name && name->text ? name->text : "unknown");
    return MV_OK;
}

/* The run's own model and backend are left out, since this machine may lack their plugins. */
static mv_status merge_configs(mv_validation *validation, mv_runtime *runtime, const mv_config *on,
                               mv_error *error) {
    const char *const left_out[] = {"model=null", "backend=null", NULL};
    MV_TRY(
        mv_folder_read_config(runtime, validation->source, left_out, &validation->config, error));
    mv_config *config = validation->config;
    const mv_value *inputs = mv_config_get(config, "device.inputs");
    static const char *const sections[] = {"model", "backend", "device"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        mv_config_set(config, sections[i], mv_config_get(on, sections[i]));
    }
    mv_config_set(config, "device.inputs", inputs);
    return MV_OK;
}

/* Task inputs map onto their electrodes' ranges, and those of the run are the ones to keep. */
static mv_status keep_input_volts(mv_validation *validation, mv_runtime *runtime, mv_error *error) {
    const mv_experiment *experiment = validation->experiment;
    const mv_layout *layout = &experiment->layout;
    const json_t *stored = mv_json_at(validation->original, "device.ranges");
    const size_t readouts = mv_size_at(validation->original, "device.readouts");
    if (json_array_size(stored) != experiment->info->electrodes ||
        readouts != experiment->info->readouts) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s has %zu electrodes and %zu read-outs, but the other config has %zu and "
                       "%zu",
                       validation->source, json_array_size(stored), readouts,
                       experiment->info->electrodes, experiment->info->readouts);
    }
    mv_range ranges[MV_MAX_ELECTRODES];
    for (size_t i = 0; i < experiment->info->electrodes; i++) {
        if (json_unpack(json_array_get(stored, i), "[FF]", &ranges[i].low, &ranges[i].high) != 0) {
            return fail_damaged(validation, "ranges", error);
        }
    }
    for (size_t stage = 0; stage < experiment->stages; stage++) {
        g_autoptr(mv_task) task = NULL;
        MV_TRY(mv_task_new(runtime, mv_config_get(validation->config, "task"), stage, layout,
                           ranges, &task, error));
        double *volts = experiment->tasks[stage]->train.volts;
        for (size_t i = 0; i < task->train.count * layout->input_count; i++) {
            volts[i] = task->train.volts[i];
            MV_TRY(
                fit_volts(validation, layout->inputs[i % layout->input_count], &volts[i], error));
        }
    }
    return MV_OK;
}

static mv_finding *add_finding(mv_validation *validation, size_t stage) {
    const mv_experiment *experiment = validation->experiment;
    const size_t points = experiment->tasks[stage]->train.count;
    const mv_finding finding = {.stage = stage,
                                .controls = g_new(double, experiment->layout.control_count),
                                .targets = g_new(double, points),
                                .outputs = g_new(double, points * experiment->info->readouts),
                                .outputs_std = g_new(double, points * experiment->info->readouts)};
    g_array_append_val(validation->findings, finding);
    return &g_array_index(validation->findings, mv_finding, validation->findings->len - 1);
}

static void clear_finding(void *data) {
    mv_finding *finding = data;
    g_free(finding->controls);
    g_free(finding->targets);
    g_free(finding->labelling);
    g_free(finding->outputs);
    g_free(finding->outputs_std);
}

static mv_status fit_controls(const mv_validation *validation, double *controls, mv_error *error) {
    const mv_layout *layout = &validation->experiment->layout;
    for (size_t i = 0; i < layout->control_count; i++) {
        MV_TRY(fit_volts(validation, layout->controls[i], &controls[i], error));
    }
    return MV_OK;
}

static mv_status read_best(mv_validation *validation, mv_error *error) {
    const mv_experiment *experiment = validation->experiment;
    const json_t *best = json_object_get(validation->original, "best");
    const size_t stage = mv_size_at(validation->original, "stage");
    if (!json_is_object(best) || stage >= experiment->stages) {
        return MV_OK;
    }
    const mv_points *points = &experiment->tasks[stage]->train;
    mv_finding *finding = add_finding(validation, stage);
    if (!read_numbers(json_object_get(best, "controls"), experiment->layout.control_count,
                      finding->controls) ||
        !read_numbers(json_object_get(best, "outputs"), points->count * experiment->info->readouts,
                      finding->outputs) ||
        !read_numbers(json_object_get(validation->original, "targets"), points->count,
                      finding->targets)) {
        return fail_damaged(validation, "controls, outputs and targets", error);
    }
    return fit_controls(validation, finding->controls, error);
}

static mv_status read_labelling(void *context, const mv_table *row, mv_error *error) {
    enum { LABELLING, SOLVED, GAP, CONTROLS };
    mv_validation *validation = context;
    const mv_experiment *experiment = validation->experiment;
    const char *labelling = row->texts[LABELLING];
    size_t stage = 0;
    while (stage < experiment->stages &&
           experiment->tasks[stage]->train.count != strlen(labelling)) {
        stage++;
    }
    if (stage == experiment->stages ||
        row->columns != CONTROLS + experiment->layout.control_count) {
        return fail_damaged(validation, "labellings", error);
    }
    if (row->cells[SOLVED] != 1) {
        return MV_OK;
    }
    mv_finding *finding = add_finding(validation, stage);
    finding->labelling = g_strdup(labelling);
    finding->expected_gap = row->cells[GAP];
    for (size_t i = 0; labelling[i]; i++) {
        finding->targets[i] = labelling[i] == '1';
    }
    memcpy(finding->controls, row->cells + CONTROLS, (row->columns - CONTROLS) * sizeof(double));
    return fit_controls(validation, finding->controls, error);
}

static mv_status read_findings(mv_validation *validation, mv_error *error) {
    g_autofree char *atlas = g_build_filename(validation->source, "atlas.csv", NULL);
    MV_TRY(validation->experiment->task->labelling_gap > 0
               ? mv_table_scan_log(atlas, NULL, read_labelling, validation, error)
               : read_best(validation, error));
    return validation->findings->len > 0
               ? MV_OK
               : mv_fail(error, MV_BAD_INPUT, "%s has found nothing to validate",
                         validation->source);
}

mv_status mv_validation_open(mv_runtime *runtime, const mv_config *on, mv_validation *validation,
                             mv_error *error) {
    validation->findings = g_array_new(FALSE, FALSE, sizeof(mv_finding));
    g_array_set_clear_func(validation->findings, clear_finding);
    g_autofree char *job = NULL;
    MV_TRY(mv_folder_read_job(validation->source, &job, error));
    if (strcmp(job, "run") != 0 && strcmp(job, "sweep") != 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s was made by 'matevo %s'; only a run or a sweep can be validated",
                       validation->source, job);
    }
    MV_TRY(mv_folder_read_result(validation->source, &validation->original, error));
    MV_TRY(read_backend_name(validation, error));
    MV_TRY(merge_configs(validation, runtime, on, error));
    MV_TRY(mv_experiment_open(runtime, validation->config, MV_DEVICE_AS_CONFIGURED,
                              &validation->experiment, error));
    mv_device_record(validation->experiment->device, validation->config);
    g_autoptr(mv_folder) source = mv_folder_new(runtime, job, validation->source, true);
    MV_TRY(mv_folder_compare(source, validation->config, "task.", error));
    validation->times = mv_device_is_noisy(validation->experiment->device)
                            ? mv_get_size(mv_config_get(on, "device"), "remeasure")
                            : 1;
    MV_TRY(keep_input_volts(validation, runtime, error));
    return read_findings(validation, error);
}

void mv_validation_clear(mv_validation *validation) {
    g_clear_pointer(&validation->findings, g_array_unref);
    mv_experiment_free(validation->experiment);
    mv_config_free(validation->config);
    json_decref(validation->original);
    g_free(validation->source_backend);
}

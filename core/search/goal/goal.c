#include "core/search/goal/shared.h"

#include "common/numeric/resolution.h"
#include "core/runtime/folder/folder.h"
#include "core/runtime/plugin/runtime.h"

#define ADDRESS(name) &mv_##name##_goal,
static const mv_goal *const goals[] = {MV_GOALS(ADDRESS)};

static const mv_goal *choose(const mv_experiment *experiment, const mv_plugin *optimizer) {
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(goals) && !goals[i]->applies(experiment, optimizer)) {
        i++;
    }
    return goals[i];
}

static mv_status check_requirements(const mv_experiment *experiment, mv_error *error) {
    static const char *const keys[] = {"stop.gap", "stop.accuracy", "robust"};
    for (size_t i = 0; !experiment->task->two_classes && i < G_N_ELEMENTS(keys); i++) {
        const mv_value *given = mv_config_get(experiment->config, keys[i]);
        if (given) {
            return mv_fail_at(error, given,
                              "%s needs two classes, but the targets hold other values", keys[i]);
        }
    }
    const mv_value *volts = mv_config_get(experiment->config, "robust.volts");
    return volts && mv_device_is_hardware(experiment->device) &&
                   volts->real < mv_device_resolution(experiment->device)
               ? mv_fail_at(error, volts,
                            "robust.volts is below device.resolution, so the sources cannot apply "
                            "such errors to try them")
               : MV_OK;
}

static void warn_of_one_genome(const mv_experiment *experiment) {
    const mv_layout *layout = &experiment->task->layout;
    const double step = mv_device_resolution(experiment->device);
    for (size_t i = 0; i < layout->control_count; i++) {
        const mv_range range = experiment->info->ranges[layout->controls[i]];
        if (mv_nearest_step(range.low, step, range) != mv_nearest_step(range.high, step, range)) {
            return;
        }
    }
    mv_warn(experiment->runtime,
            "there is nothing to search: device.ranges%s one voltage for each control",
            step > 0 ? " and device.resolution, which is in volts, leave" : " leaves");
}

static bool has_inputs(const mv_layout *layout, const json_t *inputs) {
    bool same = json_array_size(inputs) == layout->input_count;
    for (size_t i = 0; same && i < layout->input_count; i++) {
        same = mv_size_in(inputs, i) == layout->inputs[i];
    }
    return same;
}

static mv_status read_start(const mv_value *given, mv_rules *rules, mv_error *error) {
    const mv_experiment *experiment = rules->experiment;
    g_autoptr(json_t) result = NULL;
    if (mv_folder_read_result(given->text, &result, error) != MV_OK) {
        return mv_fail_at(error, given, "start must name the folder of a run, or be null: %s",
                          error->message);
    }
    const json_t *controls = mv_json_at(result, "best.controls"),
                 *inputs = mv_json_at(result, "device.inputs");
    if (!controls || !inputs) {
        return mv_fail_at(error, given, "start: %s holds no single solution to begin from",
                          given->text);
    }
    for (size_t i = 0; i < experiment->stages; i++) {
        const mv_layout *layout = &experiment->tasks[i]->layout;
        rules->start_layout = has_inputs(layout, inputs) ? layout : rules->start_layout;
    }
    bool fits =
        rules->start_layout && json_array_size(controls) == rules->start_layout->control_count;
    for (size_t i = 0; fits && i < json_array_size(controls); i++) {
        rules->start[i] = mv_real_in(controls, i);
        fits = isfinite(rules->start[i]);
    }
    g_autofree char *list = json_dumps(inputs, JSON_ENCODE_ANY);
    return fits ? MV_OK
                : mv_fail_at(error, given,
                             "start: the solution in %s is for the inputs %.100s and %zu controls; "
                             "device.inputs and the electrodes must be the same here",
                             given->text, list, json_array_size(controls));
}

mv_status mv_rules_read(mv_experiment *experiment, const mv_instance *hasher, mv_rules *rules,
                        mv_error *error) {
    const mv_value *root = mv_config_root(experiment->config), *stop = mv_get(root, "stop");
    const mv_value *bound = mv_config_get(experiment->config, "loop.max_iterations"),
                   *start = mv_get(root, "start");
    const mv_plugin *optimizer;
    MV_TRY(check_requirements(experiment, error));
    warn_of_one_genome(experiment);
    MV_TRY(mv_plugin_load(experiment->runtime, MV_OPTIMIZER,
                          mv_get_text(mv_get(root, "optimizer"), "plugin"), &optimizer, error));
    *rules = (mv_rules){.experiment = experiment,
                        .hasher = hasher,
                        .goal = choose(experiment, optimizer),
                        .required = mv_requirements_read(experiment->config, experiment->direction),
                        .max_iterations = bound ? (uint64_t)bound->integer : MV_NO_BOUND,
                        .budget = mv_get(stop, "evaluations") ? mv_get_size(stop, "evaluations")
                                                              : UINT64_MAX,
                        .attempts = mv_get_size(mv_get(root, "task"), "attempts"),
                        .accuracy = mv_get_real(mv_get(root, "task"), "accuracy")};
    if (rules->goal->adopt) {
        rules->goal->adopt(rules);
    }
    return start ? read_start(start, rules, error) : MV_OK;
}

void mv_append_control_names(const mv_rules *rules, GString *row) {
    for (size_t i = 0; i < rules->experiment->task->layout.control_count; i++) {
        g_string_append_printf(row, ",control_%zu", i);
    }
}

mv_status mv_fail_findings(const char *folder, const char *what, mv_error *error) {
    return mv_fail(error, MV_BAD_INPUT, "%s: its result has no %s that fit its config.yaml", folder,
                   what);
}

static void clear_finding(void *data) {
    mv_finding *finding = data;
    g_free(finding->name);
    g_free(finding->targets);
    mv_solution_clear(&finding->solution);
}

mv_status mv_findings_read(const mv_experiment *experiment, const char *folder,
                           const json_t *result, GArray **findings, mv_error *error) {
    *findings = g_array_new(FALSE, FALSE, sizeof(mv_finding));
    g_array_set_clear_func(*findings, clear_finding);
    return choose(experiment, NULL)->read_findings(experiment, folder, result, *findings, error);
}

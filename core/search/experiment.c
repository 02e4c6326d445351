#include "core/search/experiment.h"

#include "core/runtime/plugin/runtime.h"
#include "core/search/defaults.h"

/* A read-out's column, and the two that fitting a threshold takes. */
enum { SCRATCH_COLUMNS = 3 };

/* What a point takes at a search's peak, as measured: for a batch of outputs and the result's
 * files, and for the solutions of each repeat and stage. */
enum { BYTES_A_POINT = 500, BYTES_A_POINT_AND_SEARCH = 200 };

static mv_status check_memory(const mv_experiment *experiment, const mv_value *section,
                              size_t stages, size_t points, mv_error *error) {
    const size_t searches = mv_get_size(mv_config_root(experiment->config), "repeats") * stages;
    return mv_task_check_memory(
        section, points,
        experiment->info->readouts * (BYTES_A_POINT + searches * BYTES_A_POINT_AND_SEARCH), error);
}

/* Adds one of so many stages, for an entry of the task's list. */
static mv_status add_task(mv_experiment *experiment, size_t stages, size_t entry,
                          const mv_layout *layout, mv_error *error) {
    const mv_instance *criterion = experiment->criterion;
    const mv_wanted_targets wanted = !criterion ? MV_TARGETS_AS_FOUND
                                     : mv_criterion_of(criterion)->targets == MV_TWO_CLASSES
                                         ? MV_TARGETS_CLASSES
                                         : MV_TARGETS_VALUES;
    const mv_value *section = mv_config_get(experiment->config, "task"),
                   *samples = mv_get(section, "samples");
    MV_TRY(samples ? check_memory(experiment, section, stages, (size_t)samples->integer, error)
                   : MV_OK);
    mv_task *task;
    MV_TRY(mv_task_new(experiment->runtime, section, entry, wanted, layout,
                       experiment->info->ranges, &task, error));
    experiment->tasks[experiment->stages++] = task;
    MV_TRY(samples ? MV_OK : check_memory(experiment, section, stages, mv_task_rows(task), error));
    return mv_buffer_reserve(&experiment->scratch,
                             MAX(task->train.count, MAX(task->validation.count, task->test.count)),
                             SCRATCH_COLUMNS * sizeof(double), error);
}

static mv_status open_listed_tasks(mv_experiment *experiment, const mv_value *section,
                                   mv_error *error) {
    mv_layout layout;
    MV_TRY(mv_device_layout(experiment->device, &layout, error));
    for (size_t entry = 0; entry < mv_task_stages(section); entry++) {
        MV_TRY(add_task(experiment, mv_task_stages(section), entry, &layout, error));
    }
    return MV_OK;
}

/* The one task on each choice of input electrodes. */
static mv_status open_rival_tasks(mv_experiment *experiment, const mv_value *section,
                                  mv_error *error) {
    const bool table = strcmp(mv_get_text(section, "kind"), "table") == 0;
    g_autoptr(mv_task) unplaced = NULL;
    MV_TRY(table ? mv_task_new_for_network(experiment->runtime, section, MV_TARGETS_AS_FOUND,
                                           &unplaced, error)
                 : MV_OK);
    const mv_layout *layouts;
    size_t count;
    MV_TRY(mv_device_layouts(experiment->device, table ? unplaced->input_count : 2, MV_MAX_STAGES,
                             &layouts, &count, error));
    for (size_t i = 0; i < count; i++) {
        MV_TRY(add_task(experiment, count, 0, &layouts[i], error));
    }
    if (mv_task_stages(section) > 1 || experiment->tasks[0]->labelling_gap > 0) {
        return mv_fail_at(error, mv_config_get(experiment->config, "device.inputs"),
                          "device.inputs can be 'best' for one set of targets, but this task has "
                          "several; use one gate, a table, or a ring with one gap");
    }
    return MV_OK;
}

mv_range *mv_experiment_ranges(const mv_experiment *experiment, const mv_layout *layout) {
    mv_range *ranges = g_new(mv_range, layout->control_count);
    for (size_t i = 0; i < layout->control_count; i++) {
        ranges[i] = experiment->info->ranges[layout->controls[i]];
    }
    return ranges;
}

static mv_status open_criterion(mv_experiment *experiment, mv_error *error) {
    const mv_value *choice = mv_config_get(experiment->config, "criterion");
    const mv_setup setup = {.size = sizeof setup, .seed = experiment->seed};
    MV_TRY(mv_instance_create(experiment->runtime, MV_CRITERION, choice, &setup,
                              &experiment->criterion, error));
    experiment->direction = mv_criterion_of(experiment->criterion)->direction;
    return MV_OK;
}

mv_status mv_experiment_open(mv_runtime *runtime, const mv_config *config, mv_device_use use,
                             mv_experiment **experiment, mv_error *error) {
    const mv_value *root = mv_config_root(config), *section = mv_get(root, "task");
    if (!section) {
        return mv_fail_at(error, &(mv_value){.place.file = root->place.file},
                          "task is missing; add one, such as 'task: {kind: boolean, gate: xor}'");
    }
    g_autoptr(mv_experiment) made = g_new0(mv_experiment, 1);
    made->runtime = runtime;
    made->given = config;
    made->config = mv_config_copy(config);
    made->seed = (uint64_t)mv_get_int(root, "seed");
    MV_TRY(mv_device_open_for(runtime, config, use, &made->device, error));
    made->info = mv_device_describe(made->device);
    MV_TRY(mv_is_left_out(config, "criterion") ? MV_OK : open_criterion(made, error));
    MV_TRY(mv_device_chooses_inputs(made->device) ? open_rival_tasks(made, section, error)
                                                  : open_listed_tasks(made, section, error));
    made->task = made->tasks[0];
    made->layout = made->task->layout;
    made->control_ranges = mv_experiment_ranges(made, &made->layout);
    MV_TRY(mv_default_criterion(made, made->config, error));
    MV_TRY(made->criterion ? MV_OK : open_criterion(made, error));
    MV_TRY(mv_default_search(made, made->config, error));
    *experiment = g_steal_pointer(&made);
    return MV_OK;
}

void mv_experiment_free(mv_experiment *experiment) {
    if (!experiment) {
        return;
    }
    mv_instance_close(experiment->criterion);
    for (size_t stage = 0; stage < experiment->stages; stage++) {
        mv_task_free(experiment->tasks[stage]);
    }
    mv_device_free(experiment->device);
    g_free(experiment->control_ranges);
    mv_buffer_clear(&experiment->column);
    mv_buffer_clear(&experiment->repeated);
    mv_buffer_clear(&experiment->scores);
    mv_buffer_clear(&experiment->scratch);
    mv_config_free(experiment->config);
    g_free(experiment);
}

#include "core/search/experiment.h"

#include "core/runtime/plugin/runtime.h"

/* A read-out's column, and the two that fitting a threshold takes. */
enum { SCRATCH_COLUMNS = 3 };

/* What a point takes at a search's peak, as measured: for a batch of outputs and the result's
 * files, and for the solutions of each repeat and stage. */
enum { BYTES_A_POINT = 500, BYTES_A_POINT_AND_SEARCH = 200 };

static mv_status check_memory(const mv_experiment *experiment, const mv_value *section,
                              size_t points, mv_error *error) {
    const size_t searches =
        mv_get_size(mv_config_root(experiment->config), "repeats") * mv_task_stages(section);
    return mv_task_check_memory(
        section, points,
        experiment->info->readouts * (BYTES_A_POINT + searches * BYTES_A_POINT_AND_SEARCH), error);
}

static mv_status open_tasks(mv_experiment *experiment, const mv_value *section, mv_error *error) {
    const mv_wanted_targets wanted =
        mv_criterion_of(experiment->criterion)->targets == MV_TWO_CLASSES ? MV_TARGETS_CLASSES
                                                                          : MV_TARGETS_VALUES;
    const mv_value *samples = mv_get(section, "samples");
    MV_TRY(samples ? check_memory(experiment, section, (size_t)samples->integer, error) : MV_OK);
    size_t most_points = 0;
    for (size_t stage = 0; stage < mv_task_stages(section); stage++) {
        mv_task *task;
        MV_TRY(mv_task_new(experiment->runtime, section, stage, wanted, &experiment->layout,
                           experiment->info->ranges, &task, error));
        experiment->tasks[experiment->stages++] = task;
        most_points =
            MAX(most_points, MAX(task->train.count, MAX(task->validation.count, task->test.count)));
    }
    experiment->task = experiment->tasks[0];
    MV_TRY(samples ? MV_OK
                   : check_memory(experiment, section, mv_task_rows(experiment->task), error));
    return mv_buffer_reserve(&experiment->scratch, most_points, SCRATCH_COLUMNS * sizeof(double),
                             error);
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
    made->config = config;
    made->seed = (uint64_t)mv_get_int(root, "seed");
    MV_TRY(mv_device_open_for(runtime, config, use, &made->device, error));
    made->info = mv_device_describe(made->device);
    MV_TRY(mv_device_layout(made->device, &made->layout, error));
    made->control_ranges = g_new(mv_range, made->layout.control_count);
    for (size_t i = 0; i < made->layout.control_count; i++) {
        made->control_ranges[i] = made->info->ranges[made->layout.controls[i]];
    }
    MV_TRY(open_criterion(made, error));
    MV_TRY(open_tasks(made, section, error));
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
    g_free(experiment);
}

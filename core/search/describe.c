#include "core/search/describe.h"

static json_t *describe_device(const mv_experiment *experiment, const mv_layout *layout) {
    const mv_device_info *info = experiment->info;
    return json_pack("{sb sb so so so sI}", "hardware", mv_device_is_hardware(experiment->device),
                     "noisy", mv_device_is_noisy(experiment->device), "inputs",
                     mv_json_sizes(layout->inputs, layout->input_count), "controls",
                     mv_json_sizes(layout->controls, layout->control_count), "ranges",
                     mv_json_ranges(info->ranges, info->electrodes), "readouts",
                     (json_int_t)info->readouts);
}

void mv_describe_experiment(const mv_experiment *experiment, const mv_task *task, json_t *result) {
    json_object_set_new(result, "criterion",
                        json_pack("{ss ss}", "name", experiment->criterion->plugin->name,
                                  "direction", experiment->direction > 0 ? "higher" : "lower"));
    json_object_set_new(result, "device", describe_device(experiment, &task->layout));
    json_object_set_new(result, "task", mv_task_describe(task));
    char *const *words = task->words;
    if (words) {
        json_object_set_new(result, "classes",
                            json_pack("[oo]", mv_json_text(words[0]), mv_json_text(words[1])));
    }
}

/* A network's solution in a result. */
#include "core/search/network/experiment.h"

#include "common/system/file.h"

enum { MOST_CLASSES_CONFUSED = 100 };

json_t *mv_network_solution_describe(const mv_network_experiment *experiment,
                                     const mv_solution *solution) {
    json_t *object = mv_solution_describe(solution, experiment->task);
    json_object_del(object, "controls");
    json_object_del(object, "outputs");
    if (solution->verdict.readings == 0) {
        json_object_del(object, "verdict");
    }
    return object;
}

/* The share that says most about new rows. */
static mv_share telling_share(const mv_task *task) {
    return task->test.count > 0 ? MV_TESTING : mv_task_judged_share(task);
}

static json_t *describe_each_rmse(const mv_task *task, const double *readings) {
    const mv_points *points = &task->shares[telling_share(task)];
    json_t *list = json_array();
    for (size_t k = 0, width = task->target_count; k < width; k++) {
        double squares = 0;
        for (size_t i = 0; i < points->count; i++) {
            squares +=
                pow(readings[points->rows[i] * width + k] - points->targets[i * width + k], 2);
        }
        json_array_append_new(list, mv_json_real(sqrt(squares / (double)points->count)));
    }
    return list;
}

/* Rows are targets and columns predictions. */
static json_t *describe_confusion(const mv_task *task, const mv_decoder *decoder,
                                  const double *readings) {
    const mv_share share = telling_share(task);
    const mv_points *points = &task->shares[share];
    g_autofree size_t *counts = g_new0(size_t, task->classes * task->classes);
    for (size_t i = 0; i < points->count; i++) {
        counts[(size_t)points->targets[i] * task->classes +
               mv_decoder_class(decoder, readings + points->rows[i] * decoder->width)]++;
    }
    json_t *rows = json_array();
    for (size_t class = 0; class < task->classes; class ++) {
        json_array_append_new(rows, mv_json_sizes(counts + class * task->classes, task->classes));
    }
    return json_pack("{ss so}", "share", mv_share_names[share], "counts", rows);
}

static void describe_setting(const mv_network_experiment *experiment, json_t *result) {
    const mv_device_info *info = mv_device_describe(experiment->device);
    const mv_task *task = experiment->task;
    json_object_update_new(
        result, json_pack("{sI s{ss ss} s{sb sb so sI} so so}", "measurements",
                          (json_int_t)mv_device_count(experiment->device).measurements, "criterion",
                          "name", experiment->criterion->plugin->name, "direction",
                          experiment->direction > 0 ? "higher" : "lower", "device", "hardware",
                          mv_device_is_hardware(experiment->device), "noisy",
                          mv_device_is_noisy(experiment->device), "ranges",
                          mv_json_ranges(info->ranges, info->electrodes), "readouts",
                          (json_int_t)info->readouts, "task", mv_task_describe(task), "network",
                          mv_network_describe(experiment->network)));
    json_t *classes = task->classes ? json_array() : NULL;
    for (size_t i = 0; i < task->classes; i++) {
        json_array_append_new(classes,
                              task->words ? mv_json_text(task->words[i]) : json_sprintf("%zu", i));
    }
    json_object_set_new(result, "classes", classes ? classes : json_null());
}

mv_status mv_network_publish(mv_network_experiment *experiment, const mv_solution *solution,
                             const char *folder, json_t *result, mv_error *error) {
    const mv_task *task = experiment->task;
    g_autofree char *path = g_build_filename(folder, "predictions.csv", NULL);
    describe_setting(experiment, result);
    if (solution->readings->len == 0) {
        remove(path);
        return MV_OK;
    }
    g_auto(mv_network_reader) reader;
    mv_network_reader_of(&reader, experiment, solution->quality.threshold, "", 0);
    const double *readings = (const double *)solution->readings->data;
    if (task->classes > 0 && task->classes <= MOST_CLASSES_CONFUSED) {
        json_object_set_new(result, "confusion",
                            describe_confusion(task, &reader.base.decoder, readings));
    }
    if (task->target_count > 1) {
        json_object_set_new(result, "target_rmse", describe_each_rmse(task, readings));
    }
    g_autoptr(GString) text = mv_predictions_text(task, &reader.base.decoder, readings);
    return mv_file_write(path, text->str, text->len, false, error);
}

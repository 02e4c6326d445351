/* What a run folder records of its task: enough to read new rows without the task's own. */
#include "core/search/task/kinds.h"

static const char *const scaling_names[] = {
    [MV_SPAN_GIVEN] = "given", [MV_SPAN_FOUND] = "found", [MV_AS_VOLTS] = "volts"};

static json_t *describe_texts(char *const *texts, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, mv_json_text(texts[i]));
    }
    return list;
}

json_t *mv_task_describe(const mv_task *task) {
    if (task->height > 0) {
        return json_pack("{s[II] sI so}", "image", (json_int_t)task->height,
                         (json_int_t)task->width, "classes", (json_int_t)task->classes, "words",
                         describe_texts(task->words, task->classes));
    }
    const size_t width = task->input_count;
    json_t *scalings = json_array();
    for (size_t i = 0; i < width; i++) {
        json_array_append_new(
            scalings,
            json_string(scaling_names[task->scalings ? task->scalings[i] : MV_SPAN_FOUND]));
    }
    return json_pack("{so so so so so sI so* sI sb}", "inputs", describe_texts(task->names, width),
                     "units", describe_texts(task->units, width), "spans",
                     mv_json_ranges(task->spans, width), "scalings", scalings, "targets",
                     describe_texts(task->names + width, task->target_count), "classes",
                     (json_int_t)task->classes, "words",
                     task->words ? describe_texts(task->words, task->classes) : NULL, "block",
                     (json_int_t)task->block, "targets_last", task->targets_last);
}

static void restore_texts(const json_t *list, char **texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *text = json_string_value(json_array_get(list, i));
        mv_set_text(&texts[i], text ? text : "");
    }
}

static mv_status restore_images(const json_t *description, mv_task **task, mv_error *error) {
    const json_t *image = mv_json_at(description, "image"),
                 *words = mv_json_at(description, "words");
    const size_t height = mv_size_in(image, 0), width = mv_size_in(image, 1);
    if (MIN(height, width) == 0 || MAX(height, width) > G_MAXINT16) {
        return mv_fail(error, MV_BAD_INPUT, "the run's result does not describe its task");
    }
    mv_task *made = *task = g_new(mv_task, 1);
    *made = (mv_task){.height = height,
                      .width = width,
                      .classes = json_array_size(words),
                      .words = g_new0(char *, json_array_size(words) + 1),
                      .scalings = g_new0(mv_scaling, height * width)};
    mv_task_shape_images(made);
    restore_texts(words, made->words, made->classes);
    return MV_OK;
}

mv_status mv_task_from_description(const json_t *description, const mv_layout *layout,
                                   const mv_range *ranges, mv_task **task, mv_error *error) {
    if (mv_json_at(description, "image")) {
        return restore_images(description, task, error);
    }
    const json_t *inputs = mv_json_at(description, "inputs");
    const json_t *targets = mv_json_at(description, "targets");
    const json_t *words = mv_json_at(description, "words");
    const size_t width = json_array_size(inputs), classes = mv_size_at(description, "classes");
    bool whole = width > 0 && json_array_size(targets) > 0 &&
                 (!layout || layout->input_count == width) &&
                 (!words || json_array_size(words) == classes);
    g_autoptr(mv_task) made = g_new0(mv_task, 1);
    mv_task_shape(made, width, json_array_size(targets));
    restore_texts(inputs, made->names, width);
    restore_texts(targets, made->names + width, made->target_count);
    restore_texts(mv_json_at(description, "units"), made->units, width);
    made->scalings = g_new(mv_scaling, width);
    for (size_t i = 0; i < width; i++) {
        const char *name =
            json_string_value(json_array_get(mv_json_at(description, "scalings"), i));
        made->scalings[i] = g_strcmp0(name, scaling_names[MV_AS_VOLTS]) == 0     ? MV_AS_VOLTS
                            : g_strcmp0(name, scaling_names[MV_SPAN_FOUND]) == 0 ? MV_SPAN_FOUND
                                                                                 : MV_SPAN_GIVEN;
        made->spans[i] = mv_range_in(mv_json_at(description, "spans"), i);
        whole = whole && made->spans[i].low < made->spans[i].high;
    }
    if (!whole) {
        return mv_fail(error, MV_BAD_INPUT, "the run's result does not describe its task");
    }
    made->targets_last = json_is_true(mv_json_at(description, "targets_last"));
    made->classes = classes;
    made->two_classes = classes == 2;
    if (words) {
        made->words = g_new0(char *, classes + 1);
        restore_texts(words, made->words, classes);
    }
    if (layout) {
        made->layout = *layout;
        mv_task_place(made, ranges);
    }
    *task = g_steal_pointer(&made);
    return MV_OK;
}

#include "core/search/task/kinds.h"

#include "common/system/memory.h"
#include "common/system/text.h"

mv_status mv_points_allocate(mv_points *points, size_t count, size_t input_count,
                             size_t target_count, mv_error *error) {
    *points = (mv_points){.count = count,
                          .inputs = g_try_new(double, count *input_count),
                          .targets = g_try_new(double, count *target_count),
                          .rows = g_try_new(size_t, count)};
    if (count > 0 && ((input_count > 0 && !points->inputs) ||
                      (target_count > 0 && !points->targets) || !points->rows)) {
        g_autofree char *size =
            mv_format_bytes(count * (input_count + target_count + 1) * sizeof(double));
        return mv_fail(error, MV_BAD_INPUT,
                       "the task's %zu points take %s, more memory than is free", count, size);
    }
    for (size_t i = 0; i < count; i++) {
        points->rows[i] = i;
    }
    return MV_OK;
}

mv_status mv_task_check_memory(const mv_value *section, size_t points, size_t bytes_each,
                               mv_error *error) {
    const uint64_t machine = mv_memory_of_machine(), process = mv_memory_of_process();
    if (points * bytes_each <= MIN(machine, process)) {
        return MV_OK;
    }
    g_autofree char *size = mv_format_bytes(points * bytes_each);
    g_autofree char *room = mv_format_bytes(MIN(machine, process));
    return mv_fail_at(
        error, section,
        "the work on %zu points needs about %s of memory, and there is room for %s; take "
        "fewer points or repeats",
        points, size, room);
}

void mv_points_clear(mv_points *points) {
    g_free(points->inputs);
    g_free(points->volts);
    g_free(points->targets);
    g_free(points->rows);
    *points = (mv_points){0};
}

void mv_task_free(mv_task *task) {
    if (task) {
        mv_points_clear(&task->train);
        mv_points_clear(&task->validation);
        mv_points_clear(&task->test);
        g_strfreev(task->names);
        g_strfreev(task->units);
        g_free(task->spans);
        g_free(task->reaches);
        g_free(task->scalings);
        g_strfreev(task->words);
        g_free(task->pixels);
        g_free(task);
    }
}

mv_status mv_task_expect_inputs(const mv_task_source *source, const mv_value *blamed, size_t count,
                                mv_error *error) {
    if (!source->layout || count == source->layout->input_count) {
        return MV_OK;
    }
    return mv_fail_at(error, blamed, "the task has %zu input%s, but device.inputs names %zu%s",
                      count, count == 1 ? "" : "s", source->layout->input_count,
                      count > source->layout->input_count
                          ? "; name more electrodes there, or use the `network` key, which takes "
                            "any number"
                          : "");
}

void mv_task_append_class(const mv_task *task, size_t class, GString *row) {
    if (task->words) {
        mv_append_text_cell(row, task->words[class]);
    } else {
        g_string_append_printf(row, "%zu", class);
    }
}

static const mv_value *stage_list(const mv_value *section) {
    const mv_value *list = mv_get(section, "points");
    list = list ? list : mv_get(section, "gap");
    return list && list->type == MV_LIST ? list : NULL;
}

size_t mv_task_stages(const mv_value *section) {
    const mv_value *list = stage_list(section);
    return list ? MAX(list->count, 1) : 1;
}

static mv_status check_stages(const mv_value *list, mv_error *error) {
    if (list && (list->count == 0 || list->count > MV_MAX_STAGES)) {
        return mv_fail_at(error, list, "task.%s must list 1 to %d values", list->key,
                          MV_MAX_STAGES);
    }
    for (size_t i = 0; list && i < list->count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (list->items[earlier]->real == list->items[i]->real) {
                return mv_fail_at(error, list->items[i], "task.%s lists %s twice", list->key,
                                  list->items[i]->text);
            }
        }
    }
    return MV_OK;
}

static mv_task_maker *maker_of(const char *kind) {
    return strcmp(kind, "boolean") == 0  ? mv_make_boolean
           : strcmp(kind, "table") == 0  ? mv_make_table
           : strcmp(kind, "ring") == 0   ? mv_make_ring
           : strcmp(kind, "images") == 0 ? mv_make_images
                                         : mv_make_capacity;
}

void mv_task_shape(mv_task *task, size_t input_count, size_t target_count) {
    task->input_count = input_count;
    task->target_count = target_count;
    task->names = g_new0(char *, input_count + target_count + 1);
    task->units = g_new0(char *, input_count + 1);
    task->spans = g_new(mv_range, input_count);
    task->reaches = g_new0(mv_range, input_count);
    for (size_t i = 0; i < input_count; i++) {
        task->names[i] = g_strdup_printf("x%zu", i);
        task->units[i] = g_strdup("");
        task->spans[i] = (mv_range){-1, 1};
    }
    for (size_t i = 0; i < target_count; i++) {
        task->names[input_count + i] =
            target_count > 1 ? g_strdup_printf("target_%zu", i) : g_strdup("target");
    }
}

static mv_status make(const mv_task_source *source, mv_task **task, mv_error *error) {
    MV_TRY(check_stages(stage_list(source->section), error));
    g_autoptr(mv_task) made = g_new0(mv_task, 1);
    made->block = 1;
    MV_TRY(maker_of(mv_get_text(source->section, "kind"))(source, made, error));
    made->two_classes = made->classes == 2;
    if (made->pixels) { /* its files give its shares and its scale */
        *task = g_steal_pointer(&made);
        return MV_OK;
    }
    MV_TRY(mv_task_split(source, made, error));
    if (made->scalings) {
        mv_task_find_spans(made);
    }
    if (source->layout) {
        made->layout = *source->layout;
        for (size_t i = 0; i < made->input_count; i++) {
            made->reaches[i] = source->ranges[made->layout.inputs[i]];
        }
    }
    for (size_t share = 0; share < MV_SHARES; share++) {
        MV_TRY(mv_points_scale(made, &made->shares[share], error));
    }
    *task = g_steal_pointer(&made);
    return MV_OK;
}

mv_status mv_task_new(mv_runtime *runtime, const mv_value *section, size_t stage,
                      mv_wanted_targets wanted, const mv_layout *layout, const mv_range *ranges,
                      mv_task **task, mv_error *error) {
    return make(&(mv_task_source){runtime, section, stage, wanted, layout, ranges}, task, error);
}

mv_status mv_task_new_for_network(mv_runtime *runtime, const mv_value *section,
                                  mv_wanted_targets wanted, mv_task **task, mv_error *error) {
    return make(&(mv_task_source){.runtime = runtime, .section = section, .wanted = wanted}, task,
                error);
}

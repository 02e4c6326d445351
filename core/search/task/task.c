#include "core/search/task/kinds.h"

#include "common/system/text.h"

#include <float.h>

/* Lets a value pass that is outside its range only because it was printed short. */
static const double INPUT_SLACK = 1e-6;

void mv_points_allocate(mv_points *points, size_t count, size_t input_count, bool targets) {
    *points = (mv_points){.count = count,
                          .inputs = g_new(double, count *input_count),
                          .targets = targets ? g_new(double, count) : NULL,
                          .rows = g_new(size_t, count)};
    for (size_t i = 0; i < count; i++) {
        points->rows[i] = i;
    }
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
        g_free(task->spans);
        g_strfreev(task->words);
        g_free(task);
    }
}

mv_status mv_task_expect_inputs(const mv_task *task, const mv_value *blamed, size_t count,
                                mv_error *error) {
    if (count == task->input_count) {
        return MV_OK;
    }
    return mv_fail_at(error, blamed, "the task has %zu input%s, but device.inputs names %zu", count,
                      count == 1 ? "" : "s", task->input_count);
}

static mv_range span_of(const mv_value *spans, size_t input) {
    const mv_value *span = spans->items[input % spans->count];
    return (mv_range){span->items[0]->real, span->items[1]->real};
}

/* Maps [-1, 1] onto a range. */
static double stretch(double input, mv_range range) {
    const double share = (input + 1) / 2;
    return CLAMP((1 - share) * range.low + share * range.high, range.low, range.high);
}

mv_status mv_task_scale_row(const mv_value *section, mv_place place, const double *row,
                            size_t count, double *inputs, mv_error *error) {
    const mv_value *spans = mv_get(section, "input_range");
    if (spans->count != 1 && spans->count != count) {
        return mv_fail_at(error, spans, "task.input_range has %zu ranges for %zu inputs",
                          spans->count, count);
    }
    for (size_t i = 0; i < count; i++) {
        const mv_range span = span_of(spans, i);
        const double scaled =
            (row[i] - (span.low / 2 + span.high / 2)) / (span.high / 2 - span.low / 2);
        if (!(fabs(scaled) <= 1 + INPUT_SLACK)) {
            return mv_fail(error, MV_BAD_INPUT,
                           "%s:%u: input %zu is %g, outside [%g, %g]; set task.input_range to the "
                           "span of your inputs",
                           place.file, place.line, i, row[i], span.low, span.high);
        }
        inputs[i] = CLAMP(scaled, -1, 1);
    }
    return MV_OK;
}

double mv_task_unscale(const mv_task *task, size_t input, double scaled) {
    const mv_range span = task->spans[input];
    if (span.low == -1 && span.high == 1) {
        return scaled;
    }
    const double value = stretch(scaled, span);
    /* The way there and back can leave a rounding error in place of a zero. */
    return fabs(value) < 4 * DBL_EPSILON * MAX(-span.low, span.high) ? 0 : value;
}

void mv_task_append_class(const mv_task *task, size_t class, GString *row) {
    if (task->words) {
        mv_append_text_cell(row, task->words[class]);
    } else {
        g_string_append_printf(row, "%zu", class);
    }
}

void mv_task_place(mv_task *task, const mv_range *ranges) {
    const size_t width = task->layout.input_count;
    for (mv_points *points = task->shares; points < task->shares + MV_SHARES; points++) {
        points->layout = &task->layout;
        points->volts = g_renew(double, points->volts, points->count *width);
        for (size_t i = 0; i < points->count * width; i++) {
            points->volts[i] = stretch(points->inputs[i], ranges[task->layout.inputs[i % width]]);
        }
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
    return strcmp(kind, "boolean") == 0 ? mv_make_boolean
           : strcmp(kind, "table") == 0 ? mv_make_table
           : strcmp(kind, "ring") == 0  ? mv_make_ring
                                        : mv_make_capacity;
}

static mv_task *empty_task(const mv_value *section, size_t input_count) {
    const mv_value *spans = mv_get(section, "input_range");
    mv_task *task = g_new(mv_task, 1);
    *task = (mv_task){.input_count = input_count,
                      .target_count = 1,
                      .names = g_new0(char *, input_count + 2),
                      .spans = g_new(mv_range, input_count)};
    for (size_t i = 0; i < input_count; i++) {
        task->names[i] = g_strdup_printf("x%zu", i);
        task->spans[i] = spans && spans->count > 0 ? span_of(spans, i) : (mv_range){-1, 1};
    }
    task->names[input_count] = g_strdup("target");
    return task;
}

mv_status mv_task_new(mv_runtime *runtime, const mv_value *section, size_t stage,
                      const mv_layout *layout, const mv_range *ranges, mv_task **task,
                      mv_error *error) {
    MV_TRY(check_stages(stage_list(section), error));
    const mv_task_source source = {runtime, section, stage};
    g_autoptr(mv_task) made = empty_task(section, layout->input_count);
    MV_TRY(maker_of(mv_get_text(section, "kind"))(&source, made, error));
    made->classes = made->two_classes ? 2 : made->classes;
    MV_TRY(mv_task_split(&source, made, error));
    made->layout = *layout;
    mv_task_place(made, ranges);
    *task = g_steal_pointer(&made);
    return MV_OK;
}

/* From a user's inputs to [-1, 1], and from there to volts. */
#include "core/search/task/kinds.h"

#include <float.h>

/* Lets a value pass that is outside its range only because it was printed short. */
static const double INPUT_SLACK = 1e-6;

static const char AS_THEY_ARE[] =
    " V, its electrode's range; voltages are applied as they are, unless "
    "task.input_range gives a span to scale";

/* Maps [-1, 1] onto a range. */
static double stretch(double input, mv_range range) {
    const double share = (input + 1) / 2;
    return CLAMP((1 - share) * range.low + share * range.high, range.low, range.high);
}

static double shrink(double value, mv_range span) {
    return (value - (span.low / 2 + span.high / 2)) / (span.high / 2 - span.low / 2);
}

mv_status mv_task_plan_scaling(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *spans = mv_get(source->section, "input_range");
    if (spans && spans->count != 1 && spans->count != task->input_count) {
        return mv_fail_at(error, spans, "task.input_range has %zu ranges for %zu inputs",
                          spans->count, task->input_count);
    }
    task->scalings = g_new(mv_scaling, task->input_count);
    for (size_t i = 0; i < task->input_count; i++) {
        task->scalings[i] = spans ? MV_SPAN_GIVEN : MV_SPAN_FOUND;
        if (spans) {
            const mv_value *span = spans->items[i % spans->count];
            task->spans[i] = (mv_range){span->items[0]->real, span->items[1]->real};
        } else if (source->layout && strcmp(task->units[i], "V") == 0) {
            task->scalings[i] = MV_AS_VOLTS;
            task->spans[i] = source->ranges[source->layout->inputs[i]];
        }
    }
    return MV_OK;
}

mv_status mv_task_check_row(const mv_task *task, mv_place place, const double *row,
                            mv_error *error) {
    for (size_t i = 0; task->scalings && i < task->input_count; i++) {
        const mv_range span = task->spans[i];
        if (task->scalings[i] != MV_SPAN_FOUND &&
            !(fabs(shrink(row[i], span)) <= 1 + INPUT_SLACK)) {
            return mv_fail(error, MV_BAD_INPUT, "%s:%u: input %zu (%s) is %g, outside [%g, %g]%s",
                           place.file, place.line, i, task->names[i], row[i], span.low, span.high,
                           task->scalings[i] == MV_AS_VOLTS
                               ? AS_THEY_ARE
                               : "; set task.input_range to the span of your inputs");
        }
    }
    return MV_OK;
}

static void widen(mv_range *spans, const mv_points *points, size_t width) {
    for (size_t i = 0; i < points->count * width; i++) {
        mv_range *span = &spans[i % width];
        *span = (mv_range){MIN(span->low, points->inputs[i]), MAX(span->high, points->inputs[i])};
    }
}

void mv_task_find_spans(mv_task *task) {
    const size_t width = task->input_count;
    g_autofree mv_range *trained = g_new(mv_range, width);
    for (size_t i = 0; i < width; i++) {
        trained[i] = (mv_range){INFINITY, -INFINITY};
    }
    widen(trained, &task->train, width);
    g_autofree mv_range *all = g_memdup2(trained, width * sizeof *trained);
    widen(all, &task->validation, width);
    widen(all, &task->test, width);
    for (size_t i = 0; i < width; i++) {
        if (task->scalings[i] == MV_SPAN_FOUND &&
            (*task->units[i] || MAX(-all[i].low, all[i].high) > 1 + INPUT_SLACK)) {
            /* An input that never changes lands in the middle. */
            const double room = trained[i].low < trained[i].high ? 0 : MAX(fabs(trained[i].low), 1);
            task->spans[i] = (mv_range){trained[i].low - room, trained[i].high + room};
        }
    }
}

static bool is_in_volts(const mv_task *task, size_t input) {
    return task->scalings && task->scalings[input] == MV_AS_VOLTS;
}

static bool may_be_applied(const mv_task *task, size_t input) {
    return task->scalings && task->scalings[input] != MV_SPAN_GIVEN &&
           strcmp(task->units[input], "V") == 0;
}

mv_status mv_points_scale(const mv_task *task, mv_points *points, mv_error *error) {
    const size_t width = task->input_count;
    points->layout = task->layout.input_count > 0 ? &task->layout : NULL;
    bool has_volts = points->layout != NULL;
    for (size_t i = 0; i < width; i++) {
        has_volts = has_volts || may_be_applied(task, i);
    }
    if (has_volts) {
        points->volts = g_try_new(double, MAX(points->count * width, 1));
        if (!points->volts) {
            return mv_fail_memory(error);
        }
    }
    for (size_t i = 0; i < points->count * width; i++) {
        const mv_range span = task->spans[i % width];
        const double value = points->inputs[i], scaled = shrink(value, span);
        points->inputs[i] = CLAMP(scaled, -1, 1);
        if (points->volts) {
            points->volts[i] = !points->layout ? value
                               : is_in_volts(task, i % width)
                                   ? CLAMP(value, span.low, span.high)
                                   : stretch(points->inputs[i], task->reaches[i % width]);
        }
    }
    return MV_OK;
}

void mv_task_place(mv_task *task, const mv_range *ranges) {
    const size_t width = task->input_count;
    for (size_t i = 0; i < width; i++) {
        task->reaches[i] = ranges[task->layout.inputs[i]];
    }
    for (mv_points *points = task->shares; points < task->shares + MV_SHARES; points++) {
        for (size_t i = 0; i < points->count * width; i++) {
            if (!is_in_volts(task, i % width)) {
                points->volts[i] = stretch(points->inputs[i], task->reaches[i % width]);
            }
        }
    }
}

mv_status mv_task_apply_volts(mv_task *task, size_t input, mv_range reach, mv_error *error) {
    if (!may_be_applied(task, input)) {
        return MV_OK;
    }
    task->scalings[input] = MV_AS_VOLTS;
    task->spans[input] = reach;
    for (mv_points *points = task->shares; points < task->shares + MV_SHARES; points++) {
        for (size_t i = input; i < points->count * task->input_count; i += task->input_count) {
            const double scaled = shrink(points->volts[i], reach);
            if (!(fabs(scaled) <= 1 + INPUT_SLACK)) {
                return mv_fail(error, MV_BAD_INPUT, "input %zu (%s) reaches %g, outside [%g, %g]%s",
                               input, task->names[input], points->volts[i], reach.low, reach.high,
                               AS_THEY_ARE);
            }
            points->inputs[i] = CLAMP(scaled, -1, 1);
        }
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

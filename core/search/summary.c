/* A solution in words. */
#include "core/search/solution.h"

#include <inttypes.h>

enum { MOST_ROWS = 16 };

static void append_scores(GString *text, const mv_experiment *experiment, const mv_solution *best) {
    g_string_append_printf(text, "\nBest: %s %.4g", experiment->criterion->plugin->name,
                           best->fitness);
    if (!isnan(best->fitness_std)) {
        g_string_append_printf(text, " +/- %.2g over %" PRIu64 " readings", best->fitness_std,
                               best->times);
    }
    g_string_append_printf(text, ", correlation %.4f", best->quality.correlation);
    g_string_append_printf(text, isnan(best->quality.gap) ? "\n" : ", gap %.4g nA\n",
                           best->quality.gap);
    mv_figures_summarise(best->shares, " nA", text);
}

static void append_controls(GString *text, const mv_experiment *experiment, const mv_layout *layout,
                            const mv_solution *best) {
    g_string_append(text, "\n  electrode  control (V)  range (V)\n");
    for (size_t i = 0; i < MIN(layout->control_count, best->control_count); i++) {
        const mv_range range = experiment->info->ranges[layout->controls[i]];
        g_string_append_printf(text, "  %9zu  %11.5f  %.4g to %.4g\n", layout->controls[i],
                               best->controls[i], range.low, range.high);
    }
}

static void append_point(GString *text, const mv_task *task, size_t readouts, size_t point,
                         const mv_solution *best) {
    for (size_t i = 0; i < task->input_count; i++) {
        g_string_append_printf(
            text, "  %7.4g",
            mv_task_unscale(task, i, task->train.inputs[point * task->input_count + i]));
    }
    g_string_append_printf(text, "  %7.4g", task->train.targets[point]);
    if (task->two_classes) {
        const mv_decoder decoder = {readouts, 2, &best->quality.threshold};
        g_string_append_printf(text, "  %8zu",
                               mv_decoder_class(&decoder, best->outputs + point * readouts));
    }
    for (size_t i = point * readouts; i < (point + 1) * readouts; i++) {
        g_string_append_printf(text, "  %11.4f", best->outputs[i]);
        if (!isnan(best->outputs_std[i])) {
            g_string_append_printf(text, " +/- %.2g", best->outputs_std[i]);
        }
    }
    g_string_append_c(text, '\n');
}

static void append_truth_table(GString *text, const mv_task *task, size_t readouts,
                               const mv_solution *best) {
    g_string_append_c(text, '\n');
    for (size_t i = 0; i < task->input_count; i++) {
        g_string_append_printf(text, "  input %zu", i);
    }
    g_string_append_printf(text, "   target%s  output%s (nA)\n",
                           task->two_classes ? "  reads as" : "",
                           readouts > 1 ? " of each read-out" : "");
    for (size_t point = 0; point < task->train.count; point++) {
        append_point(text, task, readouts, point, best);
    }
}

void mv_solution_summarise(const mv_solution *solution, const mv_experiment *experiment,
                           const mv_task *task, GString *text) {
    const size_t readouts = experiment->info->readouts;
    append_scores(text, experiment, solution);
    append_controls(text, experiment, &task->layout, solution);
    if (task->train.count <= MOST_ROWS && solution->output_count == task->train.count * readouts) {
        append_truth_table(text, task, readouts, solution);
    }
    if (task->two_classes) {
        g_string_append_printf(text, task->words ? "\nClass 1 (%s)" : "\nClass 1%s",
                               task->words ? task->words[1] : "");
        g_string_append_printf(
            text, " is %s %.4g nA%s\n", solution->quality.threshold.inverted ? "below" : "above",
            solution->quality.threshold.level, readouts > 1 ? " on the first read-out" : "");
    }
}

/* The closing summary, which says in words what result.json holds. */
#include "core/jobs/run/run.h"

enum { MOST_ROWS = 16 };

static const char *ending_of(const mv_run *run, const char *reason) {
    static const char *const endings[][2] = {
        {"goal", "reached its goal"},   {"evaluations", "used up its evaluations"},
        {"seconds", "ran out of time"}, {"exhausted", "had nothing left to try"},
        {"interrupted", "was stopped"}, {"failed", "failed"}};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_strcmp0(reason, endings[i][0]) == 0) {
            return endings[i][1];
        }
    }
    const bool missed = run->rules.plan == &mv_single_plan && mv_goals_any(&run->rules.goals);
    return missed ? "did not reach its goal" : "finished";
}

static void append_ending(GString *text, const mv_run *run, const json_t *result) {
    const double iterations = mv_real_at(result, "iterations");
    g_string_append_printf(text, "%s %s after %.0f iteration%s, in %.3g s\n",
                           mv_text_at(result, "name"),
                           ending_of(run, mv_text_at(result, "stop_reason")), iterations,
                           iterations == 1 ? "" : "s", mv_real_at(result, "seconds"));
    g_string_append_printf(text, "  %.0f evaluations, %.0f measurements, %.0f cache hits\n",
                           mv_real_at(result, "evaluations"), mv_real_at(result, "measurements"),
                           mv_real_at(result, "cache_hits"));
}

/* Someone who sets a budget seldom means the default bound to end the run first. */
static void append_bound_hint(GString *text, const mv_run *run, const json_t *result) {
    const bool budgeted = run->rules.budget < UINT64_MAX || isfinite(run->seconds);
    if (budgeted && !run->rules.plan->next_turn &&
        g_strcmp0(mv_text_at(result, "stop_reason"), "iterations") == 0) {
        g_string_append(text, "  The loop's bound came before the budget; to use the rest, resume "
                              "with a larger loop.max_iterations.\n");
    }
}

static void append_repeats(GString *text, const json_t *result) {
    const json_t *repeats = json_object_get(result, "repeats");
    const json_t *spread = json_object_get(result, "spread");
    const double count = (double)json_array_size(repeats),
                 rate = mv_real_at(result, "success_rate");
    g_string_append_printf(text, "\nSuccess rate: %.0f of %.0f repeats (%.0f%%)\n", rate * count,
                           count, 100 * rate);
    if (json_is_object(spread)) {
        g_string_append_printf(text, "  spread of %s: median %.4g, from %.4g to %.4g\n",
                               mv_text_at(spread, "of"), mv_real_at(spread, "median"),
                               mv_real_at(spread, "min"), mv_real_at(spread, "max"));
    }
    const json_t *chosen = json_array_get(repeats, (size_t)mv_real_at(result, "chosen"));
    g_string_append_printf(text, "  what follows is the best of them, seed %s\n",
                           mv_text_at(chosen, "seed"));
}

static void append_capacity(GString *text, const json_t *entry) {
    g_string_append_printf(
        text,
        "\nCapacity on %.0f points: %.0f of %.0f labellings (%.1f%%) with a gap of %g nA, in %.0f "
        "evaluations\n",
        mv_real_at(entry, "points"), mv_real_at(entry, "solved"), mv_real_at(entry, "labellings"),
        100 * mv_real_at(entry, "share"), mv_real_at(entry, "gap"),
        mv_real_at(entry, "evaluations"));
    const json_t *milestones = json_object_get(entry, "milestones");
    for (size_t i = 0; i < json_array_size(milestones); i++) {
        const json_t *pair = json_array_get(milestones, i);
        g_string_append_printf(text, "%s  %11.0f  %6.0f\n", i ? "" : "  evaluations  solved\n",
                               mv_real_in(pair, 0), mv_real_in(pair, 1));
    }
}

static void append_accuracies(GString *text, const json_t *object) {
    static const char *const parts[][2] = {
        {"accuracy", "accuracy"}, {"validation_accuracy", "validation"}, {"test_accuracy", "test"}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (!isnan(mv_real_at(object, parts[i][0]))) {
            g_string_append_printf(text, ", %s %.4g%%", parts[i][1],
                                   100 * mv_real_at(object, parts[i][0]));
        }
    }
    g_string_append_c(text, '\n');
}

static void append_gaps(GString *text, const json_t *result) {
    const double narrowest = mv_real_at(result, "narrowest_gap");
    if (isnan(narrowest)) {
        g_string_append(text, "\nNo gap was separated\n");
    } else {
        g_string_append_printf(text, "\nThe narrowest gap separated is %g\n", narrowest);
    }
    const json_t *gaps = json_object_get(result, "gaps");
    for (size_t i = 0; i < json_array_size(gaps); i++) {
        const json_t *entry = json_array_get(gaps, i);
        g_string_append_printf(text, "  gap %g: %s", mv_real_at(entry, "gap"),
                               json_is_true(json_object_get(entry, "separated")) ? "separated"
                               : mv_real_at(entry, "attempts") > 0               ? "not separated"
                                                                                 : "not tried");
        append_accuracies(text, entry);
    }
}

static void append_scores(GString *text, const mv_experiment *experiment, const json_t *best) {
    const json_t *remeasured = json_object_get(best, "remeasured");
    g_string_append_printf(text, "\nBest: %s %.4g", experiment->criterion->plugin->name,
                           mv_real_at(best, "fitness"));
    if (!isnan(mv_real_at(remeasured, "fitness_std"))) {
        g_string_append_printf(text, " +/- %.2g over %.0f readings",
                               mv_real_at(remeasured, "fitness_std"),
                               mv_real_at(remeasured, "times"));
    }
    g_string_append_printf(text, ", correlation %.4f", mv_real_at(best, "correlation"));
    if (!isnan(mv_real_at(best, "gap"))) {
        g_string_append_printf(text, ", gap %.4g nA", mv_real_at(best, "gap"));
    }
    append_accuracies(text, best);
}

static void append_controls(GString *text, const mv_experiment *experiment, const json_t *best) {
    g_string_append(text, "\n  electrode  control (V)  range (V)\n");
    for (size_t i = 0; i < experiment->layout.control_count; i++) {
        g_string_append_printf(
            text, "  %9zu  %11.5f  %.4g to %.4g\n", experiment->layout.controls[i],
            mv_real_in(json_object_get(best, "controls"), i), experiment->control_ranges[i].low,
            experiment->control_ranges[i].high);
    }
}

static void append_point(GString *text, const mv_experiment *experiment, size_t point,
                         const json_t *best) {
    const mv_task *task = experiment->task;
    const size_t readouts = experiment->info->readouts;
    const json_t *outputs = json_object_get(best, "outputs");
    const json_t *spreads = json_object_get(json_object_get(best, "remeasured"), "outputs_std");
    for (size_t i = 0; i < task->input_count; i++) {
        g_string_append_printf(
            text, "  %7.4g",
            mv_task_unscale(task, i, task->train.inputs[point * task->input_count + i]));
    }
    g_string_append_printf(text, "  %7.4g", task->train.targets[point]);
    if (task->two_classes) {
        const bool above = mv_real_in(outputs, point * readouts) > mv_real_at(best, "threshold");
        g_string_append_printf(text, "  %8d",
                               above != json_is_true(json_object_get(best, "inverted")));
    }
    for (size_t i = point * readouts; i < (point + 1) * readouts; i++) {
        g_string_append_printf(text, "  %11.4f", mv_real_in(outputs, i));
        if (json_is_number(json_array_get(spreads, i))) {
            g_string_append_printf(text, " +/- %.2g", mv_real_in(spreads, i));
        }
    }
    g_string_append_c(text, '\n');
}

static void append_truth_table(GString *text, const mv_experiment *experiment, const json_t *best) {
    const mv_task *task = experiment->task;
    g_string_append_c(text, '\n');
    for (size_t i = 0; i < task->input_count; i++) {
        g_string_append_printf(text, "  input %zu", i);
    }
    g_string_append_printf(text, "   target%s  output%s (nA)\n",
                           task->two_classes ? "  reads as" : "",
                           experiment->info->readouts > 1 ? " of each read-out" : "");
    for (size_t point = 0; point < task->train.count; point++) {
        append_point(text, experiment, point, best);
    }
}

static void append_best(GString *text, const mv_experiment *experiment, const json_t *best) {
    const mv_task *task = experiment->task;
    append_scores(text, experiment, best);
    append_controls(text, experiment, best);
    if (task->train.count <= MOST_ROWS && experiment->stages == 1) {
        append_truth_table(text, experiment, best);
    }
    if (task->two_classes) {
        g_string_append_printf(text, "\nClass 1%s%s%s is %s %.4g nA%s\n",
                               task->words[1] ? " (" : "", task->words[1] ? task->words[1] : "",
                               task->words[1] ? ")" : "",
                               json_is_true(json_object_get(best, "inverted")) ? "below" : "above",
                               mv_real_at(best, "threshold"),
                               experiment->info->readouts > 1 ? " on the first read-out" : "");
    }
}

static bool found_usable(const mv_stage *stage) {
    const mv_archive_extension *archive = mv_search_archive(stage->search);
    bool found = mv_stage_best(stage)->found ||
                 (archive && archive->count(stage->search->optimizer->self) > 0);
    for (uint64_t labelling = 1; labelling <= stage->answers->len; labelling++) {
        found = found || mv_stage_answer(stage, labelling)->found;
    }
    return found;
}

static bool none_usable(const mv_run *run) {
    for (const mv_study *study = run->studies; study < run->studies + run->count; study++) {
        for (size_t i = 0; i < study->count; i++) {
            if (found_usable(&study->stages[i])) {
                return false;
            }
        }
    }
    return true;
}

void mv_run_summarize(const mv_run *run, const json_t *result) {
    const json_t *capacity = json_object_get(result, "capacity");
    const json_t *best = json_object_get(result, "best");
    g_autoptr(GString) text = g_string_new(NULL);
    append_ending(text, run, result);
    append_bound_hint(text, run, result);
    if (run->count > 1) {
        append_repeats(text, result);
    }
    for (size_t i = 0; i < json_array_size(capacity); i++) {
        append_capacity(text, json_array_get(capacity, i));
    }
    if (json_object_get(result, "gaps")) {
        append_gaps(text, result);
    }
    if (json_object_get(result, "behaviours")) {
        g_string_append_printf(text, "\n%.0f distinct behaviours were found\n",
                               mv_real_at(result, "behaviours"));
    }
    if (json_is_object(best)) {
        append_best(text, run->experiment, best);
    } else if (none_usable(run) && mv_real_at(result, "iterations") > 0) {
        g_string_append(text, "\nThere is no result: no genome was usable.\n");
        mv_warn(run->runtime, "no usable genome: the outputs were always clipped, constant or not "
                              "finite, or their score was; check device.ranges and clipping");
    }
    mv_runtime_summary(run->runtime, "%s", text->str);
}

/* The setting that lifts what ended the run, or NULL if none does. */
static char *extension_for(const mv_run *run, const char *reason) {
    const mv_rules *rules = &run->rules;
    if (strcmp(reason, "iterations") == 0) {
        const uint64_t done = MAX(rules->max_iterations, run->studies->stages->search->iterations);
        return g_strdup_printf("loop.max_iterations=%" G_GUINT64_FORMAT, 2 * done);
    }
    if (strcmp(reason, "evaluations") == 0 && rules->budget < UINT64_MAX) {
        return g_strdup_printf("stop.evaluations=%" G_GUINT64_FORMAT, 2 * rules->budget);
    }
    if (strcmp(reason, "seconds") == 0 && isfinite(run->seconds)) {
        return g_strconcat("stop.seconds=", mv_format_real(2 * run->seconds).text, NULL);
    }
    const bool by_goal = strcmp(reason, "goal") == 0 && rules->plan == &mv_single_plan;
    return by_goal ? g_strdup("stop=null") : NULL;
}

void mv_run_say_finished(const mv_run *run, const json_t *result) {
    const char *reason = mv_text_at(result, "stop_reason");
    g_autofree char *setting = extension_for(run, reason);
    g_autofree char *folder = mv_shell_word(mv_folder_path(run->folder));
    g_autoptr(GString) text = g_string_new("This run has already finished.");
    if (setting) {
        g_string_append_printf(text, " To extend it, %s:\n  matevo resume %s --set %s",
                               strcmp(reason, "goal") == 0 ? "raise its goal or drop it"
                                                           : "raise its limit",
                               folder, setting);
    }
    mv_runtime_summary(run->runtime, "%s\n\n", text->str);
}

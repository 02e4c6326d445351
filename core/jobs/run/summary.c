/* The closing summary, which says in words what result.json holds. */
#include "core/jobs/run/run.h"
#include "core/search/defaults.h"

static const char *ending_of(const mv_run *run, const char *reason) {
    const bool missed = !run->rules.goal->stage_succeeded &&
                        run->rules.goal->standing(run->studies).stage &&
                        mv_requirements_any(&run->rules.required);
    return mv_ending_words(reason, missed);
}

static void append_ending(GString *text, const mv_run *run, const json_t *result) {
    const double iterations = mv_real_at(result, "iterations");
    g_string_append_printf(text, "%s %s after %.0f iteration%s, in %.3g s\n",
                           mv_text_at(result, "name"),
                           ending_of(run, mv_text_at(result, "stop_reason")), iterations,
                           iterations == 1 ? "" : "s", mv_real_at(result, "seconds"));
    const size_t evaluations = mv_size_at(result, "evaluations"),
                 hits = mv_size_at(result, "cache_hits");
    g_string_append_printf(text, "  %zu evaluation%s, %zu measurements, %zu cache hit%s\n",
                           evaluations, evaluations == 1 ? "" : "s",
                           mv_size_at(result, "measurements"), hits, hits == 1 ? "" : "s");
    const char *reason = mv_default_reason(run->experiment);
    g_string_append_printf(text, "  optimizer: %s%s%s\n",
                           run->studies->stages->search->optimizer->plugin->name,
                           reason ? ", " : "", reason ? reason : "");
}

/* Someone who sets a budget seldom means the bound to end the run first. */
static void append_bound_hint(GString *text, const mv_run *run, const json_t *result) {
    const bool budgeted = run->rules.budget < UINT64_MAX || isfinite(run->work.seconds) ||
                          run->work.measurements < UINT64_MAX;
    if (budgeted && !run->rules.goal->next_turn &&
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

static bool none_usable(const mv_run *run) {
    for (const mv_study *study = run->studies; study < run->studies + run->count; study++) {
        for (size_t i = 0; i < study->count; i++) {
            if (mv_stage_found(&study->stages[i])) {
                return false;
            }
        }
    }
    return true;
}

void mv_run_summarise(mv_work *work, const json_t *result, GString *text) {
    const mv_run *run = (mv_run *)work;
    append_ending(text, run, result);
    append_bound_hint(text, run, result);
    if (run->count > 1) {
        append_repeats(text, result);
    }
    run->rules.goal->summarise(&run->rules, result, text);
    mv_twin_summarise(result, text);
    if (run->twin.given && none_usable(run)) {
        g_string_append(text, "\nThere is no result: the run ended before a candidate of the twin "
                              "had passed on the device.\n");
    } else if (!json_is_object(json_object_get(result, "best")) && none_usable(run) &&
               mv_real_at(result, "iterations") > 0) {
        g_string_append(text, "\nThere is no result: no genome was usable.\n");
        mv_warn(work->runtime, "no usable genome: the outputs were always clipped, constant or not "
                               "finite, or their score was; check device.ranges and clipping");
    }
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
    if (strcmp(reason, "measurements") == 0 && run->work.measurements < UINT64_MAX) {
        return g_strdup_printf("stop.measurements=%" G_GUINT64_FORMAT, 2 * run->work.measurements);
    }
    if (strcmp(reason, "seconds") == 0 && isfinite(run->work.seconds)) {
        return g_strconcat("stop.seconds=", mv_format_real(2 * run->work.seconds).text, NULL);
    }
    const bool by_goal = strcmp(reason, "goal") == 0 && !rules->goal->stage_succeeded &&
                         rules->goal->standing(run->studies).stage;
    return by_goal ? g_strdup("stop=null") : NULL;
}

void mv_run_recap(mv_work *work, const json_t *result, GString *text) {
    const mv_run *run = (mv_run *)work;
    const char *reason = mv_text_at(result, "stop_reason");
    g_autofree char *setting = extension_for(run, reason);
    g_autofree char *folder = mv_shell_word(mv_folder_path(work->folder));
    g_string_append(text, "This run has already finished.");
    if (setting) {
        g_string_append_printf(text, " To extend it, %s:\n  matevo resume %s --set %s",
                               strcmp(reason, "goal") == 0 ? "raise its goal or drop it"
                                                           : "raise its limit",
                               folder, setting);
    }
    if (work->outdated) {
        g_string_append(text, "\nIt is from before fresh readings confirmed a result; matevo "
                              "validate tells whether it holds.");
    }
    g_string_append(text, "\n\n");
    if (!mv_folder_amended(work->folder)) {
        mv_run_summarise(work, result, text);
    }
}

/* The report of a search for one function. */
#include "core/report/kinds/target.h"

#include "core/report/figures/best.h"
#include "core/report/figures/repeats.h"
#include "core/report/kind.h"

static const char gap_caption[] = "The lowest output of target 1 minus the highest of target 0.";

static double goal_of(const mv_saved_job *saved, const char *key) {
    const mv_value *goal = mv_get(mv_get(saved->config, "stop"), key);
    return goal ? goal->real : NAN;
}

/* False if there are none. */
static bool explain_goals(const mv_saved_job *saved, mv_overview *overview) {
    static const struct {
        const char *key;
        mv_phrase (*say)(double value);
    } goals[] = {{"correlation", mv_say_real},
                 {"gap", mv_say_current},
                 {"fitness", mv_say_real},
                 {"accuracy", mv_say_percent}};
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(goals); i++) {
        const double goal = goal_of(saved, goals[i].key);
        if (!isnan(goal)) {
            g_string_append_printf(list, "%s%s %s of %s", list->len ? " and " : "",
                                   *goals[i].key == 'a' ? "an" : "a", goals[i].key,
                                   goals[i].say(goal).text);
        }
    }
    const mv_value *robust = mv_tree_find(saved->config, "robust.volts");
    if (robust) {
        g_string_append_printf(list, "%sa yield of 95%% under errors of %s",
                               list->len ? " and " : "", mv_say_volts(robust->real).text);
    }
    if (list->len > 0) {
        mv_overview_explain(overview, "The goal was %s.", list->str);
    }
    return list->len > 0;
}

void mv_judge_goal(const mv_saved_job *saved, mv_overview *overview) {
    const double accuracy = mv_real_at(saved->result, "best.accuracy");
    const json_t *confirmed = json_object_get(saved->result, "confirmed");
    const bool met = strcmp(mv_text_at(saved->result, "stop_reason"), "goal") == 0;
    if (explain_goals(saved, overview)) {
        mv_overview_state(overview, met ? MV_GOOD : MV_POOR,
                          met                       ? "Goal met"
                          : json_is_null(confirmed) ? "Goal claimed, but not confirmed"
                                                    : "Goal not met");
        if (json_is_true(confirmed)) {
            mv_overview_explain(
                overview, "It is confirmed by %s.",
                mv_say_counted(mv_real_at(saved->result, "best.verdict.readings"), "fresh reading")
                    .text);
        }
    } else if (isnan(accuracy)) {
        mv_overview_state(overview, MV_PLAIN, "Finished");
    } else {
        mv_overview_state(overview, accuracy == 1 ? MV_GOOD : MV_POOR,
                          accuracy == 1 ? "Classes separated" : "Classes not separated");
    }
}

void mv_judge_search(const mv_saved_job *saved,
                     void (*judge_goal)(const mv_saved_job *saved, mv_overview *overview),
                     mv_overview *overview) {
    if (mv_judge_best(saved, overview)) {
        judge_goal(saved, overview);
    }
    mv_judge_repeats(saved, overview);
    mv_overview_tile(overview, "Behaviours", mv_say_count, mv_real_at(saved->result, "behaviours"));
    mv_overview_tile(overview, "Iterations", mv_say_count, mv_real_at(saved->result, "iterations"));
    mv_judge_cost(saved, overview);
}

static void draw_history(const mv_saved_job *saved, const mv_history_stages *stages,
                         mv_page *page) {
    g_autoptr(mv_chart) fitness = mv_chart_new("Iteration", mv_fitness_title(saved).text);
    g_autoptr(mv_chart) gap = mv_chart_new("Iteration", "Gap (nA)");
    g_autoptr(mv_chart) correlation = mv_chart_new("Iteration", "Correlation");
    const mv_history history = {"iteration", .stages = stages,
                                .curves = {{"fitness", .chart = fitness},
                                           {"gap", .chart = gap},
                                           {"correlation", .chart = correlation}}};
    fitness->y.skewed = true;
    mv_history_plot(saved, &history, page);
    for (size_t i = 0; i < G_N_ELEMENTS(history.curves); i++) {
        mv_series_add(mv_chart_add(history.curves[i].chart, MV_LEVELS, MV_INK, "Goal"), 0,
                      goal_of(saved, history.curves[i].column));
    }
    mv_page_figure(page, fitness, "fitness", "Fitness over time", "The best so far; %s is better.",
                   mv_lower_is_better(saved) ? "lower" : "higher");
    mv_page_figure(page, gap, "gap", "Gap over time", "%s", gap_caption);
    mv_page_figure(page, correlation, "correlation", "Correlation over time",
                   "Of the best outputs with the targets.");
}

static void list_repeat(const json_t *repeat, mv_page *page) {
    mv_page_cell(page, mv_say_real(mv_real_at(repeat, "best.fitness")).text);
    mv_page_cell(page, mv_say_percent(mv_real_at(repeat, "best.accuracy")).text);
    mv_page_cell(page, mv_say_current(mv_real_at(repeat, "best.gap")).text);
}

void mv_draw_search(const mv_saved_job *saved, const mv_history_stages *stages, const char *measure,
                    mv_page *page) {
    mv_page_section(page, "The best result, and the search for it");
    mv_draw_best(saved, page);
    if (mv_json_at(saved->result, "mode")) {
        draw_history(saved, stages, page);
    }
    mv_draw_repeats(saved, measure, (const char *[]){"Fitness", "Training accuracy", "Gap", NULL},
                    list_repeat, page);
}

void mv_compare_search(const mv_saved_job *saved, const mv_history_stages *stages, double stage,
                       mv_overlay *overlay) {
    const mv_phrase title = mv_fitness_title(saved);
    mv_chart *fitness =
        mv_overlay_chart(overlay, title.text, "Evaluations", title.text, "The best so far.");
    mv_chart *gap = mv_overlay_chart(overlay, "Gap between the classes", "Evaluations", "Gap (nA)",
                                     gap_caption);
    const mv_history history = {"evaluations",
                                {{"fitness", fitness, overlay->index, overlay->legend},
                                 {"gap", gap, overlay->index, overlay->legend}},
                                .alone = true,
                                .stages = stages,
                                .stage = stage};
    fitness->x.logarithmic = gap->x.logarithmic = fitness->y.skewed = true;
    mv_history_plot(saved, &history, overlay->page);
    mv_compare_best(saved, overlay);
}

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    mv_judge_search(saved, mv_judge_goal, overview);
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    mv_draw_search(saved, NULL, "Fitness", page);
}

static void compare(const mv_saved_job *saved, mv_overlay *overlay) {
    mv_compare_search(saved, NULL, NAN, overlay);
}

const mv_report_kind mv_target_report = {"run", NULL, "A run", judge, draw, compare};

/* The report of a search for one function, or of a ladder of ever narrower rings. */
#include "core/report/figures/best.h"
#include "core/report/figures/history.h"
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
    } goals[] = {{"correlation", mv_say_real}, {"gap", mv_say_current}, {"fitness", mv_say_real}};
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(goals); i++) {
        const double goal = goal_of(saved, goals[i].key);
        if (!isnan(goal)) {
            g_string_append_printf(list, "%sa %s of %s", list->len ? " and " : "", goals[i].key,
                                   goals[i].say(goal).text);
        }
    }
    if (list->len > 0) {
        mv_overview_explain(overview, "The goal was %s.", list->str);
    }
    return list->len > 0;
}

static void judge_search(const mv_saved_job *saved, mv_overview *overview) {
    const double accuracy = mv_real_at(saved->result, "best.accuracy");
    const bool met = strcmp(mv_text_at(saved->result, "stop_reason"), "goal") == 0;
    if (explain_goals(saved, overview)) {
        mv_overview_state(overview, met ? MV_GOOD : MV_POOR, met ? "Goal met" : "Goal not met");
    } else if (isnan(accuracy)) {
        mv_overview_state(overview, MV_PLAIN, "Finished");
    } else {
        mv_overview_state(overview, accuracy == 1 ? MV_GOOD : MV_POOR,
                          accuracy == 1 ? "Classes separated" : "Classes not separated");
    }
}

static void judge_ladder(const mv_saved_job *saved, mv_overview *overview) {
    const double narrowest = mv_real_at(saved->result, "narrowest_gap");
    const mv_value *required = mv_tree_find(saved->config, "task.accuracy");
    if (required) {
        mv_overview_explain(overview,
                            "A ring counts as separated from %s on its validation points.",
                            mv_say_percent(required->real).text);
    }
    if (isnan(narrowest)) {
        mv_overview_state(overview, MV_POOR, "No ring separated");
    } else {
        mv_overview_state(
            overview, MV_GOOD,
            mv_say("Separated down to a ring gap of %s", mv_say_real(narrowest).text).text);
    }
}

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    if (mv_judge_best(saved, overview)) {
        (mv_json_at(saved->result, "gaps") ? judge_ladder : judge_search)(saved, overview);
    }
    mv_judge_repeats(saved, overview);
    mv_overview_tile(overview, "Behaviours", mv_say_count, mv_real_at(saved->result, "behaviours"));
    mv_overview_tile(overview, "Iterations", mv_say_count, mv_real_at(saved->result, "iterations"));
    mv_judge_cost(saved, overview);
}

static void draw_history(const mv_saved_job *saved, mv_page *page) {
    g_autoptr(mv_chart) fitness = mv_chart_new("Iteration", mv_fitness_title(saved).text);
    g_autoptr(mv_chart) gap = mv_chart_new("Iteration", "Gap (nA)");
    g_autoptr(mv_chart) correlation = mv_chart_new("Iteration", "Correlation");
    const mv_history history = {"iteration", .curves = {{"fitness", .chart = fitness},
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

static const struct {
    const char *key, *name;
} splits[] = {
    {"accuracy", "Training"}, {"validation_accuracy", "Validation"}, {"test_accuracy", "Test"}};

static void draw_ladder(const json_t *gaps, mv_page *page) {
    g_autoptr(mv_chart) chart = mv_chart_new("Gap between disc and ring", "Accuracy (%)");
    chart->x.logarithmic = true;
    mv_range_include(&chart->y.range, 100);
    for (size_t k = 0; k < G_N_ELEMENTS(splits); k++) {
        mv_series *line = mv_chart_add_line(chart, k, splits[k].name);
        mv_series *dots = mv_chart_add(chart, MV_CIRCLES, (mv_colour)k, NULL);
        for (size_t i = 0; i < json_array_size(gaps); i++) {
            const json_t *stage = json_array_get(gaps, i);
            mv_series_add(line, mv_real_at(stage, "gap"), 100 * mv_real_at(stage, splits[k].key));
            mv_series_add(dots, mv_real_at(stage, "gap"), 100 * mv_real_at(stage, splits[k].key));
        }
    }
    mv_page_figure(page, chart, "ladder", "Accuracy against the ring's gap",
                   "The best attempt at each gap.");
}

static void list_ladder(const json_t *gaps, mv_page *page) {
    mv_page_columns(page,
                    (const char *[]){"Ring gap", "Separated", "Attempts", "Evaluations", NULL});
    for (size_t k = 0; k < G_N_ELEMENTS(splits); k++) {
        mv_page_column(page, splits[k].name);
    }
    for (size_t i = 0, begun = mv_count_begun(gaps); i < begun; i++) {
        const json_t *stage = json_array_get(gaps, i);
        mv_page_row(page, mv_say_real(mv_real_at(stage, "gap")).text);
        mv_page_cell(page, json_is_true(mv_json_at(stage, "separated")) ? "yes" : "no");
        mv_page_cell(page, mv_say_count(mv_real_at(stage, "attempts")).text);
        mv_page_cell(page, mv_say_count(mv_real_at(stage, "evaluations")).text);
        for (size_t k = 0; k < G_N_ELEMENTS(splits); k++) {
            mv_page_cell(page, mv_say_percent(mv_real_at(stage, splits[k].key)).text);
        }
    }
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    const json_t *gaps = mv_json_at(saved->result, "gaps");
    mv_page_section(page, "The best result, and the search for it");
    mv_draw_best(saved, page);

    if (mv_json_at(saved->result, "mode")) {
        draw_history(saved, page);
    }
    if (json_array_size(gaps) > 0) {
        mv_page_section(page, "Ring gaps");
        draw_ladder(gaps, page);
        list_ladder(gaps, page);
    }
    mv_draw_repeats(saved, page);
}

static void compare(const mv_saved_job *saved, mv_overlay *overlay) {
    const json_t *gaps = mv_json_at(saved->result, "gaps");
    const mv_phrase title = mv_fitness_title(saved);
    mv_chart *fitness =
        mv_overlay_chart(overlay, title.text, "Evaluations", title.text, "The best so far.");
    mv_chart *gap = mv_overlay_chart(overlay, "Gap between the classes", "Evaluations", "Gap (nA)",
                                     gap_caption);
    const mv_history history = {
        "evaluations",
        {{"fitness", fitness, overlay->index, overlay->legend},
         {"gap", gap, overlay->index, overlay->legend}},
        .alone = true,
        .stage = mv_real_at(json_array_get(gaps, mv_size_at(saved->result, "stage")), "gap")};
    fitness->x.logarithmic = gap->x.logarithmic = fitness->y.skewed = true;
    mv_history_plot(saved, &history, overlay->page);
    mv_compare_best(saved, overlay);
}

const mv_report_kind mv_run_report = {"run", "A run", judge, draw, compare};

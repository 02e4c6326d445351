/* The report of a run that chose its input electrodes. */
#include "core/report/kinds/target.h"

#include "core/report/figures/best.h"
#include "core/report/figures/repeats.h"

static mv_phrase say_inputs(const json_t *entry) {
    const json_t *inputs = mv_json_at(entry, "inputs");
    mv_phrase phrase = mv_say("%zu", mv_size_in(inputs, 0));
    for (size_t i = 1; i < json_array_size(inputs); i++) {
        phrase = mv_say("%s, %zu", phrase.text, mv_size_in(inputs, i));
    }
    return phrase;
}

static const json_t *winner_of(const json_t *result) {
    return json_array_get(mv_json_at(result, "ranking"), 0);
}

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    mv_judge_search(saved, mv_judge_goal, overview);
    mv_overview_explain(
        overview, "Of %s, the best input electrodes are %s.",
        mv_say_counted((double)json_array_size(mv_json_at(saved->result, "ranking")), "choice")
            .text,
        say_inputs(winner_of(saved->result)).text);
}

static void draw_ranking(const mv_saved_job *saved, mv_page *page) {
    const json_t *ranking = mv_json_at(saved->result, "ranking");
    g_autoptr(mv_chart) chart = mv_chart_new("Rank", mv_fitness_title(saved).text);
    mv_series *dots = mv_chart_add(chart, MV_CIRCLES, (mv_colour)0, NULL);
    chart->x.whole = true;
    for (size_t i = 0; i < json_array_size(ranking); i++) {
        mv_series_add(dots, (double)i + 1, mv_real_at(json_array_get(ranking, i), "fitness"));
    }
    mv_page_figure(page, chart, "inputs", "The choices of input electrodes",
                   "The best found for each. Poor choices had fewer evaluations, so they may be "
                   "better than they look.");
    mv_page_columns(page, (const char *[]){"Inputs", "Rank", "Fitness", "Correlation", "Gap",
                                           "Evaluations", NULL});
    for (size_t i = 0; i < json_array_size(ranking); i++) {
        const json_t *entry = json_array_get(ranking, i);
        mv_page_row(page, say_inputs(entry).text);
        mv_page_cell(page, mv_say_count((double)i + 1).text);
        mv_page_cell(page, mv_say_real(mv_real_at(entry, "fitness")).text);
        mv_page_cell(page, mv_say_real(mv_real_at(entry, "correlation")).text);
        mv_page_cell(page, mv_say_current(mv_real_at(entry, "gap")).text);
        mv_page_cell(page, mv_say_count(mv_real_at(entry, "evaluations")).text);
    }
}

static void list_repeat(const json_t *repeat, mv_page *page) {
    mv_page_cell(page, say_inputs(winner_of(repeat)).text);
    mv_page_cell(page, mv_say_real(mv_real_at(repeat, "best.fitness")).text);
    mv_page_cell(page, mv_say_current(mv_real_at(repeat, "best.gap")).text);
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    mv_page_section(page, "Input electrodes");
    draw_ranking(saved, page);
    mv_page_section(page, "The best result");
    mv_draw_best(saved, page);
    mv_draw_repeats(saved, "Fitness", (const char *[]){"Inputs", "Fitness", "Gap", NULL},
                    list_repeat, page);
}

static void compare(const mv_saved_job *saved, mv_overlay *overlay) {
    static const mv_history_stages choices = {"choice", "Choice"};
    mv_compare_search(saved, &choices, mv_real_at(winner_of(saved->result), "choice"), overlay);
}

const mv_report_kind mv_inputs_report = {"run", "inputs", "A run", judge, draw, compare};

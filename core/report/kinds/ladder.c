/* The report of a ladder of ever narrower rings. */
#include "core/report/kinds/target.h"

static const mv_history_stages gaps_tried = {"gap_tried", "Ring gap"};

static const struct {
    const char *key, *name;
} splits[] = {
    {"accuracy", "Training"}, {"validation_accuracy", "Validation"}, {"test_accuracy", "Test"}};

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

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    mv_judge_search(saved, judge_ladder, overview);
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    mv_page_section(page, "Ring gaps");
    draw_ladder(mv_json_at(saved->result, "gaps"), page);
    list_ladder(mv_json_at(saved->result, "gaps"), page);
    mv_draw_search(saved, &gaps_tried, "Narrowest ring gap", page);
}

static void compare(const mv_saved_job *saved, mv_overlay *overlay) {
    const json_t *reported =
        json_array_get(mv_json_at(saved->result, "gaps"), mv_size_at(saved->result, "stage"));
    mv_compare_search(saved, &gaps_tried, mv_real_at(reported, "gap"), overlay);
}

const mv_report_kind mv_ladder_report = {"run", "ladder", "A run", judge, draw, compare};

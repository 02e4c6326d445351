/* The report of a search for every labelling of N points. */
#include "core/report/figures/best.h"
#include "core/report/figures/history.h"
#include "core/report/figures/repeats.h"
#include "core/report/kind.h"

enum { LONGEST_LABELLING = 64, LONGEST_NAMED = 4 };

static const char gate_names[] =
    " AND is 0001, XOR 0110, OR 0111, NOR 1000, XNOR 1001 and NAND 1110.";

static const mv_history_stages sizes = {"points", "N ="};

static const json_t *stages_of(const mv_saved_job *saved) {
    return mv_json_at(saved->result, "capacity");
}

static const json_t *stage_of(const mv_saved_job *saved, double points) {
    for (size_t i = 0; i < json_array_size(stages_of(saved)); i++) {
        if (mv_real_at(json_array_get(stages_of(saved), i), "points") == points) {
            return json_array_get(stages_of(saved), i);
        }
    }
    return NULL;
}

static const json_t *last_stage(const mv_saved_job *saved) {
    return json_array_get(stages_of(saved), mv_count_begun(stages_of(saved)) - 1);
}

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    const json_t *stages = stages_of(saved);
    const json_t *last = last_stage(saved);
    double shattered = NAN;
    for (size_t i = 0; i < json_array_size(stages); i++) {
        const json_t *stage = json_array_get(stages, i);
        shattered = mv_real_at(stage, "share") == 1 ? fmax(shattered, mv_real_at(stage, "points"))
                                                    : shattered;
    }
    if (isnan(shattered)) {
        mv_overview_state(overview, MV_PLAIN,
                          mv_say("%s of %s labellings solved",
                                 mv_say_count(mv_real_at(last, "solved")).text,
                                 mv_say_count(mv_real_at(last, "labellings")).text)
                              .text);
    } else {
        mv_overview_state(
            overview, MV_GOOD,
            mv_say("Every labelling of %s points solved", mv_say_count(shattered).text).text);
    }
    if (last) {
        mv_overview_explain(overview, "%s of the labellings of %s points reach a gap of %s.",
                            mv_say_percent(mv_real_at(last, "share")).text,
                            mv_say_count(mv_real_at(last, "points")).text,
                            mv_say_current(mv_real_at(last, "gap")).text);
    }
    mv_overview_tile(overview, "Largest N solved in full", mv_say_count, shattered);
    mv_overview_tile(overview, "Last N", mv_say_count, mv_real_at(last, "points"));
    mv_overview_tile(overview, "Solved at last N", mv_say_percent, mv_real_at(last, "share"));
    mv_judge_repeats(saved, overview);
    mv_judge_cost(saved, overview);
}

static void scale_to_all(mv_chart *chart) {
    chart->x.whole = true;
    chart->y.range = (mv_range){0, 100};
}

static void add_shares(const mv_saved_job *saved, mv_series *series) {
    for (size_t i = 0, begun = mv_count_begun(stages_of(saved)); i < begun; i++) {
        const json_t *stage = json_array_get(stages_of(saved), i);
        mv_series_add(series, mv_real_at(stage, "points"), 100 * mv_real_at(stage, "share"));
    }
}

static double percent_per_labelling(const mv_saved_job *saved, double points) {
    return 100 / mv_real_at(stage_of(saved, points), "labellings");
}

static void draw_shares(const mv_saved_job *saved, mv_page *page) {
    g_autoptr(mv_chart) by_size = mv_chart_new("Points, N", "Labellings solved (%)");
    scale_to_all(by_size);
    add_shares(saved, mv_chart_add_line(by_size, 0, NULL));
    add_shares(saved, mv_chart_add(by_size, MV_CIRCLES, MV_BLUE, NULL));
    mv_page_figure(page, by_size, "capacity", "Capacity against N",
                   "The share of the labellings of N points that the device separates.");

    g_autoptr(mv_chart) by_cost = mv_chart_new("Evaluations", "Labellings solved (%)");
    mv_range_include(&by_cost->y.range, 0);
    by_cost->x.logarithmic = true;
    const mv_history history = {"evaluations",
                                {{"solved", .chart = by_cost}},
                                .stages = &sizes,
                                .factor = percent_per_labelling};
    mv_history_plot(saved, &history, page);
    mv_page_figure(page, by_cost, "capacity-evaluations", "Capacity against evaluations",
                   "Evaluations are counted afresh for each N.");
}

static void list_stages(const json_t *stages, mv_page *page) {
    mv_page_columns(page, (const char *[]){"N", "Labellings", "Solved", "Share", "Gap required",
                                           "Evaluations", NULL});
    for (size_t i = 0, begun = mv_count_begun(stages); i < begun; i++) {
        const json_t *stage = json_array_get(stages, i);
        mv_page_row(page, mv_say_count(mv_real_at(stage, "points")).text);
        mv_page_cell(page, mv_say_count(mv_real_at(stage, "labellings")).text);
        mv_page_cell(page, mv_say_count(mv_real_at(stage, "solved")).text);
        mv_page_cell(page, mv_say_percent(mv_real_at(stage, "share")).text);
        mv_page_cell(page, mv_say_current(mv_real_at(stage, "gap")).text);
        mv_page_cell(page, mv_say_count(mv_real_at(stage, "evaluations")).text);
    }
}

typedef struct gap_chart {
    mv_chart *chart;
    mv_series *by_success[2];
    size_t unseen;
} gap_chart;

static gap_chart start_gap_chart(size_t points) {
    mv_chart *chart = mv_chart_new(points <= LONGEST_NAMED ? "Labelling, point 0 first"
                                                           : "Labelling, read as a binary number",
                                   "Best gap (nA)");
    chart->x.whole = true;
    chart->x.upright = points == LONGEST_NAMED;
    mv_range_include(&chart->y.range, 0);
    mv_series *solved = mv_chart_add(chart, MV_CIRCLES, MV_BLUE, "Solved");
    return (gap_chart){
        chart, {mv_chart_add(chart, MV_SQUARES, MV_ORANGE, "Not solved"), solved}, 0};
}

static mv_status take_labelling(void *charts, const mv_table *row, mv_error *error) {
    const char *labelling = row->texts[0];
    const size_t points = strlen(labelling);
    if (points >= LONGEST_LABELLING || labelling[strspn(labelling, "01")]) {
        return mv_fail(error, MV_BAD_INPUT, "atlas.csv:%u: this is not a labelling", row->lines[0]);
    }
    gap_chart *own = (gap_chart *)charts + points;
    const double number = (double)g_ascii_strtoull(labelling, NULL, 2);
    *own = own->chart ? *own : start_gap_chart(points);
    mv_series_add(own->by_success[row->cells[1] == 1], number, row->cells[2]);
    own->unseen += row->cells[1] != 1 && isnan(row->cells[2]);
    if (points <= LONGEST_NAMED) {
        mv_axis_name(&own->chart->x, number, labelling);
        mv_range_include(&own->chart->x.range, number);
    }
    return MV_OK;
}

static void draw_gaps(const mv_saved_job *saved, mv_page *page) {
    gap_chart charts[LONGEST_LABELLING] = {0};
    mv_saved_job_scan(saved, page, "atlas.csv",
                      (const char *[]){"labelling", "solved", "gap", NULL}, take_labelling, charts);
    for (size_t points = 0; points < LONGEST_LABELLING; points++) {
        g_autoptr(mv_chart) chart = charts[points].chart;
        const json_t *stage = stage_of(saved, (double)points);
        if (chart && stage) {
            const size_t unseen = charts[points].unseen;
            mv_series_add(mv_chart_add(chart, MV_LEVELS, MV_INK, "Required"), 0,
                          mv_real_at(stage, "gap"));
            const mv_phrase missing =
                mv_say(" Not drawn: %s with no result.", mv_say_count((double)unseen).text);
            mv_page_figure(page, chart, mv_say("gaps-%zu", points).text,
                           mv_say("Gaps of %zu points", points).text, "%s of %s solved.%s%s",
                           mv_say_count(mv_real_at(stage, "solved")).text,
                           mv_say_count(mv_real_at(stage, "labellings")).text,
                           unseen ? missing.text : "",
                           *mv_saved_job_setting(saved, "task.gate") ? gate_names : "");
        }
    }
}

static double solved_labellings(const json_t *stages) {
    double solved = 0;
    for (size_t i = 0; i < json_array_size(stages); i++) {
        solved += mv_real_at(json_array_get(stages, i), "solved");
    }
    return solved;
}

static void list_repeat(const json_t *repeat, mv_page *page) {
    mv_page_cell(page, mv_say_count(solved_labellings(mv_json_at(repeat, "capacity"))).text);
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    mv_page_section(page, "Capacity");
    draw_shares(saved, page);
    list_stages(stages_of(saved), page);
    mv_page_section(page, "The gap of each labelling");
    draw_gaps(saved, page);
    mv_draw_repeats(saved, "Labellings solved", (const char *[]){"Labellings solved", NULL},
                    list_repeat, page);
}

static void compare(const mv_saved_job *saved, mv_overlay *overlay) {
    mv_chart *shares =
        mv_overlay_chart(overlay, "Capacity against N", "Points, N", "Labellings solved (%)",
                         "The share of the labellings of N points that were solved.");
    scale_to_all(shares);
    add_shares(saved, mv_overlay_line(overlay, shares));

    mv_chart *costs = mv_overlay_chart(overlay, "Capacity against evaluations", "Evaluations",
                                       "Labellings solved (%)", "Each folder at its own last N.");
    mv_range_include(&costs->y.range, 0);
    costs->x.logarithmic = true;
    const mv_history history = {"evaluations",
                                {{"solved", costs, overlay->index, overlay->legend}},
                                .stages = &sizes,
                                .alone = true,
                                .stage = mv_real_at(last_stage(saved), "points"),
                                .factor = percent_per_labelling};
    mv_history_plot(saved, &history, overlay->page);
}

const mv_report_kind mv_capacity_report = {"run", "capacity", "A capacity search",
                                           judge, draw,       compare};

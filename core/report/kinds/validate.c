/* The report of a validation: what a run expected, beside what another backend measured. */
#include "common/numeric/statistics.h"
#include "core/report/figures/best.h"
#include "core/report/figures/outputs.h"
#include "core/report/kind.h"

static void judge_labellings(const json_t *result, mv_overview *overview) {
    const double count = (double)json_array_size(mv_json_at(result, "labellings"));
    mv_overview_explain(overview, "%s of the %s solved labellings hold.",
                        mv_say_count(mv_real_at(result, "held")).text, mv_say_count(count).text);
    mv_overview_tile(overview, "Labellings", mv_say_count, count);
    mv_overview_tile(overview, "Held", mv_say_count, mv_real_at(result, "held"));
}

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    const json_t *result = saved->result, *holds = mv_json_at(result, "holds");
    mv_overview_state(overview,
                      !holds                ? MV_PLAIN
                      : json_is_true(holds) ? MV_GOOD
                                            : MV_POOR,
                      !holds ? (mv_json_at(result, "verdict") || mv_json_at(result, "labellings")
                                    ? "Undecided"
                                    : "Measured")
                      : json_is_true(holds) ? "The result holds"
                                            : "The result does not hold");
    mv_overview_explain(overview, "The result in %s, found on the backend %s, was measured on %s.",
                        mv_say_file(mv_text_at(result, "source.folder")).text,
                        mv_text_at(result, "source.backend"), mv_text_at(result, "backend"));
    if (mv_json_at(result, "labellings")) {
        judge_labellings(result, overview);
    } else if (mv_json_at(result, "rmse")) {
        mv_overview_explain(overview, "The outputs differ by %s (RMS).",
                            mv_say_current(mv_real_at(result, "rmse")).text);
    }
    if (mv_json_at(result, "verdict.readings_needed")) {
        mv_overview_explain(
            overview, "About %s may decide it.",
            mv_say_counted(mv_real_at(result, "verdict.readings_needed"), "reading").text);
    }
    if (fabs(mv_real_at(result, "verdict.drift")) > 0) {
        mv_overview_explain(overview, "The current drifted by %s during the readings.",
                            mv_say_current(mv_real_at(result, "verdict.drift")).text);
    }
    mv_figures shares[MV_SHARES];
    mv_figures_read(mv_json_at(result, "measured"), shares);
    mv_judge_shares(shares, mv_say_current, overview);
    mv_overview_tile(overview, "At the expected threshold", mv_say_percent,
                     mv_real_at(result, "accuracy_at_expected_threshold"));
    mv_overview_tile(overview, "Gap", mv_say_current, mv_real_at(result, "measured.gap"));
    mv_overview_tile(overview, "RMS difference", mv_say_current, mv_real_at(result, "rmse"));
    mv_overview_tile(overview, "Measurements", mv_say_count, mv_real_at(result, "measurements"));
}

typedef struct sides {
    mv_outputs expected, measured;
    mv_phrase expected_name, measured_name, which;
} sides;

static void draw_side_by_side(const mv_saved_job *saved, const sides *both, mv_page *page) {
    const double shift = 0.12;
    const size_t points = both->measured.points, readout = both->measured.readout;
    g_autoptr(mv_chart) chart = mv_chart_of_points(saved, points);
    mv_series *expected = mv_chart_add(chart, MV_CIRCLES, MV_GREY, both->expected_name.text);
    mv_series *measured = mv_chart_add(chart, MV_SQUARES, MV_GREEN, both->measured_name.text);

    for (size_t i = 0; i < points; i++) {
        mv_series_add(expected, (double)i - shift, mv_output(&both->expected, i));
        mv_series_add(measured, (double)i + shift, mv_output(&both->measured, i));
    }
    mv_add_deviations(chart, &both->measured, shift);
    mv_series_add(mv_chart_add(chart, MV_LEVELS, MV_INK, "Threshold"), 0,
                  readout == 0 ? mv_real_at(saved->result, "expected.threshold") : NAN);
    mv_page_figure(page, chart, mv_say("outputs-%zu", readout).text,
                   mv_say("Expected beside measured%s", both->which.text).text,
                   "The same control voltages on both. The threshold is the expected one.");
}

static void draw_agreement(const mv_saved_job *saved, const sides *both, mv_page *page) {
    const mv_outputs *measured = &both->measured;
    g_autoptr(mv_chart) chart = mv_chart_new("Expected current (nA)", "Measured current (nA)");
    mv_series *classes[2];
    mv_add_classes(chart, saved, measured->two_classes, classes);
    for (size_t i = 0; i < measured->points; i++) {
        mv_series_add(classes[mv_class(mv_real_in(measured->targets, i))],
                      mv_output(&both->expected, i), mv_output(measured, i));
    }
    mv_chart_add_diagonal(chart);
    mv_page_figure(page, chart, mv_say("agreement-%zu", measured->readout).text,
                   mv_say("Measured against expected%s", both->which.text).text,
                   "Points on the line agree.");
}

static void list_scores(const json_t *result, const sides *both, mv_page *page) {
    static const struct {
        const char *name, *key;
        mv_phrase (*say)(double value);
    } scores[] = {{"Training accuracy", "accuracy", mv_say_percent},
                  {"Gap", "gap", mv_say_current},
                  {"Threshold", "threshold", mv_say_current},
                  {"Correlation", "correlation", mv_say_real},
                  {"Fitness", "fitness", mv_say_real}};
    mv_page_columns(
        page, (const char *[]){"Score", both->expected_name.text, both->measured_name.text, NULL});
    for (size_t i = 0; i < G_N_ELEMENTS(scores); i++) {
        mv_page_row(page, scores[i].name);
        mv_page_cell(page,
                     scores[i].say(mv_real_at(mv_json_at(result, "expected"), scores[i].key)).text);
        mv_page_cell(page,
                     scores[i].say(mv_real_at(mv_json_at(result, "measured"), scores[i].key)).text);
    }
}

static void draw_outputs(const mv_saved_job *saved, mv_page *page) {
    const json_t *result = saved->result, *targets = mv_json_at(result, "targets");
    sides both = {mv_outputs_of(targets, mv_json_at(result, "expected")),
                  mv_outputs_of(targets, mv_json_at(result, "measured")),
                  mv_say("Expected (%s)", mv_text_at(result, "source.backend")),
                  mv_say("Measured (%s)", mv_text_at(result, "backend")),
                  {""}};
    const size_t drawn =
        mv_page_limit(page, both.measured.readouts, MV_MOST_READOUTS_DRAWN, "read-outs");
    for (size_t k = 0; k < drawn; k++) {
        both.expected.readout = both.measured.readout = k;
        both.which = both.measured.readouts > 1 ? mv_say(", read-out %zu", k) : both.which;
        if (both.measured.points <= MV_MOST_POINTS_IN_ORDER) {
            draw_side_by_side(saved, &both, page);
        }
        draw_agreement(saved, &both, page);
    }
    list_scores(result, &both, page);
}

static void draw_labellings(const json_t *labellings, mv_page *page) {
    g_autoptr(mv_chart) chart = mv_chart_new("Expected gap (nA)", "Measured gap (nA)");
    mv_series *held = mv_chart_add(chart, MV_CIRCLES, MV_BLUE, "Holds");
    mv_series *lost = mv_chart_add(chart, MV_SQUARES, MV_ORANGE, "Does not hold");
    mv_series *open = mv_chart_add(chart, MV_SQUARES, MV_GREY, "Undecided");
    for (size_t i = 0; i < json_array_size(labellings); i++) {
        const json_t *each = json_array_get(labellings, i);
        mv_series_add(json_is_true(mv_json_at(each, "holds")) ? held
                      : mv_json_at(each, "holds")             ? lost
                                                              : open,
                      mv_real_at(each, "expected_gap"), mv_real_at(each, "measured_gap"));
    }
    mv_chart_add_diagonal(chart);
    mv_page_figure(page, chart, "gaps", "Measured against expected gap",
                   "One mark for each labelling.");
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    mv_page_section(page, "Expected and measured");
    if (mv_json_at(saved->result, "expected")) {
        draw_outputs(saved, page);
    }
    draw_labellings(mv_json_at(saved->result, "labellings"), page);
}

const mv_report_kind mv_validate_report = {"validate", NULL, "A validation", judge, draw, NULL};

#include "core/report/figures/best.h"

#include "core/report/figures/outputs.h"

enum { MOST_CONTROLS_LISTED = 64, LONGEST_CRITERION = 20 };

size_t mv_control_electrode(const mv_saved_job *saved, size_t control) {
    return mv_size_in(mv_json_at(saved->result, "device.controls"), control);
}

bool mv_lower_is_better(const mv_saved_job *saved) {
    return strcmp(mv_text_at(saved->result, "criterion.direction"), "lower") == 0;
}

mv_phrase mv_fitness_title(const mv_saved_job *saved) {
    const char *name = mv_text_at(saved->result, "criterion.name");
    return mv_say("Fitness (%s)", mv_say_shortened(name, LONGEST_CRITERION).text);
}

static void explain_classes(const mv_solution *best, const mv_outputs *outputs,
                            mv_overview *overview) {
    const mv_range gap = mv_outputs_gap(outputs);
    const bool split =
        !isnan(best->shares[MV_VALIDATION].accuracy) || !isnan(best->shares[MV_TESTING].accuracy);
    const double accuracy = best->shares[MV_TRAINING].accuracy;
    const mv_phrase points =
        mv_say_counted((double)outputs->points, split ? "training point" : "point");
    if (accuracy == 1 && outputs->readouts == 1) {
        mv_overview_explain(overview,
                            "All %s are classified correctly, with %s between the classes%s.",
                            points.text, mv_say_current(gap.high - gap.low).text,
                            best->quality.threshold.inverted ? ", but inverted" : "");
    } else {
        mv_overview_explain(overview, "%s of the %s are classified correctly%s.",
                            mv_say_percent(accuracy).text, points.text,
                            outputs->readouts > 1 ? ", as a mean over the read-outs" : "");
    }
}

void mv_judge_shares(const mv_figures shares[MV_SHARES], mv_phrase (*say_error)(double value),
                     mv_overview *overview) {
    static const char *const accuracies[] = {"Training accuracy", "Validation accuracy",
                                             "Test accuracy"};
    static const char *const errors[] = {"Training RMSE", "Validation RMSE", "Test RMSE"};
    size_t telling = 0;
    for (size_t share = 0; share < MV_SHARES; share++) {
        mv_overview_tile(overview, accuracies[share], mv_say_percent, shares[share].accuracy);
        mv_overview_tile(overview, errors[share], say_error, shares[share].rmse);
        telling = isnan(shares[share].accuracy) ? telling : share;
    }
    const mv_figures *own = &shares[telling];
    if (!isnan(own->interval.low)) {
        mv_overview_explain(
            overview, "One reading gets %s of the %s points right (95%% interval: %s to %s).",
            mv_say_percent(own->accuracy).text, mv_share_names[telling],
            mv_say_percent(own->interval.low).text, mv_say_percent(own->interval.high).text);
    }
}

bool mv_judge_best(const mv_saved_job *saved, mv_overview *overview) {
    const json_t *object = mv_json_at(saved->result, "best");
    const mv_outputs outputs = mv_outputs_of(mv_json_at(saved->result, "targets"), object);
    g_auto(mv_solution) best;
    mv_solution_read(object, &best);
    if (!best.found) {
        mv_overview_state(overview, MV_POOR, "No usable result");
        if (mv_real_at(saved->result, "evaluations") > 0) {
            mv_overview_explain(overview,
                                "Every set of voltages gave outputs that were clipped, all "
                                "equal or not finite.");
        }
        return false;
    }
    if (outputs.two_classes && !isnan(best.shares[MV_TRAINING].accuracy)) {
        explain_classes(&best, &outputs, overview);
    } else {
        mv_overview_explain(overview, "The outputs follow the targets with a correlation of %s.",
                            mv_say_real(best.quality.correlation).text);
    }
    mv_judge_shares(best.shares, mv_say_current, overview);
    mv_overview_tile(overview, "Gap", mv_say_current, best.quality.gap);
    mv_overview_tile(overview, "Correlation", mv_say_real, best.quality.correlation);
    mv_overview_tile(overview, "Fitness", mv_say_real, best.fitness);
    mv_overview_tile(overview, "Fitness SD", mv_say_real, best.fitness_std);
    return true;
}

void mv_judge_cost(const mv_saved_job *saved, mv_overview *overview) {
    mv_overview_tile(overview, "Evaluations", mv_say_count,
                     mv_real_at(saved->result, "evaluations"));
    mv_overview_tile(overview, "Measurements", mv_say_count,
                     mv_real_at(saved->result, "measurements"));
}

static void add_voltages(const mv_saved_job *saved, mv_series *series, double shift) {
    const json_t *controls = mv_json_at(saved->result, "best.controls");
    for (size_t i = 0; i < json_array_size(controls); i++) {
        mv_series_add(series, (double)mv_control_electrode(saved, i) + shift,
                      mv_real_in(controls, i));
    }
}

static void add_ranges(const mv_saved_job *saved, mv_chart *chart, const char *key,
                       mv_colour colour, const char *legend) {
    const json_t *electrodes = mv_json_at(saved->result, key);
    const json_t *ranges = mv_json_at(saved->result, "device.ranges");
    mv_series *bars = mv_chart_add(chart, MV_BARS, colour, legend);
    for (size_t i = 0; i < json_array_size(electrodes); i++) {
        const size_t electrode = mv_size_in(electrodes, i);
        const mv_range range = mv_range_in(ranges, electrode);
        if (range.low <= range.high) {
            mv_series_add(bars, (double)electrode, range.low);
            mv_series_add(bars, (double)electrode, range.high);
        }
    }
}

static void draw_voltages(const mv_saved_job *saved, mv_page *page) {
    const json_t *controls = mv_json_at(saved->result, "best.controls");
    g_autoptr(mv_chart) chart = mv_chart_new("Electrode", "Voltage (V)");
    g_autoptr(GString) list = g_string_new(NULL);
    const double electrodes = (double)json_array_size(mv_json_at(saved->result, "device.ranges"));
    chart->x.whole = true;
    chart->x.range = (mv_range){-0.15, electrodes - 0.85};
    add_ranges(saved, chart, "device.controls", MV_BLUE, "Control range");
    add_ranges(saved, chart, "device.inputs", MV_GREY, "Input range");
    add_voltages(saved, mv_chart_add(chart, MV_CIRCLES, MV_INK, "Best"), 0);
    for (size_t i = 0; i < MIN(json_array_size(controls), MOST_CONTROLS_LISTED); i++) {
        g_string_append_printf(list, "%s%zu\u00A0at\u00A0%s", i ? ", " : "Electrode ",
                               mv_control_electrode(saved, i),
                               mv_say_volts(mv_real_in(controls, i)).text);
    }
    mv_page_figure(page, chart, "voltages", "Control voltages", "%s%s", list->str,
                   json_array_size(controls) > MOST_CONTROLS_LISTED ? "…" : ".");
}

void mv_draw_best(const mv_saved_job *saved, mv_page *page) {
    if (!mv_json_at(saved->result, "best")) {
        return;
    }
    mv_draw_outputs(saved, page);
    MV_DRAW(held_out, saved, page);
    MV_DRAW(decision_map, saved, page);
    draw_voltages(saved, page);
    MV_DRAW(tolerance, saved, page);
}

void mv_compare_best(const mv_saved_job *saved, mv_overlay *overlay) {
    const double spread = 0.6;
    mv_chart *chart = mv_overlay_chart(overlay, "Best control voltages", "Electrode", "Voltage (V)",
                                       "Where each folder's best result holds its controls.");
    const mv_shape shape = overlay->index / MV_GREY % 2 ? MV_SQUARES : MV_CIRCLES;
    chart->x.whole = true;
    add_voltages(saved, mv_chart_add(chart, shape, overlay->index % MV_GREY, overlay->legend),
                 spread * (((double)overlay->index + 0.5) / (double)overlay->count - 0.5));
}

#include "core/report/figures/outputs.h"

#include "common/numeric/statistics.h"

enum { LONGEST_CLASS = 29 };

mv_outputs mv_outputs_of(const json_t *targets, const json_t *owner) {
    const json_t *own = mv_json_at(owner, "outputs_std");
    mv_outputs outputs = {.targets = targets,
                          .values = mv_json_at(owner, "outputs"),
                          .deviations = own ? own : mv_json_at(owner, "remeasured.outputs_std"),
                          .two_classes = true};
    outputs.points = json_array_size(targets);
    outputs.readouts = outputs.points ? json_array_size(outputs.values) / outputs.points : 0;
    for (size_t i = 0; i < outputs.points; i++) {
        const double target = mv_real_in(targets, i);
        outputs.two_classes &= target == 0 || target == 1;
    }
    return outputs;
}

double mv_output(const mv_outputs *outputs, size_t point) {
    return mv_real_in(outputs->values, point * outputs->readouts + outputs->readout);
}

static size_t class_of(const mv_outputs *outputs, size_t point) {
    return mv_class(mv_real_in(outputs->targets, point));
}

mv_range mv_outputs_gap(const mv_outputs *outputs) {
    mv_range classes[2] = {MV_EMPTY_RANGE, MV_EMPTY_RANGE};
    for (size_t i = 0; i < outputs->points; i++) {
        mv_range_include(&classes[class_of(outputs, i)], mv_output(outputs, i));
    }
    const bool upper = classes[1].high > classes[0].high;
    const mv_range gap = {classes[!upper].high, classes[upper].low};
    return gap.low < gap.high && isfinite(gap.high - gap.low) ? gap : MV_EMPTY_RANGE;
}

static mv_phrase class_name(const mv_saved_job *saved, size_t target) {
    const char *word =
        json_string_value(json_array_get(mv_json_at(saved->result, "classes"), target));
    return word ? mv_say_shortened(word, LONGEST_CLASS) : mv_say("Target %zu", target);
}

void mv_add_classes(mv_chart *chart, const mv_saved_job *saved, bool two_classes,
                    mv_series *classes[2]) {
    if (!two_classes) {
        classes[0] = classes[1] =
            mv_chart_add(chart, MV_CIRCLES, chart->field ? MV_WHITE : MV_BLUE, NULL);
        return;
    }

    classes[0] = mv_chart_add(chart, MV_CIRCLES, MV_BLUE, class_name(saved, 0).text);
    classes[1] = mv_chart_add(chart, MV_SQUARES, MV_ORANGE, class_name(saved, 1).text);
}

void mv_add_deviations(mv_chart *chart, const mv_outputs *outputs, double shift) {
    mv_series *whiskers = mv_chart_add(chart, MV_WHISKERS, MV_INK, "± 1 SD");
    for (size_t i = 0; i < outputs->points && outputs->points <= MV_MOST_POINTS_IN_ORDER; i++) {
        const double middle = mv_output(outputs, i);
        const double reach =
            mv_real_in(outputs->deviations, i * outputs->readouts + outputs->readout);
        if (reach > 0) {
            mv_series_add(whiskers, (double)i + shift, middle - reach);
            mv_series_add(whiskers, (double)i + shift, middle + reach);
        }
    }
}

mv_chart *mv_chart_of_points(const mv_saved_job *saved, size_t points) {
    static const char *const corners[] = {"(−1, −1)", "(−1, 1)", "(1, −1)", "(1, 1)"};
    const bool gate = *mv_saved_job_setting(saved, "task.gate");
    const bool sorted = points > MV_MOST_POINTS_IN_ORDER;
    mv_chart *chart = mv_chart_new(gate     ? "Inputs"
                                   : sorted ? "Training point, ordered by target"
                                            : "Training point",
                                   "Output current (nA)");
    chart->x.whole = true;
    chart->x.range = (mv_range){-0.3, (double)points - 0.7};
    for (size_t i = 0; gate && i < G_N_ELEMENTS(corners); i++) {
        mv_axis_name(&chart->x, (double)i, corners[i]);
    }
    return chart;
}

static void add_points(mv_chart *chart, const mv_outputs *outputs, const mv_saved_job *saved) {
    mv_series *classes[2];
    mv_add_classes(chart, saved, true, classes);
    const bool sorted = outputs->points > MV_MOST_POINTS_IN_ORDER;
    size_t placed = 0;
    for (size_t target = 0; target < 2; target++) {
        for (size_t i = 0; i < outputs->points; i++) {
            if (class_of(outputs, i) == target) {
                mv_series_add(classes[target], (double)(sorted ? placed++ : i),
                              mv_output(outputs, i));
            }
        }
    }
    mv_add_deviations(chart, outputs, 0);
}

static mv_chart *chart_of_classes(const mv_outputs *outputs, const mv_saved_job *saved,
                                  double threshold) {
    mv_chart *chart = mv_chart_of_points(saved, outputs->points);
    const mv_range gap = mv_outputs_gap(outputs);
    mv_series *band = mv_chart_add(chart, MV_BAND, MV_GREEN, "Gap");
    mv_series_add(band, 0, gap.low);
    mv_series_add(band, 0, gap.high);
    mv_series_add(mv_chart_add(chart, MV_LEVELS, MV_INK, "Threshold"), 0, threshold);
    add_points(chart, outputs, saved);
    return chart;
}

static mv_chart *chart_of_values(const mv_outputs *outputs) {
    mv_chart *chart = mv_chart_new("Target (nA)", "Output current (nA)");
    mv_series *points = mv_chart_add(chart, MV_CIRCLES, MV_BLUE, NULL);
    for (size_t i = 0; i < outputs->points; i++) {
        mv_series_add(points, mv_real_in(outputs->targets, i), mv_output(outputs, i));
    }
    return chart;
}

static mv_phrase describe_threshold(const mv_saved_job *saved) {
    const json_t *best = mv_json_at(saved->result, "best");
    return mv_say(" %s is read %s %s.", class_name(saved, 1).text,
                  json_is_true(mv_json_at(best, "inverted")) ? "below" : "above",
                  mv_say_current(mv_real_at(best, "threshold")).text);
}

static mv_phrase describe_gap(const mv_outputs *outputs) {
    const mv_range gap = mv_outputs_gap(outputs);
    return gap.low < gap.high
               ? mv_say("The classes are %s apart.", mv_say_current(gap.high - gap.low).text)
               : mv_say("The classes overlap.");
}

void mv_draw_outputs(const mv_saved_job *saved, mv_page *page) {
    const json_t *best = mv_json_at(saved->result, "best");
    mv_outputs outputs = mv_outputs_of(mv_json_at(saved->result, "targets"), best);
    const size_t drawn = mv_page_limit(page, outputs.readouts, MV_MOST_READOUTS_DRAWN, "read-outs");
    for (; outputs.readout < drawn; outputs.readout++) {
        const double threshold = outputs.readout == 0 ? mv_real_at(best, "threshold") : NAN;
        const mv_phrase name =
            outputs.readout ? mv_say("outputs-%zu", outputs.readout) : mv_say("outputs");
        const mv_phrase title = outputs.readouts > 1
                                    ? mv_say("Read-out %zu against targets", outputs.readout)
                                    : mv_say("Outputs against targets");
        g_autoptr(mv_chart) chart = outputs.two_classes
                                        ? chart_of_classes(&outputs, saved, threshold)
                                        : chart_of_values(&outputs);
        mv_page_figure(page, chart, name.text, title.text, "%s%s",
                       outputs.two_classes ? describe_gap(&outputs).text : "Each training point.",
                       outputs.two_classes && isfinite(threshold) ? describe_threshold(saved).text
                                                                  : "");
    }
}

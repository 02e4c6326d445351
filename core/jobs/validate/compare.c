/* Sets what was measured beside what the run found. */
#include "common/system/text.h"
#include "core/jobs/validate/validation.h"
#include "core/search/describe.h"

enum { MOST_ROWS_PRINTED = 16 };

static json_t *describe_expected(json_t *best) {
    static const char *const keys[] = {"outputs",  "fitness",   "correlation", "gap",
                                       "accuracy", "threshold", "inverted"};
    json_t *expected = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        json_object_set(expected, keys[i], json_object_get(best, keys[i]));
    }
    return expected;
}

static json_t *describe_measured(const mv_finding *finding, size_t count) {
    json_t *measured =
        mv_describe_genome(NULL, 0, finding->fitness, finding->quality, finding->outputs, count);
    json_object_del(measured, "controls");
    json_object_set_new(measured, "outputs_std", mv_json_reals(finding->outputs_std, count));
    return measured;
}

/* Returns the RMSE. */
static double tabulate_outputs(const mv_finding *finding, const json_t *expected, size_t readouts,
                               GString *table, GString *summary) {
    const size_t count = json_array_size(expected);
    g_string_append(table, "point,readout,target,expected,measured,measured_std\n");
    if (count <= MOST_ROWS_PRINTED) {
        g_string_append(summary, "point  target  expected (nA)  measured (nA)\n");
    }
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double row[] = {finding->targets[i / readouts], mv_real_in(expected, i),
                              finding->outputs[i], finding->outputs_std[i]};
        squares += (row[2] - row[1]) * (row[2] - row[1]);
        g_string_append_printf(table, "%zu,%zu", i / readouts, i % readouts);
        mv_append_cells(table, row, G_N_ELEMENTS(row));
        g_string_append_c(table, '\n');
        if (count <= MOST_ROWS_PRINTED) {
            g_string_append_printf(summary, "%5zu  %6g  %13.3f  %13.3f", i / readouts, row[0],
                                   row[1], row[2]);
            g_string_append_printf(summary, isfinite(row[3]) ? " +- %.3f\n" : "\n", row[3]);
        }
    }
    return sqrt(squares / (double)count);
}

/* Like the threshold itself, this is of the first read-out. */
static double accuracy_at(const mv_threshold *threshold, const mv_finding *finding, size_t points,
                          size_t readouts) {
    g_autofree double *column = g_new(double, points);
    for (size_t i = 0; i < points; i++) {
        column[i] = finding->outputs[i * readouts];
    }
    return mv_threshold_accuracy(threshold, column, finding->targets, points);
}

static void judge_classes(const mv_validation *validation, const mv_finding *finding,
                          const json_t *best, json_t *result, GString *summary) {
    const mv_experiment *experiment = validation->experiment;
    const mv_threshold expected = {mv_real_at(best, "threshold"),
                                   json_is_true(json_object_get(best, "inverted")),
                                   mv_real_at(best, "accuracy")};
    const mv_threshold *measured = &finding->quality.threshold;
    const double at_expected =
        accuracy_at(&expected, finding, experiment->tasks[finding->stage]->train.count,
                    experiment->info->readouts);
    const bool holds = measured->accuracy == 1 && measured->inverted == expected.inverted;
    json_object_set_new(result, "accuracy_at_expected_threshold", mv_json_real(at_expected));
    const bool no_gate = expected.accuracy < 1 && measured->accuracy < 1;
    json_object_set_new(result, "holds", no_gate ? json_null() : json_boolean(holds));
    g_string_append_printf(summary, "Gap %.3f nA, against %.3f nA\n", finding->quality.gap,
                           mv_real_at(best, "gap"));
    g_string_append_printf(summary,
                           "Accuracy %.4g%%, against %.4g%%; %.4g%% at the run's own threshold\n",
                           100 * measured->accuracy, 100 * expected.accuracy, 100 * at_expected);
    g_string_append(summary, holds     ? "The gate holds.\n"
                             : no_gate ? "The classes overlap, as they did in the run.\n"
                             : measured->accuracy == 1
                                 ? "The gate does NOT hold: its output is inverted.\n"
                                 : "The gate does NOT hold.\n");
}

static void compare_best(const mv_validation *validation, const mv_finding *finding, json_t *result,
                         GString *table, GString *summary) {
    const mv_experiment *experiment = validation->experiment;
    const size_t points = experiment->tasks[finding->stage]->train.count;
    const size_t readouts = experiment->info->readouts;
    json_t *best = json_object_get(validation->original, "best");
    const double rmse =
        tabulate_outputs(finding, json_object_get(best, "outputs"), readouts, table, summary);
    json_object_update_new(
        result,
        json_pack("{so so so so so sn}", "controls",
                  mv_json_reals(finding->controls, experiment->layout.control_count), "targets",
                  mv_json_reals(finding->targets, points), "expected", describe_expected(best),
                  "measured", describe_measured(finding, points * readouts), "rmse",
                  mv_json_real(rmse), "holds"));
    json_object_set(result, "classes", json_object_get(validation->original, "classes"));
    g_string_append_printf(summary, "RMSE %.3f nA\nCorrelation %.4f, against %.4f\n", rmse,
                           finding->quality.correlation, mv_real_at(best, "correlation"));
    if (experiment->task->two_classes) {
        judge_classes(validation, finding, best, result, summary);
    }
}

static void compare_labellings(const GArray *findings, json_t *result, GString *table,
                               GString *summary) {
    json_t *labellings = json_array();
    size_t held = 0;
    g_string_append(table, "labelling,expected_gap,measured_gap,holds\n");
    for (guint i = 0; i < findings->len; i++) {
        const mv_finding *finding = &g_array_index(findings, mv_finding, i);
        const double gaps[] = {finding->expected_gap, finding->quality.gap};
        const bool holds = gaps[1] > 0;
        held += holds;
        json_array_append_new(labellings,
                              json_pack("{ss so so sb}", "labelling", finding->labelling,
                                        "expected_gap", mv_json_real(gaps[0]), "measured_gap",
                                        mv_json_real(gaps[1]), "holds", holds));
        mv_append_cells(g_string_append(table, finding->labelling), gaps, G_N_ELEMENTS(gaps));
        g_string_append(table, holds ? ",1\n" : ",0\n");
        if (findings->len <= MOST_ROWS_PRINTED) {
            g_string_append_printf(summary, "%s  gap %.3f nA, against %.3f nA%s\n",
                                   finding->labelling, gaps[1], gaps[0],
                                   holds ? "" : ": does NOT hold");
        }
    }
    json_object_update_new(result, json_pack("{so sI sb}", "labellings", labellings, "held",
                                             (json_int_t)held, "holds", held == findings->len));
    g_string_append_printf(summary, "%zu of the %u solved labellings hold.\n", held, findings->len);
}

void mv_validation_compare(const mv_validation *validation, json_t *result, GString *table,
                           GString *summary) {
    const mv_finding *first = &g_array_index(validation->findings, mv_finding, 0);
    if (first->labelling) {
        compare_labellings(validation->findings, result, table, summary);
    } else {
        compare_best(validation, first, result, table, summary);
    }
}

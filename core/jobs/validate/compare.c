/* Sets what was measured beside what the run found. */
#include "core/jobs/validate/validation.h"
#include "core/search/genome_reader.h"

enum { MOST_ROWS_PRINTED = 16 };

static json_t *describe_side(const mv_solution *solution, const mv_task *task) {
    json_t *side = mv_solution_describe(solution, task);
    json_object_del(side, "controls");
    json_object_del(side, "remeasured");
    json_object_del(side, "verdict");
    return side;
}

static void describe_verdict(const mv_verdict *verdict, json_t *object) {
    json_object_set_new(object, "holds", mv_answer_describe(verdict->answer));
    if (verdict->readings > 0) {
        json_object_set_new(object, "verdict", mv_verdict_describe(verdict));
    }
}

static mv_status publish_best(const mv_validation *self, json_t *result, GString *table,
                              mv_error *error) {
    const mv_finding *finding = mv_validation_finding(self, 0);
    const mv_task *task = self->experiment->tasks[finding->stage];
    const mv_solution *measured = &self->measured->solution;
    const size_t readouts = self->experiment->info->readouts;
    g_string_append(table, "point,readout,target,expected,measured,measured_std\n");
    double squares = 0;
    for (size_t i = 0; i < measured->output_count; i++) {
        const double row[] = {finding->targets[i / readouts], finding->solution.outputs[i],
                              measured->outputs[i], measured->outputs_std[i]};
        squares += (row[2] - row[1]) * (row[2] - row[1]);
        g_string_append_printf(table, "%zu,%zu", i / readouts, i % readouts);
        mv_append_cells(table, row, G_N_ELEMENTS(row));
        g_string_append_c(table, '\n');
    }
    json_object_update_new(result,
                           json_pack("{so so so so so}", "controls",
                                     mv_json_reals(measured->controls, measured->control_count),
                                     "targets", mv_json_reals(finding->targets, task->train.count),
                                     "expected", describe_side(&finding->solution, task),
                                     "measured", describe_side(measured, task), "rmse",
                                     mv_json_real(sqrt(squares / (double)measured->output_count))));
    json_object_set_new(json_object_get(result, "measured"), "outputs_std",
                        mv_json_reals(measured->outputs_std, measured->output_count));
    describe_verdict(&measured->verdict, result);
    json_object_set(result, "classes", json_object_get(self->source.result, "classes"));
    if (task->two_classes) {
        json_object_set_new(result, "accuracy_at_expected_threshold",
                            mv_json_real(self->measured->at_expected));
    }
    g_auto(mv_genome_reader) reader;
    mv_genome_reader_init(&reader, self->experiment, measured->controls, &task->train,
                          measured->outputs, 0, "", 0);
    g_autoptr(GString) text =
        mv_predictions_text(task, &reader.base.decoder, (const double *)measured->readings->data);
    return mv_folder_write(self->work.folder, "predictions.csv", text, error);
}

static void publish_labellings(const mv_validation *self, json_t *result, GString *table) {
    json_t *labellings = json_array();
    size_t counts[MV_UNDECIDED + 1] = {0};
    g_string_append(table, "labelling,expected_gap,measured_gap,holds\n");
    for (size_t i = 0; i < self->done; i++) {
        const mv_finding *finding = mv_validation_finding(self, i);
        const mv_solution *measured = &self->measured[i].solution;
        const double gaps[] = {finding->solution.quality.gap, measured->quality.gap};
        const uint64_t answer = measured->verdict.answer;
        json_t *entry = json_pack("{ss so so}", "labelling", finding->name, "expected_gap",
                                  mv_json_real(gaps[0]), "measured_gap", mv_json_real(gaps[1]));
        describe_verdict(&measured->verdict, entry);
        json_array_append_new(labellings, entry);
        counts[answer]++;
        mv_append_cells(g_string_append(table, finding->name), gaps, G_N_ELEMENTS(gaps));
        g_string_append(table, answer == MV_HOLDS ? ",1\n" : answer == MV_FAILS ? ",0\n" : ",\n");
    }
    const uint64_t answer = counts[MV_FAILS] > 0                      ? MV_FAILS
                            : counts[MV_HOLDS] == self->findings->len ? MV_HOLDS
                                                                      : MV_UNDECIDED;
    json_object_update_new(result, json_pack("{so sI so}", "labellings", labellings, "held",
                                             (json_int_t)counts[MV_HOLDS], "holds",
                                             mv_answer_describe(answer)));
}

mv_status mv_validation_publish(mv_work *work, const char *stop_reason, json_t *result,
                                mv_error *error) {
    const mv_validation *self = (mv_validation *)work;
    mv_source_run_describe(&self->source, work, result);
    json_object_update_new(result, json_pack("{sI sI}", "readouts",
                                             (json_int_t)self->experiment->info->readouts, "times",
                                             (json_int_t)self->times));
    if (!stop_reason || self->done == 0) {
        return MV_OK;
    }
    g_autoptr(GString) table = g_string_new(NULL);
    if (mv_validation_finding(self, 0)->name) {
        publish_labellings(self, result, table);
    } else {
        MV_TRY(publish_best(self, result, table, error));
    }
    return mv_folder_write(work->folder, "validation.csv", table, error);
}

static void summarise_answer(const mv_validation *self, const mv_solution *expected,
                             GString *text) {
    const mv_solution *measured = &self->measured->solution;
    const mv_threshold *threshold = &measured->quality.threshold;
    const bool of_accuracy = mv_config_get(self->work.config, "stop.accuracy") != NULL;
    const bool flipped = !of_accuracy && threshold->accuracy == 1 &&
                         threshold->inverted != expected->quality.threshold.inverted;
    if (!self->measured->claims) {
        g_string_append(text, "The classes overlap, as they did in the run. To have an accuracy "
                              "decided, add --set stop.accuracy=A.\n");
    } else {
        mv_verdict_summarise(&measured->verdict, of_accuracy ? "accuracy" : "gate",
                             flipped ? ": its output is inverted" : "", text);
    }
}

static void summarise_best(const mv_validation *self, const json_t *result, GString *text) {
    const mv_finding *finding = mv_validation_finding(self, 0);
    const mv_solution *expected = &finding->solution, *measured = &self->measured->solution;
    const size_t readouts = self->experiment->info->readouts;
    for (size_t i = 0; measured->output_count <= MOST_ROWS_PRINTED && i < measured->output_count;
         i++) {
        g_string_append(text, i == 0 ? "point  target  expected (nA)  measured (nA)\n" : "");
        g_string_append_printf(text, "%5zu  %6g  %13.3f  %13.3f", i / readouts,
                               finding->targets[i / readouts], expected->outputs[i],
                               measured->outputs[i]);
        g_string_append_printf(text, isfinite(measured->outputs_std[i]) ? " +- %.3f\n" : "\n",
                               measured->outputs_std[i]);
    }
    g_string_append_printf(text, "RMSE %.3f nA\nCorrelation %.4f, against %.4f\n",
                           mv_real_at(result, "rmse"), measured->quality.correlation,
                           expected->quality.correlation);
    if (self->experiment->task->two_classes) {
        g_string_append_printf(text, "Gap %.3f nA, against %.3f nA\n", measured->quality.gap,
                               expected->quality.gap);
        g_string_append_printf(text,
                               "Accuracy %.4g%% on the training points, against %.4g%%; %.4g%% at "
                               "the run's own threshold\n",
                               100 * measured->shares[MV_TRAINING].accuracy,
                               100 * expected->shares[MV_TRAINING].accuracy,
                               100 * self->measured->at_expected);
    }
    if (!self->experiment->task->two_classes ||
        !isnan(measured->shares[MV_TRAINING].interval.low)) {
        mv_figures_summarise(measured->shares, " nA", text);
    }
    if (self->experiment->task->two_classes) {
        summarise_answer(self, expected, text);
    }
}

static void summarise_labellings(const mv_validation *self, const json_t *result, GString *text) {
    uint64_t undecided = 0, needed = 0;
    for (size_t i = 0; i < self->done; i++) {
        const mv_finding *finding = mv_validation_finding(self, i);
        const mv_solution *measured = &self->measured[i].solution;
        const uint64_t answer = measured->verdict.answer;
        undecided += answer == MV_UNDECIDED;
        needed = MAX(needed, measured->verdict.needed);
        if (self->findings->len <= MOST_ROWS_PRINTED) {
            g_string_append_printf(text, "%s  gap %.3f nA, against %.3f nA%s\n", finding->name,
                                   measured->quality.gap, finding->solution.quality.gap,
                                   answer == MV_HOLDS   ? ""
                                   : answer == MV_FAILS ? ": does NOT hold"
                                                        : ": undecided");
        }
    }
    g_string_append_printf(text, "%zu of the %u solved labellings hold.\n",
                           mv_size_at(result, "held"), self->findings->len);
    if (undecided > 0) {
        g_string_append_printf(
            text,
            "%" G_GUINT64_FORMAT " are undecided; more readings may decide them: add --set "
            "stop.measurements=%" G_GUINT64_FORMAT "\n",
            undecided, MAX(needed * self->findings->len, 2 * mv_size_at(result, "measurements")));
    }
}

void mv_validation_summarise(mv_work *work, const json_t *result, GString *text) {
    const mv_validation *self = (mv_validation *)work;
    g_string_append_printf(text, "Found on %s; measured on %s", self->source.backend,
                           mv_text_at(result, "backend"));
    g_string_append_printf(text, self->times > 1 ? ", in %zu readings\n" : "\n",
                           mv_size_at(result, "measurements"));
    if (self->done > 0) {
        (mv_validation_finding(self, 0)->name ? summarise_labellings : summarise_best)(self, result,
                                                                                       text);
    }
}

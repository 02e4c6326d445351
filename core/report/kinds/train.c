/* The report of a surrogate's training. */
#include "core/report/figures/history.h"
#include "core/report/figures/outputs.h"
#include "core/report/kind.h"

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    const json_t *result = saved->result, *errors = mv_json_at(result, "rmse");
    const char *share = mv_json_at(errors, "test")         ? "test"
                        : mv_json_at(errors, "validation") ? "validation"
                                                           : "train";
    const double rmse = mv_real_at(errors, share), spread = mv_real_at(result, "current_std");
    const char *readings = strcmp(share, "train") == 0 ? "training" : share;
    mv_overview_state(
        overview, MV_PLAIN,
        mv_say("An error of %s on the %s readings", mv_say_current(rmse).text, readings).text);
    if (isfinite(rmse)) {
        mv_overview_explain(overview,
                            "The RMS error is %s of the currents' standard deviation, %s.",
                            mv_say_percent(rmse / spread).text, mv_say_current(spread).text);
    }
    mv_overview_tile(overview, "Training RMSE", mv_say_current, mv_real_at(errors, "train"));
    mv_overview_tile(overview, "Validation RMSE", mv_say_current, mv_real_at(errors, "validation"));
    mv_overview_tile(overview, "Test RMSE", mv_say_current, mv_real_at(errors, "test"));
    mv_overview_tile(overview, "Readings", mv_say_count, mv_real_at(result, "readings.read"));
    mv_overview_tile(overview, "Epochs", mv_say_count, mv_real_at(result, "epochs"));
    mv_overview_tile(overview, "Best epoch", mv_say_count, mv_real_at(result, "best_epoch"));
    mv_overview_tile(overview, "Parameters", mv_say_count,
                     mv_real_at(result, "network.parameters"));
}

static void draw_loss(const mv_saved_job *saved, mv_page *page) {
    g_autoptr(mv_chart) chart = mv_chart_new("Epoch", "RMS error (nA)");
    chart->y.logarithmic = true;
    const mv_history history = {"epoch", .curves = {{"train_rmse", chart, 0, "Training"},
                                                    {"validation_rmse", chart, 1, "Validation"}}};
    mv_history_plot(saved, &history, page);
    mv_page_figure(page, chart, "loss", "Loss",
                   "The error after each pass over the training readings.");
}

static mv_status take_prediction(void *context, const mv_table *row, mv_error *error) {
    (void)error;
    mv_series **series = context;
    mv_series_add(series[0], row->cells[0], row->cells[1]);
    mv_series_add(series[1], row->cells[0], row->cells[1] - row->cells[0]);
    return MV_OK;
}

static void draw_predictions(const mv_saved_job *saved, size_t readout, bool several,
                             mv_page *page) {
    g_autoptr(mv_chart) fit = mv_chart_new("Measured current (nA)", "Predicted current (nA)");
    g_autoptr(mv_chart) rest = mv_chart_new("Measured current (nA)", "Predicted − measured (nA)");
    mv_series *series[] = {mv_chart_add(fit, MV_CIRCLES, MV_BLUE, NULL),
                           mv_chart_add(rest, MV_CIRCLES, MV_BLUE, NULL)};
    const mv_phrase measured = mv_say("measured_%zu", readout),
                    predicted = mv_say("predicted_%zu", readout);
    const mv_phrase which = several ? mv_say(", read-out %zu", readout) : (mv_phrase){""};
    mv_saved_job_scan(saved, page, "predictions.csv",
                      (const char *[]){measured.text, predicted.text, NULL}, take_prediction,
                      series);
    mv_chart_add_diagonal(fit);
    mv_series_add(mv_chart_add(rest, MV_LEVELS, MV_INK, NULL), 0, 0);
    mv_page_figure(page, fit, mv_say("predictions-%zu", readout).text,
                   mv_say("Predicted against measured%s", which.text).text,
                   "The readings in predictions.csv.");
    mv_page_figure(page, rest, mv_say("residuals-%zu", readout).text,
                   mv_say("Residuals%s", which.text).text,
                   "A pattern here is something that the network has not learnt.");
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    const size_t readouts = mv_size_at(saved->result, "network.readouts");
    mv_page_section(page, "The fit");
    draw_loss(saved, page);
    const size_t drawn = mv_page_limit(page, readouts, MV_MOST_READOUTS_DRAWN, "read-outs");
    for (size_t i = 0; i < drawn; i++) {
        draw_predictions(saved, i, readouts > 1, page);
    }
}

static void compare(const mv_saved_job *saved, mv_overlay *overlay) {
    mv_chart *training = mv_overlay_chart(overlay, "Training loss", "Epoch", "RMS error (nA)",
                                          "On the readings that were fitted.");
    mv_chart *validation = mv_overlay_chart(overlay, "Validation loss", "Epoch", "RMS error (nA)",
                                            "On readings that were held out.");
    training->y.logarithmic = validation->y.logarithmic = true;
    const mv_history history = {
        "epoch", .curves = {{"train_rmse", training, overlay->index, overlay->legend},
                            {"validation_rmse", validation, overlay->index, overlay->legend}}};
    mv_history_plot(saved, &history, overlay->page);
}

const mv_report_kind mv_train_report = {"train", NULL, "A training", judge, draw, compare};

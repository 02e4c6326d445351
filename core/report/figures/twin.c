/* How a twin, and the accuracy on the chip, improved with the readings spent. */
#include "core/report/saved_job.h"

typedef struct curves {
    mv_series *error, *accuracy;
} curves;

static mv_status take_row(void *context, const mv_table *row, G_GNUC_UNUSED mv_error *error) {
    const curves *self = context;
    mv_series_add(self->error, row->cells[0], row->cells[1]);
    mv_series_add(self->accuracy, row->cells[0], 100 * row->cells[2]);
    return MV_OK;
}

static void compare(const json_t *result, mv_page *page) {
    static const char *const figures[][2] = {{"fitness", "Fitness"},
                                             {"accuracy", "Training accuracy"},
                                             {"correlation", "Correlation"},
                                             {"gap", "Gap (nA)"}};
    mv_page_column(page, "Figure");
    mv_page_column(page, "Measured on the chip");
    mv_page_column(page, "Predicted by the twin");
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        const double predicted = mv_real_at(mv_json_at(result, "twin.predicted"), figures[i][0]);
        mv_phrase (*say)(double) = i == 1 ? mv_say_percent : mv_say_real;
        if (!isnan(predicted)) {
            mv_page_row(page, figures[i][1]);
            mv_page_cell(page, say(mv_real_at(mv_json_at(result, "best"), figures[i][0])).text);
            mv_page_cell(page, say(predicted).text);
        }
    }
}

MV_FIGURE(twin) {
    if (mv_size_at(saved->result, "twin.rounds") == 0) {
        return;
    }
    g_autoptr(mv_chart) error = mv_chart_new("Readings", "RMS error (nA)"),
                        accuracy = mv_chart_new("Readings", "Accuracy (%)");
    curves self = {mv_chart_add_line(error, 0, NULL), mv_chart_add_line(accuracy, 0, NULL)};
    error->x.whole = accuracy->x.whole = true;
    mv_page_section(page, "The twin");
    mv_saved_job_scan(saved, page, "twin.csv",
                      (const char *const[]){"measurements", "twin_rmse", "chip_accuracy", NULL},
                      take_row, &self);
    mv_page_figure(page, error, "twin-error", "The twin's error",
                   "On each round's readings, before it was fitted to them.");
    mv_page_figure(page, accuracy, "twin-accuracy", "Accuracy on the chip",
                   "Of each round's candidate, on the training points that it was tried on.");
    if (mv_json_at(saved->result, "twin.predicted")) {
        compare(saved->result, page);
    }
}

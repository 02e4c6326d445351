/* One reading of each validation and test point, from predictions.csv. */
#include "core/report/figures/outputs.h"

typedef struct plot {
    const char *share;
    bool classes;
    const char *class_1; /* as the file writes it */
    mv_series *series[2];
    double count;
} plot;

static mv_status take_row(void *context, const mv_table *row, G_GNUC_UNUSED mv_error *error) {
    plot *self = context;
    if (strcmp(row->texts[0], self->share) == 0) {
        const char *target = row->texts[1] + (*row->texts[1] == '\'');
        mv_series_add(self->series[self->classes && strcmp(target, self->class_1) == 0],
                      self->classes ? self->count++ : row->cells[1], row->cells[2]);
    }
    return MV_OK;
}

static void draw_share(const mv_saved_job *saved, const char *share, mv_page *page) {
    const double threshold = mv_real_at(saved->result, "best.threshold");
    const char *word = json_string_value(json_array_get(mv_json_at(saved->result, "classes"), 1));
    const bool currents = mv_json_at(saved->result, "best.controls") != NULL;
    plot self = {share, !isnan(threshold), word ? word : "1", {0}, 0};
    g_autoptr(mv_chart) chart = mv_chart_new(self.classes ? "Point"
                                             : currents   ? "Target (nA)"
                                                          : "Target",
                                             currents ? "Output current (nA)" : "Output");
    mv_add_classes(chart, saved, self.classes, self.series);
    const size_t outputs = currents ? mv_size_at(saved->result, "device.readouts")
                                    : mv_size_at(saved->result, "network.outputs");
    const char *columns[] = {"share", !currents && outputs > 1 ? "target_0" : "target",
                             outputs > 1 ? "output_0" : "output", NULL};
    mv_saved_job_scan(saved, page, "predictions.csv", columns, take_row, &self);
    mv_series_add(mv_chart_add(chart, MV_LEVELS, MV_INK, "Threshold"), 0, threshold);
    mv_page_figure(page, chart, mv_say("outputs-%s", share).text,
                   mv_say("Outputs at the %s points", share).text, "One reading of each%s.",
                   outputs > 1 ? ", of the first output" : "");
}

MV_FIGURE(held_out) {
    static const char *const shares[] = {"validation", "test"};
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        if (mv_json_at(saved->result, mv_say("best.%s_accuracy", shares[i]).text) ||
            mv_json_at(saved->result, mv_say("best.%s_rmse", shares[i]).text)) {
            draw_share(saved, shares[i], page);
        }
    }
}

#include "core/report/figures/history.h"

enum { MOST_LINES = MV_DISTINCT_LINES, LONG_HISTORY = 500 };

typedef struct line {
    double stage, factor;
    mv_series *series[MV_MOST_CURVES];
} line;

/* Reads the history of one repeat. */
typedef struct reader {
    const mv_saved_job *saved;
    const mv_history *history;
    size_t curves;
    const char *stage_column, *stage_name; /* NULL where there are no stages */
    double only_stage;                     /* NaN for all */
    const char *legend;                    /* NULL for the curve's own */
    bool faint;
    line lines[MOST_LINES];
    size_t line_count;
} reader;

static mv_series *add_series(const reader *self, const mv_curve *curve, double stage) {
    if (self->faint) {
        return mv_chart_add(curve->chart, MV_FAINT_LINE, MV_GREY, self->legend);
    }
    if (self->stage_column && !self->history->alone) {
        return mv_chart_add_line(curve->chart, self->line_count,
                                 mv_say("%s %s", self->stage_name, mv_say_real(stage).text).text);
    }
    return mv_chart_add_line(curve->chart, curve->look,
                             self->legend ? self->legend : curve->legend);
}

static const line *line_of(reader *self, double stage) {
    for (size_t i = self->line_count; i-- > 0;) {
        if (self->lines[i].stage == stage) {
            return &self->lines[i];
        }
    }
    if (self->line_count == MOST_LINES || (!isnan(self->only_stage) && stage != self->only_stage)) {
        return NULL;
    }
    const mv_history *history = self->history;
    line *added = &self->lines[self->line_count];
    *added = (line){stage, history->factor ? history->factor(self->saved, stage) : 1, {0}};
    for (size_t i = 0; i < self->curves; i++) {
        added->series[i] = add_series(self, &history->curves[i], stage);
    }
    self->line_count++;
    return added;
}

static mv_status take_row(void *context, const mv_table *row, mv_error *error) {
    (void)error;
    reader *self = context;
    const line *target = line_of(self, self->stage_column ? row->cells[row->columns - 1] : 0);
    for (size_t i = 0; target && i < self->curves; i++) {
        const mv_curve *curve = &self->history->curves[i];
        mv_series_add(target->series[i], row->cells[0], row->cells[1 + i] * target->factor);
        curve->chart->x.whole = true;
        /* Most of a long search happens in its first steps. */
        curve->chart->x.logarithmic |= target->series[i]->seen > LONG_HISTORY;
    }
    return MV_OK;
}

/* The joined history.csv of several repeats is written only at the end, so each one's own is read.
 */
static void plot_repeat(reader self, size_t repeat, mv_page *page) {
    const char *columns[MV_MOST_CURVES + 3] = {self.history->x_column};
    for (; self.curves < MV_MOST_CURVES && self.history->curves[self.curves].column;
         self.curves++) {
        columns[1 + self.curves] = self.history->curves[self.curves].column;
    }
    columns[1 + self.curves] = self.stage_column;
    const bool several = mv_json_at(self.saved->result, "repeats") != NULL;
    mv_saved_job_scan(self.saved, page,
                      several ? mv_say("repeats/%zu/history.csv", repeat).text : "history.csv",
                      columns, take_row, &self);
}

void mv_history_plot(const mv_saved_job *saved, const mv_history *history, mv_page *page) {
    const json_t *result = saved->result;
    reader self = {.saved = saved, .history = history, .only_stage = NAN};
    if (history->stages) {
        self.stage_column = history->stages->column;
        self.stage_name = history->stages->name;
    }
    if (history->alone && self.stage_column) {
        self.only_stage = history->stage;
    }
    const size_t chosen = mv_size_at(result, "chosen");
    const size_t repeats =
        history->alone || self.stage_column ? 0 : json_array_size(mv_json_at(result, "repeats"));
    self.legend = repeats > 0 ? "The best repeat" : NULL;
    plot_repeat(self, chosen, page);
    self.faint = true;
    self.legend = "Other repeats";
    for (size_t i = 0; i < MIN(repeats, MOST_LINES); i++) {
        if (i != chosen) {
            plot_repeat(self, i, page);
            self.legend = NULL;
        }
    }
}

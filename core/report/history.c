#include "core/report/history.h"

enum { MOST_LINES = 30, LONG_HISTORY = 500 };

typedef struct line {
    double key, factor; /* the key is a stage, or else a repeat */
    mv_series *series[MV_MOST_CURVES];
} line;

typedef struct reader {
    const mv_subject *subject;
    const mv_history *history;
    size_t curves;
    size_t repeat_column, stage_column; /* 0 where there is none */
    double chosen_repeat, chosen_stage;
    bool ladder;
    line lines[MOST_LINES];
    size_t line_count;
} reader;

static mv_series *add_series(const reader *self, const mv_curve *curve, double key) {
    if (self->history->alone || (!self->stage_column && !self->repeat_column)) {
        return mv_chart_add_line(curve->chart, curve->look, curve->legend);
    }
    if (self->stage_column) {
        return mv_chart_add_line(
            curve->chart, self->line_count,
            mv_say("%s %s", self->ladder ? "Ring gap" : "N =", mv_say_real(key).text).text);
    }
    return key == self->chosen_repeat
               ? mv_chart_add_line(curve->chart, curve->look, "The repeat reported")
               : mv_chart_add(curve->chart, MV_FAINT_LINE, MV_GREY,
                              self->line_count == 1 ? "Other repeats" : NULL);
}

static line *find_line(reader *self, double key) {
    for (size_t i = self->line_count; i-- > 0;) {
        if (self->lines[i].key == key) {
            return &self->lines[i];
        }
    }
    if (self->line_count == MOST_LINES) {
        return NULL;
    }
    const mv_history *history = self->history;
    line *added = &self->lines[self->line_count];
    *added = (line){key, history->factor ? history->factor(self->subject, key) : 1, {0}};
    for (size_t i = 0; i < self->curves; i++) {
        added->series[i] = add_series(self, &history->curves[i], key);
    }
    self->line_count++;
    return added;
}

static mv_status take_row(void *context, const mv_table *row, mv_error *error) {
    (void)error;
    reader *self = context;
    const double repeat = self->repeat_column ? row->cells[self->repeat_column] : 0;
    const double stage = self->stage_column ? row->cells[self->stage_column] : 0;
    const bool own_repeat = !self->repeat_column || repeat == self->chosen_repeat;
    const bool own_stage = !self->stage_column || stage == self->chosen_stage;
    const bool shown = self->history->alone ? own_repeat && own_stage : own_repeat || !self->stage_column;
    const line *target = shown ? find_line(self, self->stage_column ? stage : repeat) : NULL;
    for (size_t i = 0; target && i < self->curves; i++) {
        mv_series_add(target->series[i], row->cells[0], row->cells[1 + i] * target->factor);
    }
    return MV_OK;
}

/* Most of a long search happens in its first steps. */
static void choose_scale(const reader *self, mv_axis *axis) {
    axis->whole = true;
    for (size_t i = 0; i < self->line_count; i++) {
        axis->logarithmic |= self->lines[i].series[0]->seen > LONG_HISTORY;
    }
}

/* The ring gap that `best` belongs to, or the last N of a capacity search. */
static double reported_stage(const json_t *result) {
    const json_t *gaps = mv_json_at(result, "gaps"), *sizes = mv_json_at(result, "capacity");
    return gaps ? mv_real_at(json_array_get(gaps, mv_size_at(result, "stage")), "gap")
                : mv_real_at(json_array_get(sizes, json_array_size(sizes) - 1), "points");
}

void mv_history_plot(const mv_subject *subject, const mv_history *history, mv_page *page) {
    const json_t *result = subject->result;
    const char *mode = mv_text_at(result, "mode");
    reader self = {.subject = subject,
                   .history = history,
                   .chosen_repeat = (double)mv_size_at(result, "chosen"),
                   .chosen_stage = reported_stage(result),
                   .ladder = strcmp(mode, "ladder") == 0};
    const char *columns[MV_MOST_CURVES + 4] = {history->x_column};
    size_t count = 1;
    while (self.curves < MV_MOST_CURVES && history->curves[self.curves].column) {
        columns[count++] = history->curves[self.curves++].column;
    }
    if (mv_json_at(result, "repeats")) {
        self.repeat_column = count;
        columns[count++] = "repeat";
    }
    if (self.ladder || strcmp(mode, "capacity") == 0) {
        self.stage_column = count;
        columns[count] = self.ladder ? "gap_tried" : "points";
    } else if (self.repeat_column) {
        find_line(&self, self.chosen_repeat); /* so that it has a line however many there are */
    }
    mv_subject_scan(subject, page, "history.csv", columns, take_row, &self);
    for (size_t i = 0; i < self.curves; i++) {
        choose_scale(&self, &history->curves[i].chart->x);
    }
}

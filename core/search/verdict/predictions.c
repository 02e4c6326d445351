/* predictions.csv: a row for each of the task's own, in their order. */
#include "common/system/text.h"
#include "core/search/verdict/figures.h"

/* More inputs than this, such as an image's, would only bloat the file. */
enum { MOST_INPUTS = 64 };

static void append_names(GString *text, const char *name, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(text, count > 1 ? ",%s_%zu" : ",%s", name, i);
    }
}

static void append_header(GString *text, const mv_task *task, const mv_decoder *decoder,
                          size_t inputs) {
    static const char *const taken[] = {"row", "share", "target", "output", "predicted", NULL};
    for (size_t i = 0; i < inputs; i++) {
        g_autofree char *name = g_strconcat(g_strv_contains(taken, task->names[i]) ? "input_" : "",
                                            task->names[i], NULL);
        mv_append_text_cell(g_string_append_c(text, ','), name);
    }
    append_names(text, "target", task->target_count);
    append_names(text, "output", decoder->width);
    g_string_append(text, decoder->classes ? ",predicted\n" : "\n");
}

static void append_row(GString *text, const mv_task *task, const mv_decoder *decoder, size_t inputs,
                       mv_share share, size_t point, const double *outputs) {
    const mv_points *points = &task->shares[share];
    g_string_append_printf(text, "%zu,%s", points->rows[point], mv_share_names[share]);
    for (size_t i = 0; i < inputs; i++) {
        const double value = mv_task_unscale(task, i, points->inputs[point * inputs + i]);
        mv_append_cells(text, &value, 1);
    }
    if (decoder->classes) {
        mv_task_append_class(task, (size_t)points->targets[point], g_string_append_c(text, ','));
    } else {
        mv_append_cells(text, points->targets + point * task->target_count, task->target_count);
    }
    mv_append_cells(text, outputs, decoder->width);
    if (decoder->classes) {
        mv_task_append_class(task, mv_decoder_class(decoder, outputs),
                             g_string_append_c(text, ','));
    }
    g_string_append_c(text, '\n');
}

GString *mv_predictions_text(const mv_task *task, const mv_decoder *decoder,
                             const double *outputs) {
    const size_t inputs = task->input_count <= MOST_INPUTS && !task->pixels ? task->input_count : 0;
    GString *text = g_string_new("row,share");
    append_header(text, task, decoder, inputs);
    size_t next[MV_SHARES] = {0}; /* each share keeps the rows' order */
    for (size_t row = 0; row < mv_task_rows(task); row++) {
        mv_share share = MV_TRAINING;
        while (share < MV_TESTING && (next[share] == task->shares[share].count ||
                                      task->shares[share].rows[next[share]] != row)) {
            share++;
        }
        append_row(text, task, decoder, inputs, share, next[share]++,
                   outputs + row * decoder->width);
    }
    return text;
}

#include "common/formats/table.h"

#include "core/search/task/kinds.h"

/* Recognises 0 and 1, or -1 and 1, and turns either into 0 and 1. */
static mv_status classify(const mv_value *section, mv_task *task, mv_error *error) {
    double *targets = task->train.targets;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < task->train.count; i++) {
        low = MIN(low, targets[i]);
        high = MAX(high, targets[i]);
    }
    if (low == high) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: the column '%s' holds one class only, so there is nothing to separate",
                       mv_get_text(section, "file"), mv_get_text(section, "target"));
    }
    task->two_classes = high == 1 && (low == 0 || low == -1);
    for (size_t i = 0; i < task->train.count; i++) {
        task->two_classes = task->two_classes && (targets[i] == low || targets[i] == high);
    }
    for (size_t i = 0; task->two_classes && i < task->train.count; i++) {
        targets[i] = targets[i] == high;
    }
    return MV_OK;
}

static mv_status read_columns(const mv_value *section, mv_table **table, mv_error *error) {
    const mv_value *inputs = mv_get(section, "inputs");
    g_autofree const char **names = g_new0(const char *, inputs->count + 2);
    for (size_t i = 0; i < inputs->count; i++) {
        names[i] = inputs->items[i]->text;
        if (strcmp(names[i], mv_get_text(section, "target")) == 0) {
            return mv_fail_at(error, inputs, "the column '%s' is both an input and the target",
                              names[i]);
        }
    }
    names[inputs->count] = mv_get_text(section, "target");
    const mv_table_query query = {.names = names,
                                  .last_may_be_words = true,
                                  .positive_word = mv_get_text(section, "positive")};
    return mv_table_read(mv_get_text(section, "file"), &query, table, error);
}

mv_status mv_make_table(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *section = source->section, *inputs = mv_get(section, "inputs");
    MV_TRY(mv_task_expect_inputs(task, inputs, inputs->count, error));
    g_autoptr(mv_table) table = NULL;
    MV_TRY(read_columns(section, &table, error));
    const size_t width = task->input_count;
    mv_points_allocate(&task->train, table->rows, width, true);
    mv_place place = {.file = mv_get_text(section, "file")};
    for (size_t i = 0; i < table->rows; i++) {
        const double *row = table->cells + i * table->columns;
        place.line = table->lines[i];
        MV_TRY(
            mv_task_scale_row(section, place, row, width, task->train.inputs + i * width, error));
        task->train.targets[i] = row[width];
    }
    g_strfreev(task->names);
    task->names = g_steal_pointer(&table->names);
    task->words =
        table->words[0] ? g_strdupv((char *[]){table->words[0], table->words[1], NULL}) : NULL;
    return classify(section, task, error);
}

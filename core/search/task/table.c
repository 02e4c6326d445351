#include "common/formats/table.h"

#include "core/search/task/classes.h"

typedef struct gathering {
    const mv_task *task;
    const char *path;
    mv_labels *labels;
    GArray *inputs, *targets;
} gathering;

static mv_status take_row(void *context, const mv_table *row, mv_error *error) {
    gathering *self = context;
    const size_t width = self->task->input_count;
    bool sound =
        !self->labels ||
        (*row->texts[width] && mv_labels_add(self->labels, row->texts[width], &row->cells[width]));
    for (size_t i = 0; i < row->columns; i++) {
        sound = sound && !isnan(row->cells[i]);
    }
    if (!sound) {
        return mv_fail(error, MV_BAD_INPUT, "%s:%u: a cell is not a number", self->path,
                       row->lines[0]);
    }
    g_array_append_vals(self->inputs, row->cells, (guint)width);
    g_array_append_vals(self->targets, row->cells + width, (guint)(row->columns - width));
    return mv_task_check_row(self->task, (mv_place){self->path, row->lines[0], 0}, row->cells,
                             error);
}

static mv_status gather(gathering *self, char **names, mv_points *points, mv_error *error) {
    self->inputs = g_array_new(FALSE, FALSE, sizeof(double));
    self->targets = g_array_new(FALSE, FALSE, sizeof(double));
    const mv_status status =
        mv_table_scan_log(self->path, (const char *const *)names, take_row, self, error);
    MV_TRY(mv_points_allocate(points, self->inputs->len / self->task->input_count, 0, 0, error));
    points->inputs = (double *)g_array_free(self->inputs, FALSE);
    points->targets = (double *)g_array_free(self->targets, FALSE);
    return status;
}

mv_status mv_make_table(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *section = source->section;
    const mv_value *inputs = mv_get(section, "inputs"), *targets = mv_get(section, "target");
    const char *path = mv_get_text(section, "file");
    g_auto(GStrv) header = NULL;
    size_t columns;
    MV_TRY(mv_table_header(path, &header, &columns, error));
    if (!header) {
        return mv_fail(error, MV_BAD_INPUT, "%s: there is no header", path);
    }
    const bool usual = g_ascii_strcasecmp(header[0], "target") == 0;
    const size_t target_count = targets ? targets->count : 1;
    const size_t width = inputs ? inputs->count : columns - target_count;
    MV_TRY(mv_task_expect_inputs(source, section, width, error));
    mv_task_shape(task, width, target_count);
    for (size_t i = 0; i < target_count; i++) {
        mv_set_text(&task->names[width + i],
                    targets ? targets->items[i]->text : header[usual ? 0 : columns - 1]);
    }
    for (size_t i = 0, column = 0; i < width; i++, column++) {
        while (!inputs &&
               g_strv_contains((const char *const *)task->names + width, header[column])) {
            column++;
        }
        if (inputs || !usual) {
            mv_set_text(&task->names[i], inputs ? inputs->items[i]->text : header[column]);
        }
    }
    MV_TRY(mv_task_plan_scaling(source, task, error));
    g_autoptr(mv_labels) labels = target_count == 1 ? mv_labels_new() : NULL;
    MV_TRY(gather(&(gathering){.task = task, .path = path, .labels = labels}, task->names,
                  &task->train, error));
    task->block = mv_get(section, "block") ? mv_get_size(section, "block") : 0;
    return labels ? mv_labels_classify(labels, source, false, task, error) : MV_OK;
}

mv_status mv_task_read_rows(G_GNUC_UNUSED mv_runtime *runtime, const mv_task *task,
                            G_GNUC_UNUSED const mv_value *section, const char *path,
                            mv_points *rows, mv_error *error) {
    g_autofree char **names = g_new0(char *, task->input_count + 1);
    memcpy(names, task->names, task->input_count * sizeof *names);
    MV_TRY(gather(&(gathering){.task = task, .path = path}, names, rows, error));
    return mv_points_scale(task, rows, error);
}

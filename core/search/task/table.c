/* A user's table as a task, as a capacity task's points, or as new rows to predict. */
#include "common/formats/columns.h"
#include "common/formats/unit.h"
#include "common/system/text.h"
#include "core/runtime/plugin/runtime.h"
#include "core/search/task/classes.h"

static const char KEYS[] = "task.inputs and task.target";

static void add_others(const mv_table *table, size_t end, const GArray *taken, GArray *columns) {
    for (size_t i = 0; i < end; i++) {
        if (!mv_column_is_margin(table, i) && !mv_columns_have(taken, i)) {
            g_array_append_val(columns, i);
        }
    }
}

/* x0, x1... as far as they go. One node takes the first that it has electrodes for. */
static mv_status add_numbered(const mv_task_source *source, const mv_table *table, GArray *inputs,
                              const GArray *targets, mv_error *error) {
    for (size_t column;;) {
        g_autofree char *name = g_strdup_printf("x%u", inputs->len);
        if (mv_columns_count_named(table, name, &column) == 0 || mv_columns_have(targets, column)) {
            return MV_OK;
        }
        if (source->layout && inputs->len == source->layout->input_count) {
            mv_warn(source->runtime,
                    "%s: %s is left out, since device.inputs names %u electrodes; name more, or "
                    "use the `network` key",
                    table->path, name, inputs->len);
            return MV_OK;
        }
        MV_TRY(mv_columns_add(table, name, inputs, NULL, error));
    }
}

/* An .npz's outputs; else the column called "target"; else the last. */
static mv_status choose_targets(const mv_table *table, const GArray *inputs, GArray *targets,
                                mv_error *error) {
    size_t column;
    if (mv_columns_count_named(table, "target", &column) > 0) {
        return mv_columns_add(table, "target", targets, inputs, error);
    }
    for (size_t i = table->inputs; i < table->width; i++) {
        if (!mv_column_is_margin(table, i) && !mv_columns_have(inputs, i)) {
            g_array_append_val(targets, i);
        }
    }
    if (targets->len == 0) {
        return mv_columns_refuse(table, "no column is left for the target", KEYS, error);
    }
    /* Once the inputs are chosen, what is left may be notes as well as the target. */
    if (!table->inputs && inputs->len > 0 && targets->len > 1) {
        return mv_columns_refuse(table, "several columns may be the target", KEYS, error);
    }
    g_array_remove_range(targets, 0, table->inputs ? 0 : targets->len - 1);
    return MV_OK;
}

static mv_status check_others(const mv_task_source *source, const mv_table *table,
                              const GArray *inputs, mv_error *error) {
    for (size_t i = 0; i < inputs->len; i++) {
        const size_t column = mv_columns_at(inputs, i);
        const mv_column *it = &table->all[column];
        const bool counts = column == 0 && inputs->len > 1 && !table->named && !table->inputs &&
                            mv_column_counts_rows(it) &&
                            (!source->layout || inputs->len > source->layout->input_count);
        if (counts || it->numbers == 0) {
            g_autofree char *doubt = g_strdup_printf("column %zu %s", column + 1,
                                                     counts ? "may be an input or the row's number"
                                                            : "holds no numbers");
            return mv_columns_refuse(table, doubt, KEYS, error);
        }
    }
    return inputs->len > 0 ? MV_OK : mv_columns_refuse(table, "there is no input", KEYS, error);
}

static mv_status choose(const mv_task_source *source, const mv_table *table, GArray *inputs,
                        GArray *targets, mv_error *error) {
    MV_TRY(mv_columns_add_listed(table, mv_get(source->section, "target"), targets, NULL, error));
    MV_TRY(mv_columns_add_listed(table, mv_get(source->section, "inputs"), inputs, targets, error));
    if (inputs->len == 0) {
        MV_TRY(add_numbered(source, table, inputs, targets, error));
    }
    if (targets->len == 0) {
        MV_TRY(choose_targets(table, inputs, targets, error));
    }
    if (inputs->len == 0) {
        add_others(table, table->inputs ? table->inputs : table->width, targets, inputs);
        MV_TRY(check_others(source, table, inputs, error));
    }
    if (mv_task_expect_inputs(source, source->section, inputs->len, error) != MV_OK) {
        g_autofree char *doubt = g_strdup(error->message);
        return mv_columns_refuse(table, strstr(doubt, "the task has"), KEYS, error);
    }
    if (targets->len > 1 && (source->layout || source->wanted == MV_TARGETS_CLASSES)) {
        return mv_columns_refuse(table, "only a `network` that fits values takes several targets",
                                 KEYS, error);
    }
    return MV_OK;
}

/* A converted column is named with the unit that its values now have. */
static void name_column(const mv_table *table, const char *unit, char **name) {
    const mv_taken *taken = &table->taken[table->columns - 1];
    const mv_column *it = &table->all[taken->column];
    if (*it->heading) {
        g_free(*name);
        *name = taken->power ? g_strdup_printf("%s (%s)", it->name, unit) : g_strdup(it->heading);
    }
}

/* An `input_range` is in the file's own units. Without one, voltages become volts. */
static mv_status take_inputs(const mv_task_source *source, mv_table *table, const GArray *inputs,
                             mv_task *task, mv_error *error) {
    const bool as_written = mv_get(source->section, "input_range") != NULL;
    for (size_t i = 0; i < inputs->len; i++) {
        const char *unit = table->all[mv_columns_at(inputs, i)].unit;
        const bool volts = mv_unit_parse(unit).symbol == 'V' ||
                           (source->layout && strlen(unit) > 1 && !strchr(unit, '/') &&
                            g_str_has_suffix(unit, "V") && !strstr(unit, "eV"));
        mv_set_text(&task->units[i], volts && !as_written ? "V" : unit);
        MV_TRY(mv_columns_take(table, mv_columns_at(inputs, i), task->units[i],
                               "; to scale it instead, give task.input_range", error));
        name_column(table, "V", &task->names[i]);
    }
    return mv_task_plan_scaling(source, task, error);
}

/* One node's output is a current, so the values that it fits must be. */
static mv_status take_targets(const mv_task_source *source, mv_table *table, const GArray *targets,
                              mv_task *task, mv_error *error) {
    const mv_value *stated = mv_get(source->section, "target_unit");
    for (size_t i = 0; i < targets->len; i++) {
        const size_t column = mv_columns_at(targets, i);
        const bool currents =
            source->layout && source->wanted == MV_TARGETS_VALUES && table->all[column].numbers > 0;
        if (currents && stated) {
            const int32_t power = mv_unit_parse(stated->text).power - mv_unit_parse("nA").power;
            mv_table_take(table, (mv_taken){column, power, false});
        } else {
            MV_TRY(mv_columns_take(table, column, currents ? "nA" : "",
                                   "; if it is a current, set task.target_unit", error));
        }
        table->taken[table->columns - 1].words = targets->len == 1;
        name_column(table, "nA", &task->names[task->input_count + i]);
    }
    return MV_OK;
}

typedef struct reading {
    const mv_task *task;
    mv_labels *labels; /* NULL unless there is one target */
} reading;

static mv_status check_row(void *context, const mv_table *row, mv_error *error) {
    const reading *self = context;
    const size_t width = self->task->input_count;
    const mv_place place = {row->path, row->lines[0], 0};
    if (self->labels) {
        MV_TRY(mv_labels_add(self->labels, place, row->texts ? row->texts[width] : NULL,
                             &row->cells[width], error));
    }
    return mv_task_check_row(self->task, place, row->cells, error);
}

/* The inputs stay in the table's memory. */
static mv_status read_points(mv_runtime *runtime, mv_table *table, reading *self, mv_points *points,
                             mv_error *error) {
    const size_t width = self->task->input_count, targets = table->columns - width;
    g_autofree char *inputs = mv_columns_describe(table, 0, width);
    g_autofree char *target = mv_columns_describe(table, width, targets);
    mv_note(runtime, "%s: inputs from %s%s%s", table->path, inputs, targets ? "; target from " : "",
            target);
    MV_TRY(mv_table_read(table, true, check_row, self, error));
    MV_TRY(mv_points_allocate(points, table->rows, 0, targets, error));
    for (size_t i = 0; targets > 0 && i < table->rows; i++) {
        const double *row = table->cells + i * table->columns;
        memcpy(points->targets + i * targets, row + width, targets * sizeof *row);
        memmove(table->cells + i * width, row, width * sizeof *row);
    }
    points->inputs = g_renew(double, g_steal_pointer(&table->cells), table->rows *width);
    return MV_OK;
}

mv_status mv_make_table(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *section = source->section;
    g_autoptr(mv_table) table = NULL;
    g_autoptr(GArray) inputs = mv_columns_new(), targets = mv_columns_new();
    MV_TRY(mv_table_open(mv_get_text(section, "file"), &table, error));
    MV_TRY(choose(source, table, inputs, targets, error));
    mv_task_shape(task, inputs->len, targets->len);
    MV_TRY(take_inputs(source, table, inputs, task, error));
    MV_TRY(take_targets(source, table, targets, task, error));
    g_autoptr(mv_labels) labels = targets->len == 1 ? mv_labels_new() : NULL;
    MV_TRY(read_points(source->runtime, table, &(reading){task, labels}, &task->train, error));
    task->targets_last = mv_columns_at(targets, 0) > mv_columns_at(inputs, inputs->len - 1);
    task->block = mv_get(section, "block") ? mv_get_size(section, "block") : 0;
    const bool currents =
        *table->all[mv_columns_at(targets, 0)].unit && !mv_get(section, "target_unit");
    return labels ? mv_labels_classify(labels, source, currents, task, error) : MV_OK;
}

mv_status mv_task_read_points(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *file = mv_get(source->section, "file");
    g_autoptr(mv_table) table = NULL;
    g_autoptr(GArray) inputs = mv_columns_new();
    MV_TRY(mv_table_open(file->text, &table, error));
    add_others(table, table->width, NULL, inputs);
    MV_TRY(mv_task_expect_inputs(source, file, inputs->len, error));
    mv_task_shape(task, inputs->len, 1);
    MV_TRY(take_inputs(source, table, inputs, task, error));
    return read_points(source->runtime, table, &(reading){task, NULL}, &task->train, error);
}

/* By position only where no names disagree, and there is no column too many. A file without a
 * header may also be laid out as the task's own was. */
static mv_status choose_again(const mv_task *task, const mv_value *section, const mv_table *table,
                              GArray *inputs, mv_error *error) {
    const size_t width = task->input_count;
    size_t known = 0, column;
    for (size_t i = 0; i < width; i++) {
        known += mv_columns_count_named(table, task->names[i], &column) > 0;
    }
    const bool nameless = strcmp(task->names[0], "x0") == 0;
    if (table->named && (known > 0 || !nameless)) {
        for (size_t i = 0; i < width; i++) {
            MV_TRY(mv_columns_add(table, task->names[i], inputs, NULL, error));
        }
        return MV_OK;
    }
    add_others(table, table->inputs ? table->inputs : table->width, NULL, inputs);
    const bool same_layout = task->targets_last && !table->named && !table->inputs &&
                             !mv_get(section, "inputs") &&
                             inputs->len == width + task->target_count;
    if (inputs->len != width && !same_layout) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: it has %u columns for the task's %zu inputs; keep only those, or head "
                       "them with the task's names, which start with '%s'",
                       table->path, inputs->len, width, task->names[0]);
    }
    g_array_set_size(inputs, (guint)width);
    return MV_OK;
}

/* A row a little beyond the training rows is to be expected; one far beyond may be in other units.
 */
static void warn_of_strays(mv_runtime *runtime, const mv_task *task, const char *path,
                           const mv_points *rows) {
    size_t strays = 0, first = 0;
    for (size_t i = rows->count * task->input_count; i-- > 0;) {
        const mv_range span = task->spans[i % task->input_count];
        const double margin = (span.high - span.low) / 4;
        if (rows->inputs[i] < span.low - margin || rows->inputs[i] > span.high + margin) {
            strays += strays == 0 || i / task->input_count != first / task->input_count;
            first = i;
        }
    }
    if (strays > 0) {
        const size_t input = first % task->input_count;
        mv_warn(runtime,
                "%s: in %zu of its rows an input lies far outside what was learnt, and is taken to "
                "be at the edge; first in row %zu, where '%s' is %g, outside [%g, %g]",
                path, strays, first / task->input_count, task->names[input], rows->inputs[first],
                task->spans[input].low, task->spans[input].high);
    }
}

mv_status mv_task_read_rows(mv_runtime *runtime, const mv_task *task, const mv_value *section,
                            const char *path, mv_points *rows, mv_error *error) {
    g_autoptr(mv_table) table = NULL;
    g_autoptr(GArray) inputs = mv_columns_new();
    *rows = (mv_points){0};
    MV_TRY(mv_table_open(path, &table, error));
    MV_TRY(choose_again(task, section, table, inputs, error));
    for (size_t i = 0; i < inputs->len; i++) {
        const size_t column = mv_columns_at(inputs, i);
        const bool volts = mv_unit_parse(table->all[column].unit).symbol == 'V';
        MV_TRY(mv_columns_take(table, column, !*task->units[i] && volts ? "V" : task->units[i],
                               ", the task's unit", error));
    }
    MV_TRY(read_points(runtime, table, &(reading){task, NULL}, rows, error));
    warn_of_strays(runtime, task, path, rows);
    return mv_points_scale(task, rows, error);
}

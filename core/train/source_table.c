/* Readings from a table of text, such as samples.csv or brainspy-smg's IO.dat. */
#include "core/train/source.h"

#include "common/table.h"
#include "common/table/cell.h"
#include "common/text.h"
#include "core/plugin/runtime.h"

static const char *const VOLTAGE_WORDS[] = {"volt", "input", NULL};
static const char *const CURRENT_WORDS[] = {"current", "output", NULL};

typedef struct scan {
    mv_source *source;
    const mv_value *inputs, *outputs; /* the names that the config gives, or NULL */
    GArray *voltages, *currents;      /* columns; empty until the first row */
} scan;

static bool has_column(const GArray *columns, size_t column) {
    for (size_t i = 0; i < columns->len; i++) {
        if (g_array_index(columns, size_t, i) == column) {
            return true;
        }
    }
    return false;
}

static mv_status pick_named(const scan *self, const mv_table *row, const mv_value *names,
                            GArray *columns, mv_error *error) {
    for (size_t i = 0; i < names->count; i++) {
        g_autofree char *wanted = mv_cell_key(names->items[i]->text);
        for (size_t column = 0; row->names && column < row->columns && columns->len == i;
             column++) {
            g_autofree char *key = mv_cell_key(row->names[column]);
            if (g_str_equal(key, wanted)) {
                g_array_append_val(columns, column);
            }
        }
        if (columns->len == i) {
            g_autofree char *hint =
                row->names ? mv_suggest(names->items[i]->text, (const char *const *)row->names)
                           : g_strdup(", and no header");
            return mv_fail(error, MV_BAD_INPUT, "%s: it has no column '%s'%s", self->source->path,
                           names->items[i]->text, hint);
        }
    }
    return MV_OK;
}

static void pick_by_word(const mv_table *row, const char *const *words, const GArray *taken,
                         GArray *columns) {
    for (size_t column = 0; row->names && column < row->columns; column++) {
        g_autofree char *key = mv_cell_key(row->names[column]);
        for (size_t i = 0; words[i]; i++) {
            if (g_str_has_prefix(key, words[i]) && !has_column(taken, column)) {
                g_array_append_val(columns, column);
            }
        }
    }
}

/* A column without a name beside others that have one is a row number, as pandas writes it. */
static void pick_rest(const mv_table *row, size_t first, const GArray *taken, GArray *columns) {
    for (size_t column = first; column < row->columns; column++) {
        if (!has_column(taken, column) && (!row->names || *row->names[column])) {
            g_array_append_val(columns, column);
        }
    }
}

static char *list_columns(const mv_table *row, const GArray *columns) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < columns->len; i++) {
        const size_t column = g_array_index(columns, size_t, i);
        g_string_append(text, i ? ", " : "");
        if (row->names) {
            g_string_append(text, row->names[column]);
        } else {
            g_string_append_printf(text, "column %zu", column + 1);
        }
    }
    return g_string_free(text, FALSE);
}

static mv_status pick_columns(scan *self, const mv_table *row, mv_error *error) {
    if (self->inputs) {
        MV_TRY(pick_named(self, row, self->inputs, self->voltages, error));
    }
    if (self->outputs) {
        MV_TRY(pick_named(self, row, self->outputs, self->currents, error));
    } else {
        pick_by_word(row, CURRENT_WORDS, self->voltages, self->currents);
    }
    if (self->currents->len == 0) {
        const size_t first =
            row->names ? row->columns - 1 : mv_source_electrodes(self->source, row->columns);
        pick_rest(row, first, self->voltages, self->currents);
    }
    if (!self->inputs) {
        pick_by_word(row, VOLTAGE_WORDS, self->currents, self->voltages);
    }
    if (self->voltages->len == 0) {
        pick_rest(row, 0, self->currents, self->voltages);
    }
    MV_TRY(mv_source_shape(self->source, self->voltages->len, self->currents->len, error));
    if (!self->inputs || !self->outputs) {
        g_autofree char *voltages = list_columns(row, self->voltages);
        g_autofree char *currents = list_columns(row, self->currents);
        mv_note(self->source->runtime, "%s: currents from %s; voltages from %s", self->source->path,
                currents, voltages);
    }
    return MV_OK;
}

static mv_status add_row(void *context, const mv_table *row, mv_error *error) {
    scan *self = context;
    if (self->voltages->len == 0) {
        MV_TRY(pick_columns(self, row, error));
    }
    float *cells;
    MV_TRY(mv_source_extend(self->source, 1, &cells, error));
    for (size_t i = 0; i < self->voltages->len; i++) {
        *cells++ = (float)row->cells[g_array_index(self->voltages, size_t, i)];
    }
    for (size_t i = 0; i < self->currents->len; i++) {
        *cells++ = (float)row->cells[g_array_index(self->currents, size_t, i)];
    }
    return MV_OK;
}

static mv_status add_names(const mv_value *list, GPtrArray *names, mv_error *error) {
    for (size_t i = 0; list && i < list->count; i++) {
        const mv_value *name = list->items[i];
        if (g_ptr_array_find_with_equal_func(names, name->text, g_str_equal, NULL)) {
            return mv_fail_at(error, name, "the column '%s' is named twice", name->text);
        }
        g_ptr_array_add(names, (char *)name->text);
    }
    return MV_OK;
}

mv_status mv_source_read_table(mv_source *source, mv_error *error) {
    g_autoptr(GArray) voltages = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GArray) currents = g_array_new(FALSE, FALSE, sizeof(size_t));
    scan self = {source, mv_get(source->options, "inputs"), mv_get(source->options, "outputs"),
                 voltages, currents};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    MV_TRY(add_names(self.inputs, names, error));
    MV_TRY(add_names(self.outputs, names, error));
    g_ptr_array_add(names, NULL);
    /* With every column named, the others may hold anything. */
    const bool named = self.inputs && self.outputs && names->len > 1;
    return mv_table_scan(source->path, named ? (const char *const *)names->pdata : NULL, add_row,
                         &self, error);
}

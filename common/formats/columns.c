/* Finds a table's columns by name, and takes them in a unit. */
#include "common/formats/columns.h"

#include "common/formats/table/cell.h"
#include "common/formats/unit.h"
#include "common/system/text.h"
#include <string.h>

enum { MOST_LISTED = 24 };

bool mv_columns_have(const GArray *columns, size_t column) {
    for (size_t i = 0; columns && i < columns->len; i++) {
        if (mv_columns_at(columns, i) == column) {
            return true;
        }
    }
    return false;
}

size_t mv_columns_count_named(const mv_table *table, const char *name, size_t *column) {
    g_autofree char *valid = g_utf8_make_valid(name, -1), *unit = NULL;
    g_autofree char *bare = mv_unit_split(valid, false, &unit);
    g_autofree char *key = mv_cell_key(name), *bare_key = mv_cell_key(bare);
    const char *const tries[] = {valid, key, bare_key};
    size_t found = 0;
    for (size_t turn = 0; *name && found == 0 && turn < G_N_ELEMENTS(tries); turn++) {
        for (size_t i = table->width; i-- > 0;) {
            if (turn == 0 ? strcmp(table->all[i].heading, valid) == 0
                          : g_ptr_array_find_with_equal_func(table->all[i].keys, tries[turn],
                                                             g_str_equal, NULL)) {
                found++;
                *column = i;
            }
        }
    }
    return found;
}

static mv_status fail_for_name(const mv_table *table, const char *name, mv_error *error) {
    if (!table->named) {
        return mv_fail(
            error, MV_BAD_INPUT,
            "%s: there is no header to name a column '%s'; give its number, from 1 to %zu",
            table->path, name, table->width);
    }
    g_autofree const char **names = g_new0(const char *, table->width + 1);
    for (size_t i = 0, count = 0; i < table->width; i++) {
        names[count] = *table->all[i].heading ? table->all[i].heading : NULL;
        count += names[count] != NULL;
    }
    g_autofree char *hint = mv_suggest(name, names);
    return mv_fail(error, MV_BAD_INPUT, "%s: there is no column '%s'%s", table->path, name, hint);
}

mv_status mv_columns_add(const mv_table *table, const char *name, GArray *columns,
                         const GArray *others, mv_error *error) {
    size_t column = 0;
    guint64 number;
    const size_t found = mv_columns_count_named(table, name, &column);
    if (found > 1) {
        return mv_fail(error, MV_BAD_INPUT, "%s: %zu columns are called '%s'; give its number",
                       table->path, found, name);
    }
    if (found == 0) {
        if (!g_ascii_string_to_unsigned(name, 10, 1, table->width, &number, NULL)) {
            return fail_for_name(table, name, error);
        }
        column = number - 1;
    }
    if (mv_columns_have(columns, column) || mv_columns_have(others, column)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: the column '%s' is named twice", table->path,
                       name);
    }
    g_array_append_val(columns, column);
    return MV_OK;
}

mv_status mv_columns_add_listed(const mv_table *table, const mv_value *names, GArray *columns,
                                const GArray *others, mv_error *error) {
    for (size_t i = 0; names && i < names->count; i++) {
        MV_TRY(mv_columns_add(table, names->items[i]->text, columns, others, error));
    }
    return MV_OK;
}

/* A long list shows only its start and its last. */
static bool append_column(GString *text, const mv_table *table, size_t column, size_t place,
                          size_t count) {
    const mv_column *it = &table->all[column];
    if (place >= MOST_LISTED && place + 1 < count) {
        g_string_append(text, place == MOST_LISTED ? ", ..." : "");
        return false;
    }
    g_string_append(text, place ? ", " : "");
    if (*it->heading) {
        g_string_append(text, it->heading);
    } else {
        g_string_append_printf(text, "%s%zu", place && !table->named ? "" : "column ", column + 1);
    }
    if (*it->unit && strcmp(it->heading, it->name) == 0) {
        g_string_append_printf(text, " (%s)", it->unit);
    }
    return true;
}

mv_status mv_columns_refuse(const mv_table *table, const char *doubt, const char *keys,
                            mv_error *error) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < table->width; i++) {
        append_column(list, table, i, i, table->width);
    }
    return mv_fail(error, MV_BAD_INPUT, "%s: %s; choose with %s, by %snumber, among: %s",
                   table->path, doubt, keys, table->named ? "name or " : "", list->str);
}

mv_status mv_columns_take(mv_table *table, size_t column, const char *unit, const char *remedy,
                          mv_error *error) {
    const mv_column *it = &table->all[column];
    const mv_unit from = mv_unit_parse(it->unit), to = mv_unit_parse(unit);
    const bool same = !*unit || !*it->unit || strcmp(unit, it->unit) == 0;
    if (!same && (!to.symbol || from.symbol != to.symbol)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: column %zu (%s) is in '%s', which cannot be converted to %s%s",
                       table->path, column + 1, it->name, it->unit, unit,
                       strstr(it->unit, "\uFFFD") ? "; save the file as UTF-8" : remedy);
    }
    mv_table_take(table, (mv_taken){column, same ? 0 : from.power - to.power, false});
    return MV_OK;
}

char *mv_columns_describe(const mv_table *table, size_t first, size_t count) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const mv_taken *taken = &table->taken[first + i];
        if (append_column(text, table, taken->column, i, count) && taken->power != 0) {
            g_string_append_printf(text, " x 1e%d", taken->power);
        }
    }
    return g_string_free(text, FALSE);
}

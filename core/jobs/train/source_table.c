/* Readings from a table of text, such as samples.csv or brainspy-smg's IO.dat. */
#include "core/jobs/train/source.h"

#include "common/formats/table.h"
#include "common/formats/table/cell.h"
#include "core/runtime/plugin/runtime.h"

static const char *const VOLTAGE_WORDS[] = {"volt", "input", NULL};
static const char *const CURRENT_WORDS[] = {"current", "output", NULL};
static const char *const BOOKKEEPING_WORDS[] = {"time", "date", "index", "unnamed", "temp", NULL};

/* The columns chosen, by name. */
typedef struct choice {
    GPtrArray *voltages, *currents;
    GHashTable *taken; /* their keys */
} choice;

static bool starts_with_one_of(const char *name, const char *const *words) {
    g_autofree char *key = mv_cell_key(name);
    while (*words && !g_str_has_prefix(key, *words)) {
        words++;
    }
    return *words != NULL;
}

static bool is_taken(const choice *chosen, const char *name) {
    g_autofree char *key = mv_cell_key(name);
    return g_hash_table_contains(chosen->taken, key);
}

static mv_status take_given(choice *chosen, const mv_value *list, GPtrArray *names,
                            mv_error *error) {
    for (size_t i = 0; list && i < list->count; i++) {
        const mv_value *name = list->items[i];
        if (!g_hash_table_add(chosen->taken, mv_cell_key(name->text))) {
            return mv_fail_at(error, name, "the column '%s' is named twice", name->text);
        }
        g_ptr_array_add(names, (char *)name->text);
    }
    return MV_OK;
}

/* Whether the name leaves open what the column holds. One without a name is a row number, as
 * pandas writes it. */
static bool is_undecided(const char *name) {
    return *name && !starts_with_one_of(name, BOOKKEEPING_WORDS) &&
           !starts_with_one_of(name, CURRENT_WORDS);
}

/* Fills an empty list with the free columns that start with one of `words` or, if that is NULL,
 * with the undecided ones. */
static void take_matching(choice *chosen, char **header, const char *const *words,
                          GPtrArray *names) {
    if (names->len > 0) {
        return;
    }
    for (char **name = header; *name; name++) {
        if ((words ? starts_with_one_of(*name, words) : is_undecided(*name)) &&
            !is_taken(chosen, *name)) {
            g_ptr_array_add(names, *name);
        }
    }
    for (size_t i = 0; i < names->len; i++) {
        g_hash_table_add(chosen->taken, mv_cell_key(names->pdata[i]));
    }
}

static size_t stem_length(const char *name) {
    return strcspn(name, "0123456789");
}

static int compare_numbers(const void *a, const void *b) {
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    const guint64 left = g_ascii_strtoull(first + stem_length(first), NULL, 10);
    const guint64 right = g_ascii_strtoull(second + stem_length(second), NULL, 10);
    return (left > right) - (left < right);
}

/* Columns such as "v2, v0, v1" go by their numbers. */
static void sort_if_numbered(GPtrArray *names) {
    bool numbered = true;
    for (size_t i = 0; numbered && i < names->len; i++) {
        const char *first = names->pdata[0], *name = names->pdata[i];
        const size_t stem = stem_length(name);
        numbered =
            name[stem] && stem == stem_length(first) && g_ascii_strncasecmp(name, first, stem) == 0;
    }
    if (numbered) {
        g_ptr_array_sort(names, compare_numbers);
    }
}

static char *join(const GPtrArray *names) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < names->len; i++) {
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    }
    return g_string_free(text, FALSE);
}

static mv_status choose_the_rest(const mv_source *source, char **header, choice *chosen,
                                 mv_error *error) {
    const bool voltages_given = chosen->voltages->len > 0;
    if (chosen->currents->len == 0) {
        take_matching(chosen, header, CURRENT_WORDS, chosen->currents);
        sort_if_numbered(chosen->currents);
    }
    take_matching(chosen, header, VOLTAGE_WORDS, chosen->voltages);
    take_matching(chosen, header + g_strv_length(header) - 1, NULL, chosen->currents);
    take_matching(chosen, header, NULL, chosen->voltages);
    if (!voltages_given) {
        sort_if_numbered(chosen->voltages);
    }
    if (chosen->currents->len == 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: no column's name starts with 'current' or 'output', and the last is no "
                       "current; name the right ones in train.outputs",
                       source->path);
    }
    g_autofree char *voltages = join(chosen->voltages), *currents = join(chosen->currents);
    mv_note(source->runtime, "%s: currents from %s; voltages from %s", source->path, currents,
            voltages);
    return MV_OK;
}

static mv_status add_row(void *source, const mv_table *row, mv_error *error) {
    float *cells;
    MV_TRY(mv_source_extend(source, 1, &cells, error));
    for (size_t i = 0; i < row->columns; i++) {
        cells[i] = (float)row->cells[i];
    }
    return MV_OK;
}

static mv_status read_unnamed(mv_source *source, size_t columns, mv_error *error) {
    MV_TRY(mv_source_shape_unnamed(source, columns, error));
    return mv_table_scan(source->path, NULL, add_row, source, error);
}

mv_status mv_source_read_table(mv_source *source, mv_error *error) {
    g_autoptr(GPtrArray) voltages = g_ptr_array_new();
    g_autoptr(GPtrArray) currents = g_ptr_array_new();
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) header = NULL;
    choice chosen = {voltages, currents, taken};
    MV_TRY(take_given(&chosen, mv_get(source->options, "inputs"), voltages, error));
    MV_TRY(take_given(&chosen, mv_get(source->options, "outputs"), currents, error));
    if (voltages->len == 0 || currents->len == 0) {
        size_t columns;
        MV_TRY(mv_table_header(source->path, &header, &columns, error));
        if (!header) {
            return g_hash_table_size(taken) == 0
                       ? read_unnamed(source, columns, error)
                       : mv_fail(error, MV_BAD_INPUT, "%s: it has no header to name its columns",
                                 source->path);
        }
        MV_TRY(choose_the_rest(source, header, &chosen, error));
    }
    MV_TRY(mv_source_shape(source, voltages->len, currents->len, error));
    g_autoptr(GPtrArray) names = g_ptr_array_copy(voltages, NULL, NULL);
    g_ptr_array_extend(names, currents, NULL, NULL);
    g_ptr_array_add(names, NULL);
    return mv_table_scan(source->path, (const char *const *)names->pdata, add_row, source, error);
}

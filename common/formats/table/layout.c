/* The data are the block of rows with numbers in the same places that holds most numbers. */
#include "common/formats/table/layout.h"

#include "common/formats/table/cell.h"
#include <string.h>

enum { FEWEST_COLUMN_NUMBERS = 3, MOST_ROWS_OF_SETTINGS = 2 };

typedef struct row {
    size_t line; /* in the head */
    char **cells;
    char *shape; /* up to the last number: 'n' for one, 'w' for a first word, else '-' */
    size_t filled, numbers, words;
    double weight;
} row;

static void row_clear(void *data) {
    g_strfreev(((row *)data)->cells);
    g_free(((row *)data)->shape);
}

static bool stands_for_number(const char *text) {
    double value;
    return mv_cell_number(text, 0, &value) != MV_NOT_A_NUMBER || mv_cell_is_missing(text);
}

bool mv_line_is_comment(const char *text, const mv_cells *cells) {
    text += strspn(text, " \t");
    return *text == '#' && !mv_cell_is_missing(mv_cells_at(cells, 0)) &&
           !(g_ascii_isdigit(text[1]) && stands_for_number(mv_cells_at(cells, 1)));
}

/* Numbers weigh less after a word, as a setting has them, or if a surer separator was passed by. */
static row describe(const mv_cells *cells, size_t line, const char *text, const char *separator) {
    g_autofree char *surer = g_strndup(MV_SEPARATORS, strlen(MV_SEPARATORS) - strlen(separator));
    row made = {line, mv_cells_copy(cells), g_strnfill(mv_cells_count(cells), '-'), .weight = 0};
    size_t length = 0;
    bool miscut = false;
    for (size_t i = 0; made.cells[i]; i++) {
        const char *cell = made.cells[i];
        if (stands_for_number(cell)) {
            made.shape[i] = 'n';
            length = i + 1;
            made.numbers++;
        } else if (i > 0 && cell[0] == '#' && !g_ascii_isdigit(cell[1])) {
            break; /* a remark */
        } else if (*cell) {
            made.words++;
            made.shape[i] = i == 0 ? 'w' : '-';
            miscut = miscut || strpbrk(cell, surer) || (*separator == ' ' && strchr(text, '\t'));
        }
        made.filled = *cell ? i + 1 : made.filled;
    }
    made.shape[length] = '\0';
    made.weight = (double)made.numbers / (*made.shape == 'w' ? 4 : 1) / (miscut ? 64 : 1) /
                  (1 + (double)made.words * 1e-6);
    return made;
}

static GArray *split_head(const GArray *head, const char *separator) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(row));
    g_array_set_clear_func(rows, row_clear);
    g_autoptr(mv_cells) cells = mv_cells_new();
    for (size_t i = 0, next; i < head->len; i = next) {
        const char *text = g_array_index(head, mv_line, i).text;
        mv_split split = mv_cells_split(cells, *separator, text);
        next = i + 1;
        if (mv_line_is_comment(text, cells)) {
            continue;
        }
        while (split == MV_SPLIT_OPEN && next < head->len) {
            split = mv_cells_continue(cells, g_array_index(head, mv_line, next++).text);
        }
        next = split == MV_SPLIT_WHOLE ? next : i + 1;
        if (mv_cells_filled(cells) > 0) {
            const row made = describe(cells, i, text, separator);
            g_array_append_val(rows, made);
        }
    }
    return rows;
}

/* The first row of the shape that weighs most, if that is more than `*most`; else NULL. */
static const row *heaviest(const GArray *rows, double *most) {
    const row *all = (const row *)rows->data, *best = NULL;
    for (size_t i = 0; i < rows->len; i++) {
        double weight = 0;
        for (size_t k = i; k < rows->len; k++) {
            weight += strcmp(all[i].shape, all[k].shape) == 0 ? all[k].weight : 0;
        }
        if (weight > *most) {
            *most = weight;
            best = &all[i];
        }
    }
    return best;
}

/* Settings may be a small table of their own, with a blank line and other names below it. */
static const row *pass_settings(const GArray *head, const GArray *rows, const row *first) {
    const row *all = (const row *)rows->data, *end = all + rows->len, *names = first;
    while (names < end && names->numbers > 0) {
        names++;
    }
    const row *below = names;
    while (below < end && below->numbers == 0) {
        below++;
    }
    const mv_line *lines = (const mv_line *)head->data;
    return below < end && first > all && names - first <= MOST_ROWS_OF_SETTINGS &&
                   strcmp(below->shape, first->shape) == 0 &&
                   lines[names->line].number > lines[names[-1].line].number + 1 &&
                   strcmp(names->cells[0], first[-1].cells[0]) != 0
               ? below
               : first;
}

/* How many cells count 0, 1, 2..., as pandas names columns that have no names. */
static size_t column_numbers(const row *it) {
    char *const *cells = it->cells + !*it->cells[0];
    guint64 count = 0;
    while (cells[count] && g_ascii_string_to_unsigned(cells[count], 10, count, count, NULL, NULL)) {
        count++;
    }
    return count;
}

/* Errs towards a row: a damaged one is then reported, and not taken for a title or for names. */
static bool is_damaged_row(const row *it, const row *model) {
    size_t misplaced = 0, garbled = 0;
    for (size_t i = 0; i < it->filled && model->shape[i]; i++) {
        const char *cell = it->cells[i];
        const bool word = model->shape[i] == 'n' && *cell && !stands_for_number(cell);
        misplaced += word && g_ascii_isalpha(*cell);
        garbled +=
            word && !cell[strspn(cell, "0123456789.,'()+-eE% ")] && strpbrk(cell, "0123456789");
    }
    const bool names = misplaced > it->numbers || (misplaced > 0 && column_numbers(it) > 1);
    return it->numbers + garbled > 0 && !names &&
           (it->numbers > it->words || it->filled == model->filled || it->shape[0] == 'n');
}

/* Even a row of mere words is no header, if rows as wide stand right above it. */
static const row *find_first(const GArray *head, const row *all, const row *model) {
    const mv_line *lines = (const mv_line *)head->data;
    const row *first = model;
    for (size_t i = (size_t)(model - all); i-- > 0;) {
        const row *it = all + i;
        if (it + 1 < first && lines[it->line].number + 1 < lines[it[1].line].number) {
            break;
        }
        const bool near =
            it + 1 == first || (it->shape[0] == 'n' && it->numbers > it->words &&
                                g_strv_length(it->cells) == g_strv_length(model->cells));
        first = near && is_damaged_row(it, model) ? it : first;
    }
    return first;
}

static void observe(mv_table *table, const row *it) {
    for (size_t i = 0; i < MIN(it->filled, table->width); i++) {
        double value;
        if (mv_cell_number(it->cells[i], 0, &value) != MV_NOT_A_NUMBER) {
            mv_column_observe(&table->all[i], value);
        } else {
            table->all[i].words += *it->cells[i] != '\0';
        }
    }
}

mv_status mv_row_layout_find(const GArray *head, mv_row_layout *layout, mv_table *table,
                             mv_error *error) {
    g_autoptr(GArray) rows = NULL;
    const row *model = NULL;
    double most = 0;
    for (const char *separator = MV_SEPARATORS; *separator; separator++) {
        g_autoptr(GArray) split = split_head(head, separator);
        const row *best = heaviest(split, &most);
        if (best) {
            g_clear_pointer(&rows, g_array_unref);
            rows = g_steal_pointer(&split);
            model = best;
            layout->separator = *separator;
        }
    }
    if (!model) {
        return mv_fail(error, MV_BAD_INPUT, "%s: %s", table->path,
                       head->len ? "there is no row of numbers near its top" : "the file is empty");
    }
    model = pass_settings(head, rows, model);
    const row *all = (const row *)rows->data, *first = find_first(head, all, model);
    *layout = (mv_row_layout){layout->separator,    first->line,   0,
                              strlen(model->shape), model->filled, g_strv_length(model->cells)};
    MV_TRY(mv_headings_read(head, layout, table, error));
    if (!table->named && column_numbers(first) >= MAX(first->numbers, FEWEST_COLUMN_NUMBERS)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s:%u: this line may be column numbers, as pandas writes them, or data; "
                       "start it with '# ' if it is a header, or write 0.0 for its 0",
                       table->path, g_array_index(head, mv_line, first->line).number);
    }
    for (const row *it = first; it < all + rows->len; it++) {
        observe(table, it);
    }
    return MV_OK;
}

#include "common/formats/table.h"

#include "common/formats/table/cell.h"
#include "common/formats/table/layout.h"
#include <math.h>
#include <string.h>

enum { MOST_CELLS = 1 << 28, FIRST_ALLOCATION = 64, LONGEST_QUOTE = 40, HEAD_BYTES = 2 << 20 };

/* These would break a message's line, or steer the terminal. */
static const char controls[] = "\n\t\x1b";

/* A cell, remembered for a later message. */
typedef struct place {
    uint32_t line; /* 0: there is none */
    size_t column; /* of those wanted */
    char *text;
} place;

typedef struct reader {
    const char *path;
    const mv_table_query *query;
    mv_table_visitor *visit; /* if set, it takes each row and the table keeps none */
    void *context;
    bool log; /* as for mv_table_scan_log */
    mv_lines *lines;
    GArray *head; /* of mv_line, whose texts it owns */
    size_t replayed;
    mv_table_layout layout;
    mv_cells *cells;
    mv_table *table;
    size_t allocated;
    place first_written[MV_NOTATIONS];
    place words[2]; /* in the order in which they appear */
    char *word_keys[2];
} reader;

static void reader_clear(reader *self) {
    mv_lines_free(self->lines);
    for (size_t i = 0; i < self->head->len; i++) {
        g_free((char *)g_array_index(self->head, mv_line, i).text);
    }
    g_array_unref(self->head);
    mv_table_layout_clear(&self->layout);
    mv_cells_free(self->cells);
    mv_table_free(self->table);
    for (size_t i = 0; i < MV_NOTATIONS; i++) {
        g_free(self->first_written[i].text);
    }
    for (size_t i = 0; i < 2; i++) {
        g_free(self->words[i].text);
        g_free(self->word_keys[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

static void remember(place *kept, const place *cell) {
    if (kept->line == 0) {
        *kept =
            (place){cell->line, cell->column, g_strdelimit(g_strdup(cell->text), controls, ' ')};
    }
}

/* Puts the file, row and column of a cell, and its text, before the cause that `error` holds. */
static mv_status locate(const reader *self, const place *cell, mv_error *error) {
    const size_t column = self->layout.sources[cell->column] + 1;
    g_autofree char *valid = g_strdelimit(g_utf8_make_valid(cell->text, -1), controls, ' ');
    g_autofree char *start =
        g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), LONGEST_QUOTE));
    g_autofree char *quoted = *start ? g_strdup_printf("'%s'", start) : g_strdup("the cell");
    char **names = self->table->names;
    g_autofree char *name = names ? g_strdup_printf(" (%s)", names[cell->column]) : NULL;
    return mv_fail(error, MV_BAD_INPUT, "%s:%u: row %u, column %zu%s: %s %s", self->path,
                   cell->line, cell->line, column, name ? name : "", quoted, error->message);
}

#define fail_at(self, cell, error, ...)                                                            \
    (mv_error_set((error), __VA_ARGS__), locate((self), (cell), (error)))

static mv_status fail_as_number(const reader *self, const place *cell, mv_error *error) {
    const char *text = cell->text;
    if (!*text) {
        return fail_at(self, cell, error, "is empty");
    }
    const char *digits = text + strspn(text, "+-");
    const bool grouped = strpbrk(digits, "123456789") && !digits[strspn(digits, "0123456789.,' ")];
    return fail_at(self, cell, error, "is not a number%s",
                   grouped ? "; write it with one decimal mark and no thousands separators" : "");
}

static mv_status read_head(reader *self, mv_error *error) {
    for (size_t bytes = 0; self->head->len < MV_HEAD_LINES && bytes < HEAD_BYTES;) {
        mv_line line;
        MV_TRY(mv_lines_next(self->lines, &line, error));
        if (!line.text) {
            break;
        }
        if (line.text[strspn(line.text, " \t")]) {
            bytes += line.length;
            line.text = g_strdup(line.text);
            g_array_append_val(self->head, line);
        }
    }
    return MV_OK;
}

static mv_status next_line(reader *self, mv_line *line, mv_error *error) {
    if (self->replayed < self->head->len) {
        *line = g_array_index(self->head, mv_line, self->replayed++);
        return MV_OK;
    }
    return mv_lines_next(self->lines, line, error);
}

/* Splits the next row that holds something, and gives its line: 0 at the end of the file. */
static mv_status next_row(reader *self, uint32_t *number, mv_error *error) {
    for (mv_line line;;) {
        MV_TRY(next_line(self, &line, error));
        *number = line.text && (line.ended || !self->log) ? line.number : 0;
        if (*number == 0) {
            return MV_OK;
        }
        mv_split split = mv_cells_split(self->cells, self->layout.rows.separator, line.text);
        if (mv_table_is_comment(line.text, self->cells)) {
            continue;
        }
        while (split == MV_SPLIT_OPEN) {
            MV_TRY(next_line(self, &line, error));
            split = line.text ? mv_cells_continue(self->cells, line.text) : MV_SPLIT_BROKEN;
        }
        if (split == MV_SPLIT_BROKEN) {
            return mv_fail(error, MV_BAD_INPUT, "%s:%u: a quote opens here and is never closed",
                           self->path, *number);
        }
        if (mv_cells_filled(self->cells) > 0) {
            return MV_OK;
        }
    }
}

/* In a row of another width, any cell may have slid into its neighbour's column. */
static mv_status check_width(const reader *self, uint32_t line, mv_error *error) {
    const size_t width = self->layout.rows.width, filled = mv_cells_filled(self->cells);
    const bool remark = mv_cells_at(self->cells, width)[0] == '#';
    if (mv_cells_count(self->cells) < width) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s:%u: row %u, column %zu: the row ends early, with %zu of %zu cells",
                       self->path, line, line, mv_cells_count(self->cells) + 1,
                       mv_cells_count(self->cells), width);
    }
    if (filled > width && !remark) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s:%u: row %u has %zu cells, but the table has %zu columns%s", self->path,
                       line, line, filled, width,
                       self->layout.rows.separator == ','
                           ? "; if it has decimal commas, separate the cells with semicolons"
                           : "");
    }
    return MV_OK;
}

/* Its numbers would pass for a point. A first column that is wanted speaks for itself. */
static mv_status check_not_summary(const reader *self, uint32_t line, mv_error *error) {
    const char *label = mv_cells_at(self->cells, 0);
    bool summary = mv_cell_is_summary(label);
    for (size_t i = 0; summary && i < self->layout.columns; i++) {
        summary = self->layout.sources[i] != 0;
    }
    return summary ? mv_fail(error, MV_BAD_INPUT,
                             "%s:%u: row %u starts with '%s', so it seems to sum up the others; "
                             "remove it, or start it with '# '",
                             self->path, line, line, label)
                   : MV_OK;
}

static mv_status grow(reader *self, mv_error *error) {
    mv_table *table = self->table;
    const size_t most_rows = MOST_CELLS / table->columns;
    if (table->rows < self->allocated) {
        return MV_OK;
    }
    if (table->rows == most_rows) {
        return mv_fail(error, MV_BAD_INPUT, "%s: more than the limit of %d numbers", self->path,
                       MOST_CELLS);
    }
    self->allocated = MIN(MAX(FIRST_ALLOCATION, self->allocated + self->allocated / 2), most_rows);
    double *cells = g_try_renew(double, table->cells, self->allocated * table->columns);
    table->cells = cells ? cells : table->cells;
    uint32_t *lines = g_try_renew(uint32_t, table->lines, self->allocated);
    table->lines = lines ? lines : table->lines;
    return cells && lines ? MV_OK : mv_fail_memory(error);
}

/* Gives 0 for the first word of the file and 1 for the second; order_words settles the classes. */
static mv_status read_word(reader *self, const place *cell, double *value, mv_error *error) {
    g_autofree char *key = mv_cell_key(cell->text);
    for (size_t i = 0; i < 2; i++) {
        if (!self->word_keys[i]) {
            remember(&self->words[i], cell);
            self->word_keys[i] = g_strdup(key);
        }
        if (strcmp(self->word_keys[i], key) == 0) {
            *value = (double)i;
            return MV_OK;
        }
    }
    return fail_at(self, cell, error, "is a third class, after '%s' and '%s'; there must be two",
                   self->words[0].text, self->words[1].text);
}

static mv_status read_cell(reader *self, const place *cell, double *value, mv_error *error) {
    const mv_notation notation = mv_cell_number(cell->text, value);
    if (self->log && notation == MV_NOT_A_NUMBER) {
        *value = NAN;
        return MV_OK;
    }
    const bool label = self->query->last_may_be_words && cell->column + 1 == self->table->columns;
    if (notation == MV_NOT_A_NUMBER) {
        const bool word = label && (self->table->rows == 0 || self->word_keys[0]) && *cell->text &&
                          !mv_cell_is_missing(cell->text);
        return word ? read_word(self, cell, value, error) : fail_as_number(self, cell, error);
    }
    if (label && self->word_keys[0]) {
        return fail_at(self, &self->words[0], error,
                       "is not a number, though row %u has one in this column", cell->line);
    }
    remember(&self->first_written[notation], cell);
    return isfinite(*value) ? MV_OK : fail_at(self, cell, error, "is too large");
}

static mv_status add_row(reader *self, uint32_t line, mv_error *error) {
    mv_table *table = self->table;
    MV_TRY(check_width(self, line, error));
    MV_TRY(check_not_summary(self, line, error));
    MV_TRY(grow(self, error));
    table->lines[table->rows] = line;
    for (size_t i = 0; i < table->columns; i++) {
        const place cell = {line, i, (char *)mv_cells_at(self->cells, self->layout.sources[i])};
        if (table->texts) {
            table->texts[i] = cell.text;
        }
        MV_TRY(read_cell(self, &cell, &table->cells[table->rows * table->columns + i], error));
    }
    table->rows++;
    return MV_OK;
}

static mv_status read_rows(reader *self, mv_error *error) {
    uint32_t line;
    MV_TRY(next_row(self, &line, error));
    if (line == 0 && !self->log) {
        return mv_fail(error, MV_BAD_INPUT, "%s: there are no rows below the header", self->path);
    }
    while (line != 0) {
        MV_TRY(add_row(self, line, error));
        if (self->visit) {
            MV_TRY(self->visit(self->context, self->table, error));
            self->table->rows = 0;
        }
        MV_TRY(next_row(self, &line, error));
    }
    return MV_OK;
}

static mv_status check_decimal_marks(const reader *self, mv_error *error) {
    const place *point = &self->first_written[MV_DECIMAL_POINT];
    const place *comma = &self->first_written[MV_DECIMAL_COMMA];
    const place *doubtful = &self->first_written[MV_DOUBTFUL_COMMA];
    if (point->line && (comma->line || doubtful->line)) {
        return fail_at(self, comma->line ? comma : doubtful, error,
                       "has a comma, but '%s' in row %u has a point; use one decimal mark "
                       "throughout, and no thousands separators",
                       point->text, point->line);
    }
    /* Semicolons are what spreadsheets write where the comma is the decimal mark. */
    if (doubtful->line && !comma->line && self->layout.rows.separator != ';') {
        return fail_at(self, doubtful, error,
                       "may have a decimal comma or a thousands separator; write it with a "
                       "decimal point, or without the comma");
    }
    return MV_OK;
}

static mv_status order_words(reader *self, mv_error *error) {
    mv_table *table = self->table;
    const char *chosen = self->query->positive_word;
    if (!self->word_keys[1]) {
        return fail_at(self, &self->words[0], error,
                       "is the only class in this column; there must be two");
    }
    g_autofree char *chosen_key = chosen ? mv_cell_key(chosen) : NULL;
    const bool swap = chosen ? strcmp(chosen_key, self->word_keys[0]) == 0
                             : mv_cell_is_positive(self->word_keys[0], self->word_keys[1]);
    if (chosen && !swap && strcmp(chosen_key, self->word_keys[1]) != 0) {
        return mv_fail(error, MV_BAD_INPUT, "%s: there is no class '%s', only '%s' and '%s'",
                       self->path, chosen, self->words[0].text, self->words[1].text);
    }
    for (size_t row = 1; swap && row <= table->rows; row++) {
        double *label = &table->cells[row * table->columns - 1];
        *label = 1.0 - *label;
    }
    table->words[swap] = g_steal_pointer(&self->words[0].text);
    table->words[!swap] = g_steal_pointer(&self->words[1].text);
    return MV_OK;
}

static mv_status open_table(reader *self, mv_error *error) {
    self->head = g_array_new(FALSE, FALSE, sizeof(mv_line));
    self->cells = mv_cells_new();
    self->table = g_new0(mv_table, 1);
    MV_TRY(mv_lines_open(self->path, &self->lines, error));
    MV_TRY(read_head(self, error));
    MV_TRY(mv_table_layout_find(self->path, (const mv_line *)self->head->data, self->head->len,
                                self->query, &self->layout, error));
    self->replayed = self->layout.rows.first;
    self->table->columns = self->layout.columns;
    self->table->names = g_steal_pointer(&self->layout.names);
    self->table->texts = self->visit ? g_new(const char *, self->table->columns) : NULL;
    return MV_OK;
}

static mv_status read_file(reader *self, mv_error *error) {
    MV_TRY(open_table(self, error));
    MV_TRY(read_rows(self, error));
    return check_decimal_marks(self, error);
}

mv_status mv_table_read(const char *path, const mv_table_query *query, mv_table **table,
                        mv_error *error) {
    static const mv_table_query every_column = {0};
    g_auto(reader) self = {.path = path, .query = query ? query : &every_column};
    MV_TRY(read_file(&self, error));
    if (self.word_keys[0]) {
        MV_TRY(order_words(&self, error));
    }
    *table = g_steal_pointer(&self.table);
    return MV_OK;
}

mv_status mv_table_header(const char *path, char ***names, size_t *columns, mv_error *error) {
    const mv_table_query every_column = {0};
    g_auto(reader) self = {.path = path, .query = &every_column};
    MV_TRY(open_table(&self, error));
    *names = g_steal_pointer(&self.table->names);
    *columns = self.table->columns;
    return MV_OK;
}

mv_status mv_table_scan(const char *path, const char *const *names, mv_table_visitor *visit,
                        void *context, mv_error *error) {
    const mv_table_query query = {.names = names};
    g_auto(reader) self = {.path = path, .query = &query, .visit = visit, .context = context};
    return read_file(&self, error);
}

mv_status mv_table_scan_log(const char *path, const char *const *names, mv_table_visitor *visit,
                            void *context, mv_error *error) {
    const mv_table_query query = {.names = names};
    g_auto(reader)
        self = {.path = path, .query = &query, .visit = visit, .context = context, .log = true};
    return read_file(&self, error);
}

void mv_table_free(mv_table *table) {
    if (table) {
        g_free(table->cells);
        g_free(table->lines);
        g_free(table->texts);
        g_strfreev(table->names);
        g_free(table->words[0]);
        g_free(table->words[1]);
        g_free(table);
    }
}

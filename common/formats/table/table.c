#include "common/formats/table.h"

#include "common/formats/npy_table.h"
#include "common/formats/table/cell.h"
#include "common/formats/table/layout.h"
#include <math.h>
#include <string.h>

enum { MOST_CELLS = 1 << 28, FIRST_ALLOCATION = 64, LONGEST_QUOTE = 40 };
/* The header and the first row must lie within these, blank lines aside. */
enum { HEAD_LINES = 500, HEAD_BYTES = 2 << 20 };

typedef struct place {
    uint32_t line; /* 0: there is none */
    size_t column;
    char *text;
} place;

typedef struct mv_table_reader {
    mv_npy_table *arrays; /* if set, there is no text */
    bool log;
    mv_lines *lines;
    GArray *head; /* of mv_line, whose texts it owns */
    mv_row_layout layout;
    size_t replayed, allocated;
    mv_cells *cells;
    place first_written[MV_NOTATIONS];
} reader;

void mv_table_free(mv_table *table) {
    reader *self = table->reader;
    for (size_t i = 0; i < table->width; i++) {
        g_free(table->all[i].heading);
        g_free(table->all[i].name);
        g_free(table->all[i].unit);
        g_ptr_array_unref(table->all[i].keys);
    }
    for (size_t i = 0; i < self->head->len; i++) {
        g_free((char *)g_array_index(self->head, mv_line, i).text);
    }
    for (size_t i = 0; i < MV_NOTATIONS; i++) {
        g_free(self->first_written[i].text);
    }
    mv_npy_table_free(self->arrays);
    mv_lines_free(self->lines);
    mv_cells_free(self->cells);
    g_array_unref(self->head);
    void *const blocks[] = {self,         table->path,  table->all,   table->taken,
                            table->cells, table->lines, table->texts, table};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        g_free(blocks[i]);
    }
}

mv_status mv_table_shape(mv_table *table, size_t width, mv_error *error) {
    if (width > MV_MOST_COLUMNS) {
        return mv_fail(error, MV_BAD_INPUT, "%s: more than the limit of %d columns", table->path,
                       MV_MOST_COLUMNS);
    }
    table->all = g_new(mv_column, table->width = width);
    for (size_t i = 0; i < width; i++) {
        table->all[i] = (mv_column){g_strdup(""), g_strdup(""), g_strdup(""),
                                    .keys = g_ptr_array_new_with_free_func(g_free)};
    }
    return MV_OK;
}

void mv_column_observe(mv_column *column, double value) {
    const double seen = (double)column->numbers++, step = value - column->last;
    column->first = seen == 0 ? value : column->first;
    const double mean_step = seen > 1 ? (column->last - column->first) / (seen - 1) : step;
    column->counts = seen == 0 ? value == 0 || value == 1 : column->counts && step == 1;
    column->rises = seen == 0 ? value >= 0 : column->rises && fabs(step - mean_step) < step / 2;
    column->last = value;
    column->largest = MAX(column->largest, fabs(value));
}

void mv_table_take(mv_table *table, mv_taken taken) {
    table->taken = g_renew(mv_taken, table->taken, table->columns + 1);
    table->taken[table->columns++] = taken;
}

static mv_status refuse(const mv_table *table, const place *cell, const char *cause,
                        mv_error *error) {
    g_autofree char *valid = g_strdelimit(g_utf8_make_valid(cell->text, -1), "\n\t\x1b", ' ');
    g_autofree char *start =
        g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), LONGEST_QUOTE));
    g_autofree char *quoted = *start ? g_strdup_printf("'%s'", start) : g_strdup("the cell");
    const char *heading = table->all[cell->column].heading;
    return mv_fail(error, MV_BAD_INPUT, "%s:%u: row %u, column %zu%s%.80s%s: %s %s", table->path,
                   cell->line, cell->line, cell->column + 1, *heading ? " (" : "", heading,
                   *heading ? ")" : "", quoted, cause);
}

static mv_status next_line(reader *self, mv_line *line, mv_error *error) {
    if (self->replayed < self->head->len) {
        *line = g_array_index(self->head, mv_line, self->replayed++);
        return MV_OK;
    }
    return mv_lines_next(self->lines, line, error);
}

/* Splits the next row that holds something, and gives its line: 0 at the end of the file. Files
 * that were joined repeat their header. */
static mv_status next_row(const mv_table *table, uint32_t *number, mv_error *error) {
    reader *self = table->reader;
    const char *header =
        table->named ? g_array_index(self->head, mv_line, self->layout.header).text : "";
    for (mv_line line;;) {
        MV_TRY(next_line(self, &line, error));
        *number = line.text && (line.ended || !self->log) ? line.number : 0;
        if (*number == 0) {
            return MV_OK;
        }
        mv_split split = mv_cells_split(self->cells, self->layout.separator, line.text);
        if (mv_line_is_comment(line.text, self->cells) || strcmp(line.text, header) == 0) {
            continue;
        }
        while (split == MV_SPLIT_OPEN) {
            MV_TRY(next_line(self, &line, error));
            split = line.text ? mv_cells_continue(self->cells, line.text) : MV_SPLIT_BROKEN;
        }
        if (split == MV_SPLIT_BROKEN) {
            return mv_fail(error, MV_BAD_INPUT, "%s:%u: a quote opens here and is never closed",
                           table->path, *number);
        }
        if (mv_cells_filled(self->cells) > 0) {
            return MV_OK;
        }
    }
}

/* In a row of another width, any cell may have slid into its neighbour's column. And the numbers of
 * a row of sums would pass for a point. */
static mv_status check_row(const mv_table *table, uint32_t line, mv_error *error) {
    static const char *const sums[] = {"total", "totals",  "grand total", "subtotal",
                                       "sum",   "average", "mean",        NULL};
    const mv_cells *cells = table->reader->cells;
    const size_t width = table->width, filled = mv_cells_filled(cells);
    if (mv_cells_count(cells) < width - (strcmp(table->all[width - 1].heading, "Comment") == 0)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s:%u: row %u, column %zu: the row ends early, with %zu of %zu cells",
                       table->path, line, line, mv_cells_count(cells) + 1, mv_cells_count(cells),
                       width);
    }
    if (filled > width && mv_cells_at(cells, width)[0] != '#') {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s:%u: row %u has %zu cells, but the table has %zu columns%s", table->path,
                       line, line, filled, width,
                       table->reader->layout.separator == ','
                           ? "; if it has decimal commas, separate the cells with semicolons"
                           : "");
    }
    const place label = {line, 0, (char *)mv_cells_at(cells, 0)};
    const mv_taken *last = &table->taken[table->columns - 1];
    g_autofree char *key = g_ascii_isalpha(*label.text) ? g_ascii_strdown(label.text, -1) : NULL;
    return key && g_strv_contains(sums, key) && !(last->words && last->column == 0)
               ? refuse(table, &label, "seems to sum up the other rows; start the row with '# '",
                        error)
               : MV_OK;
}

static mv_status read_cell(const mv_table *table, const place *cell, const mv_taken *taken,
                           double *value, mv_error *error) {
    const char *text = cell->text;
    const mv_notation notation = mv_cell_number(text, taken->power, value);
    if (notation == MV_NOT_A_NUMBER) {
        const char *digits = text + strspn(text, "+-");
        const bool grouped =
            strpbrk(digits, "123456789") && !digits[strspn(digits, "0123456789.,' ")];
        *value = NAN;
        return table->reader->log || (taken->words && *text && !mv_cell_is_missing(text))
                   ? MV_OK
                   : refuse(table, cell,
                            !*text    ? "is empty"
                            : grouped ? "is not a number; write it with one decimal mark and no "
                                        "thousands separators"
                                      : "is not a number",
                            error);
    }
    if (table->reader->first_written[notation].line == 0) {
        table->reader->first_written[notation] = (place){cell->line, cell->column, g_strdup(text)};
    }
    return isfinite(*value) || table->reader->log ? MV_OK
                                                  : refuse(table, cell, "is too large", error);
}

/* `row->lines[0]` holds the last row's line, and becomes 0 at the end. */
static mv_status read_row(const mv_table *row, mv_error *error) {
    if (row->reader->arrays) {
        bool more;
        MV_TRY(mv_npy_table_row(row->reader->arrays, row, *row->lines, row->cells, &more, error));
        *row->lines = more ? *row->lines + 1 : 0;
        return MV_OK;
    }
    MV_TRY(next_row(row, row->lines, error));
    MV_TRY(*row->lines ? check_row(row, *row->lines, error) : MV_OK);
    for (size_t i = 0; *row->lines && i < row->columns; i++) {
        const size_t column = row->taken[i].column;
        row->texts[i] = mv_cells_at(row->reader->cells, column);
        MV_TRY(read_cell(row, &(place){*row->lines, column, (char *)row->texts[i]}, &row->taken[i],
                         &row->cells[i], error));
    }
    return MV_OK;
}

static mv_status grow(mv_table *table, mv_error *error) {
    const size_t most_rows = MOST_CELLS / table->columns, rows = table->rows;
    if (rows == most_rows) {
        return mv_fail(error, MV_BAD_INPUT, "%s: more than the limit of %d numbers", table->path,
                       MOST_CELLS);
    }
    const size_t room = table->reader->allocated =
        CLAMP(rows + rows / 2, FIRST_ALLOCATION, most_rows);
    double *cells = g_try_renew(double, table->cells, room * table->columns);
    table->cells = cells ? cells : table->cells;
    uint32_t *lines = g_try_renew(uint32_t, table->lines, room);
    table->lines = lines ? lines : table->lines;
    return cells && lines
               ? MV_OK
               : mv_fail(error, MV_BAD_INPUT, "%s: memory is full after %zu rows, or %zu MB",
                         table->path, rows, rows * table->columns * sizeof *cells / 1000000);
}

static mv_status check_decimal_marks(const mv_table *table, mv_error *error) {
    const place *seen = table->reader->first_written;
    const place *point = &seen[seen[MV_DECIMAL_POINT].line ? MV_DECIMAL_POINT : MV_DOUBTFUL_POINT];
    const place *comma = &seen[seen[MV_DECIMAL_COMMA].line ? MV_DECIMAL_COMMA : MV_DOUBTFUL_COMMA];
    if (point->line && comma->line) {
        g_autofree char *cause =
            g_strdup_printf("has a comma, but '%s' in row %u has a point; use one decimal mark "
                            "throughout, and no thousands separators",
                            point->text, point->line);
        return refuse(table, comma, cause, error);
    }
    /* Semicolons are what spreadsheets write where the comma is the decimal mark. */
    const place *doubtful =
        &seen[table->reader->layout.separator == ';' ? MV_DOUBTFUL_POINT : MV_DOUBTFUL_COMMA];
    return doubtful->line && (doubtful == point || doubtful == comma)
               ? refuse(
                     table, doubtful,
                     "may have a decimal mark or a thousands separator; add a fourth decimal, or "
                     "leave the separator out",
                     error)
               : MV_OK;
}

mv_status mv_table_read(mv_table *table, bool keep, mv_table_visitor *visit, void *context,
                        mv_error *error) {
    table->texts = table->reader->arrays ? NULL : g_new(const char *, table->columns);
    table->reader->replayed = table->reader->layout.first;
    for (uint32_t line = 0;; table->rows += keep) {
        MV_TRY(table->rows == table->reader->allocated ? grow(table, error) : MV_OK);
        mv_table row = *table;
        row.rows = 1;
        row.cells += table->rows * table->columns;
        row.lines = &line;
        MV_TRY(read_row(&row, error));
        if (line == 0) {
            return table->reader->log ? MV_OK : check_decimal_marks(table, error);
        }
        table->lines[table->rows] = line;
        MV_TRY(visit ? visit(context, &row, error) : MV_OK);
    }
}

static mv_table *table_new(const char *path, bool log) {
    const reader state = {
        .log = log, .head = g_array_new(FALSE, FALSE, sizeof(mv_line)), .cells = mv_cells_new()};
    const mv_table table = {.path = g_strdup(path), .reader = g_memdup2(&state, sizeof state)};
    return g_memdup2(&table, sizeof table);
}

static mv_status read_head(const mv_table *table, size_t most_lines, mv_error *error) {
    reader *self = table->reader;
    MV_TRY(mv_lines_open(table->path, &self->lines, error));
    mv_line line = {.text = ""};
    for (size_t bytes = 0; line.text && self->head->len < most_lines && bytes < HEAD_BYTES;) {
        MV_TRY(mv_lines_next(self->lines, &line, error));
        if (line.text && line.text[strspn(line.text, " ")]) {
            bytes += line.length;
            line.text = g_strdup(line.text);
            g_array_append_val(self->head, line);
        }
    }
    return MV_OK;
}

mv_status mv_table_open(const char *path, mv_table **table, mv_error *error) {
    g_autoptr(mv_table) made = table_new(path, false);
    MV_TRY(mv_npy_table_open(made, &made->reader->arrays, error));
    if (!made->reader->arrays) {
        MV_TRY(read_head(made, HEAD_LINES, error));
        MV_TRY(mv_row_layout_find(made->reader->head, &made->reader->layout, made, error));
    }
    *table = g_steal_pointer(&made);
    return MV_OK;
}

mv_status mv_table_scan_log(const char *path, const char *const *names, mv_table_visitor *visit,
                            void *context, mv_error *error) {
    g_autoptr(mv_table) table = table_new(path, true);
    reader *self = table->reader;
    self->layout = (mv_row_layout){.separator = ',', .first = 1};
    uint32_t line;
    MV_TRY(read_head(table, 1, error));
    MV_TRY(next_row(table, &line, error));
    g_auto(GStrv) header = mv_cells_copy(self->cells);
    MV_TRY(mv_table_shape(table, g_strv_length(header), error));
    for (size_t i = 0; line && (names ? names[i] : header[i]); i++) {
        size_t column = names ? 0 : i;
        while (names && header[column] && strcmp(header[column], names[i]) != 0) {
            column++;
        }
        if (!header[column]) {
            return mv_fail(error, MV_BAD_INPUT, "%s:%u: there is no column '%s'", path, line,
                           names[i]);
        }
        mv_table_take(table, (mv_taken){column, 0, true});
    }
    return line ? mv_table_read(table, false, visit, context, error) : MV_OK;
}

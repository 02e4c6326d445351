#include "common/table_layout.h"

#include "common/table_cell.h"
#include "common/text.h"
#include <string.h>

/* In order of preference, where a file reads equally well with two of them. */
static const char separators[] = "\t;,| ";

enum { FEWEST_COLUMN_NUMBERS = 3 };

typedef struct file_head {
    const char *path;
    const mv_line *lines;
    size_t count;
    mv_cells *cells;
} file_head;

typedef struct tally {
    size_t numbers, words;
} tally;

static bool stands_for_number(const char *text) {
    double value;
    return mv_cell_number(text, &value) != MV_NOT_A_NUMBER || mv_cell_is_missing(text);
}

/* The cells of a row up to any "# remark" at its end. */
static size_t row_width(const mv_cells *cells) {
    const size_t filled = mv_cells_filled(cells);
    for (size_t i = 1; i < filled; i++) {
        const char *text = mv_cells_at(cells, i);
        if (text[0] == '#' && !g_ascii_isdigit(text[1]) && !mv_cell_is_missing(text)) {
            return i;
        }
    }
    return filled;
}

static tally tally_cells(const mv_cells *cells) {
    const size_t width = row_width(cells);
    tally found = {0};
    for (size_t i = 0; i < width; i++) {
        const char *text = mv_cells_at(cells, i);
        if (stands_for_number(text)) {
            found.numbers++;
        } else if (*text) {
            found.words++;
        }
    }
    return found;
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

bool mv_table_is_comment(const char *text, const mv_cells *cells) {
    text = skip_blanks(text);
    if (*text != '#') {
        return false;
    }
    const char *first = mv_cells_at(cells, 0);
    const bool numbered = g_ascii_isdigit(text[1]) && tally_cells(cells).numbers > 0;
    return !numbered && !mv_cell_is_missing(first);
}

/* Splits a line of the head; false if it is a comment or holds nothing. */
static bool split_row(const file_head *head, size_t index, char separator) {
    const char *text = head->lines[index].text;
    mv_cells_split(head->cells, separator, text);
    return mv_cells_filled(head->cells) > 0 && !mv_table_is_comment(text, head->cells);
}

/* Whether a header starts with NumPy's "# ", as against a first column that is called "#". */
static bool is_marked(const char *text, char separator) {
    text = skip_blanks(text);
    return text[0] == '#' && (separator == ' ' || text[1] != separator);
}

static void split_header(const file_head *head, size_t index, char separator) {
    const char *text = head->lines[index].text;
    mv_cells_split(head->cells, separator,
                   is_marked(text, separator) ? text + strspn(text, "# \t") : text);
}

/* The separator that makes most numbers of the lines from `first` on. */
static char elect_separator(const file_head *head, size_t first) {
    char elected = separators[0];
    tally best = {.words = SIZE_MAX};
    for (const char *separator = separators; *separator; separator++) {
        tally sum = {0};
        for (size_t i = first; i < head->count; i++) {
            if (split_row(head, i, *separator)) {
                const tally found = tally_cells(head->cells);
                sum.numbers += found.numbers;
                sum.words += found.words;
            }
        }
        if (sum.numbers > best.numbers || (sum.numbers == best.numbers && sum.words < best.words)) {
            best = sum;
            elected = *separator;
        }
    }
    return elected;
}

/* How many cells bear a name, and the first of them. Exact spelling wins over other letter case. */
static size_t locate(const mv_cells *cells, const char *name, size_t *source) {
    g_autofree char *key = mv_cell_key(name);
    size_t exact = 0, similar = 0;
    for (size_t i = mv_cells_count(cells); i-- > 0;) {
        const char *text = mv_cells_at(cells, i);
        g_autofree char *cell_key = mv_cell_key(text);
        if (strcmp(text, name) == 0) {
            exact++;
            *source = i;
        } else if (exact == 0 && strcmp(cell_key, key) == 0) {
            similar++;
            *source = i;
        }
    }
    return exact > 0 ? exact : similar;
}

/* The first line that holds most of the wanted names; returns how many it holds. */
static size_t find_header(const file_head *head, const char *const *wanted, size_t *header,
                          char *header_separator) {
    const size_t all = g_strv_length((char **)wanted);
    size_t most = 0;
    for (size_t i = 0; i < head->count && most < all; i++) {
        for (const char *separator = separators; *separator; separator++) {
            split_header(head, i, *separator);
            size_t found = 0, source;
            for (size_t k = 0; k < all; k++) {
                found += locate(head->cells, wanted[k], &source) > 0;
            }
            /* A title or a comment may mention every name, but rows do not follow its form. */
            const bool prose = *separator == ' ' && found < mv_cells_count(head->cells);
            const size_t width = mv_cells_count(head->cells);
            if (prose && i + 1 < head->count && found > most) {
                split_row(head, i + 1, elect_separator(head, i + 1));
                found = mv_cells_count(head->cells) == width ? found : 0;
            }
            if (found > most) {
                most = found;
                *header = i;
                *header_separator = *separator;
            }
        }
    }
    return most;
}

/* The usual width of the lines that are mostly numbers. */
static size_t usual_width(const file_head *head, char separator) {
    size_t widths[MV_HEAD_LINES], count = 0, usual = 0, most = 0;
    for (size_t i = 0; i < head->count; i++) {
        const tally found = split_row(head, i, separator) ? tally_cells(head->cells) : (tally){0};
        if (found.numbers > found.words) {
            widths[count++] = row_width(head->cells);
        }
    }
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t k = 0; k < count; k++) {
            same += widths[k] == widths[i];
        }
        if (same > most || (same == most && widths[i] > usual)) {
            most = same;
            usual = widths[i];
        }
    }
    return usual;
}

/* Errs towards a row: a damaged one is then reported, not taken for a title. */
static size_t find_first_row(const file_head *head, char separator, size_t width) {
    for (size_t i = 0; i < head->count; i++) {
        if (split_row(head, i, separator)) {
            const tally found = tally_cells(head->cells);
            const bool fits = row_width(head->cells) == width;
            if (found.numbers > found.words ||
                (found.numbers > 0 && (fits || stands_for_number(mv_cells_at(head->cells, 0))))) {
                return i;
            }
        }
    }
    return head->count;
}

/* Leaves the line above the first row split, if it can be a header of that width. */
static bool split_line_above(const file_head *head, const mv_table_layout *layout, size_t *header) {
    *header = layout->first_row;
    do {
        if (*header == 0) {
            return false;
        }
        split_header(head, --*header, layout->separator);
    } while (mv_cells_filled(head->cells) == 0);
    for (const char *other = separators; mv_cells_filled(head->cells) != layout->width; other++) {
        if (!*other) {
            return false;
        }
        split_header(head, *header, *other);
    }
    return true;
}

static bool counts_columns(const mv_cells *cells) {
    const size_t skipped = !*mv_cells_at(cells, 0), count = mv_cells_filled(cells) - skipped;
    for (size_t i = 0; i < count; i++) {
        char number[sizeof "18446744073709551615"];
        g_snprintf(number, sizeof number, "%zu", i);
        if (strcmp(mv_cells_at(cells, skipped + i), number) != 0) {
            return false;
        }
    }
    return count >= FEWEST_COLUMN_NUMBERS;
}

static void copy_names(const mv_cells *header, mv_table_layout *layout) {
    layout->names = g_new0(char *, layout->columns + 1);
    for (size_t i = 0; i < layout->columns; i++) {
        layout->names[i] = g_strdup(mv_cells_at(header, layout->sources[i]));
    }
}

static void find_rows(const file_head *head, mv_table_layout *layout) {
    layout->separator = elect_separator(head, 0);
    layout->width = usual_width(head, layout->separator);
    layout->first_row = find_first_row(head, layout->separator, layout->width);
}

static mv_status take_every_column(const file_head *head, mv_table_layout *layout,
                                   mv_error *error) {
    find_rows(head, layout);
    if (layout->first_row == head->count) {
        return mv_fail(error, MV_BAD_INPUT, "%s: there is no row of numbers%s", head->path,
                       head->count == MV_HEAD_LINES ? " near the top of the file" : "");
    }
    split_row(head, layout->first_row, layout->separator);
    layout->width = layout->width ? layout->width : row_width(head->cells);
    const bool numbered = counts_columns(head->cells);
    size_t header, first = 0;
    const bool named = split_line_above(head, layout, &header);
    if (numbered && !named) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s:%u: this line may be column numbers, as pandas writes them, or data; "
                       "start it with '# ' if it is a header, or write 0.0 for its 0",
                       head->path, head->lines[layout->first_row].number);
    }
    /* Nameless columns on the left are a margin, or the index that pandas and R write. */
    while (named && !*mv_cells_at(head->cells, first)) {
        first++;
    }
    layout->columns = layout->width - first;
    layout->sources = g_new(size_t, layout->columns);
    for (size_t i = 0; i < layout->columns; i++) {
        layout->sources[i] = first + i;
    }
    if (named) {
        copy_names(head->cells, layout);
    }
    return MV_OK;
}

static mv_status fail_for_name(const file_head *head, size_t header, const char *name,
                               mv_error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < mv_cells_count(head->cells); i++) {
        if (*mv_cells_at(head->cells, i)) {
            g_ptr_array_add(names, (char *)mv_cells_at(head->cells, i));
        }
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = mv_suggest(name, (const char *const *)names->pdata);
    return mv_fail(error, MV_BAD_INPUT, "%s:%u: there is no column '%s'%s", head->path,
                   head->lines[header].number, name, hint);
}

static mv_status take_named_columns(const file_head *head, const char *const *wanted,
                                    mv_table_layout *layout, mv_error *error) {
    size_t header = 0;
    if (find_header(head, wanted, &header, &layout->separator) == 0) {
        find_rows(head, layout);
        if (split_line_above(head, layout, &header)) {
            return fail_for_name(head, header, wanted[0], error);
        }
        g_autofree char *names = g_strjoinv(", ", (char **)wanted);
        return mv_fail(error, MV_BAD_INPUT, "%s: there is no header line that names the columns %s",
                       head->path, names);
    }
    split_header(head, header, layout->separator);
    layout->first_row = header + 1;
    layout->width = mv_cells_filled(head->cells);
    layout->columns = g_strv_length((char **)wanted);
    layout->sources = g_new0(size_t, layout->columns);
    for (size_t i = 0; i < layout->columns; i++) {
        const size_t found = locate(head->cells, wanted[i], &layout->sources[i]);
        if (found == 0) {
            return fail_for_name(head, header, wanted[i], error);
        }
        if (found > 1) {
            return mv_fail(error, MV_BAD_INPUT, "%s:%u: %zu columns are called '%s'", head->path,
                           head->lines[header].number, found, wanted[i]);
        }
    }
    copy_names(head->cells, layout);
    /* NumPy writes its header as it was typed, whatever separates the rows. */
    if (is_marked(head->lines[header].text, layout->separator)) {
        layout->separator = elect_separator(head, layout->first_row);
    }
    return MV_OK;
}

mv_status mv_table_layout_find(const char *path, const mv_line *head, size_t count,
                               const char *const *wanted, mv_table_layout *layout,
                               mv_error *error) {
    if (count == 0) {
        return mv_fail(error, MV_BAD_INPUT, "%s: the file is empty", path);
    }
    g_autoptr(mv_cells) cells = mv_cells_new();
    const file_head top = {.path = path, .lines = head, .count = count, .cells = cells};
    MV_TRY(wanted ? take_named_columns(&top, wanted, layout, error)
                  : take_every_column(&top, layout, error));
    if (layout->width > MV_MOST_COLUMNS) {
        return mv_fail(error, MV_BAD_INPUT, "%s: more than the limit of %d columns", path,
                       MV_MOST_COLUMNS);
    }
    return MV_OK;
}

void mv_table_layout_clear(mv_table_layout *layout) {
    g_free(layout->sources);
    g_strfreev(layout->names);
}

#include "common/formats/table/head.h"

#include "common/formats/table/cell.h"
#include <string.h>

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

bool mv_head_split_row(const mv_head *head, size_t index, char separator) {
    const char *text = head->lines[index].text;
    mv_cells_split(head->cells, separator, text);
    return mv_cells_filled(head->cells) > 0 && !mv_table_is_comment(text, head->cells);
}

/* Whether a header starts with NumPy's "# ", as against a first column that is called "#". */
static bool is_marked(const char *text, char separator) {
    text = skip_blanks(text);
    return text[0] == '#' && (separator == ' ' || text[1] != separator);
}

bool mv_head_split_header(const mv_head *head, size_t index, char separator) {
    const char *text = head->lines[index].text;
    const bool marked = is_marked(text, separator);
    mv_cells_split(head->cells, separator, marked ? text + strspn(text, "# \t") : text);
    return marked;
}

char mv_head_elect_separator(const mv_head *head, size_t first) {
    char elected = MV_SEPARATORS[0];
    tally best = {.words = SIZE_MAX};
    for (const char *separator = MV_SEPARATORS; *separator; separator++) {
        tally sum = {0};
        for (size_t i = first; i < head->count; i++) {
            if (mv_head_split_row(head, i, *separator)) {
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

/* The usual width of the lines that are mostly numbers. */
static size_t usual_width(const mv_head *head, char separator) {
    size_t widths[MV_HEAD_LINES], count = 0, usual = 0, most = 0;
    for (size_t i = 0; i < head->count; i++) {
        const tally found =
            mv_head_split_row(head, i, separator) ? tally_cells(head->cells) : (tally){0};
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
static size_t find_first_row(const mv_head *head, char separator, size_t width) {
    for (size_t i = 0; i < head->count; i++) {
        if (mv_head_split_row(head, i, separator)) {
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

static bool holds_only_units(const mv_cells *cells) {
    for (size_t i = 0; i < mv_cells_count(cells); i++) {
        if (!mv_cell_is_our_unit(mv_cells_at(cells, i))) {
            return false;
        }
    }
    return true;
}

bool mv_head_split_line_above(const mv_head *head, mv_row_form *rows, size_t *header) {
    if (rows->first == head->count) {
        return false;
    }
    mv_head_split_row(head, rows->first, rows->separator);
    const size_t with_empty_cells = mv_cells_count(head->cells);
    *header = rows->first;
    do {
        if (*header == 0) {
            return false;
        }
        mv_head_split_header(head, --*header, rows->separator);
    } while (holds_only_units(head->cells));
    if (mv_cells_filled(head->cells) <= with_empty_cells) {
        rows->width = MAX(rows->width, mv_cells_filled(head->cells));
    }
    for (const char *other = MV_SEPARATORS; mv_cells_filled(head->cells) != rows->width; other++) {
        if (!*other) {
            return false;
        }
        mv_head_split_header(head, *header, *other);
    }
    return true;
}

mv_row_form mv_head_find_rows(const mv_head *head) {
    mv_row_form rows = {.separator = mv_head_elect_separator(head, 0)};
    rows.width = usual_width(head, rows.separator);
    rows.first = find_first_row(head, rows.separator, rows.width);
    if (rows.width == 0 && rows.first < head->count) {
        rows.width = row_width(head->cells);
    }
    return rows;
}

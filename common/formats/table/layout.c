#include "common/formats/table/layout.h"

#include "common/formats/table/cell.h"
#include "common/system/text.h"
#include <string.h>

enum { FEWEST_COLUMN_NUMBERS = 3 };

/* Whether a heading is the name in any letter case, perhaps with our unit, as in "X0 (V)". */
static bool resembles(const char *heading, const char *name_key) {
    g_autofree char *key = mv_cell_key(heading);
    if (!g_str_has_prefix(key, name_key)) {
        return false;
    }
    const char *rest = key + strlen(name_key);
    rest += strspn(rest, " ");
    return !*rest || (strchr("([", *rest) && mv_cell_is_our_unit(rest));
}

/* How many cells bear a name, and the first of them. Exact spelling wins over any other. */
static size_t locate(const mv_cells *cells, const char *name, size_t *source) {
    g_autofree char *key = mv_cell_key(name);
    size_t exact = 0, similar = 0;
    for (size_t i = mv_cells_count(cells); i-- > 0;) {
        const char *text = mv_cells_at(cells, i);
        if (strcmp(text, name) == 0) {
            exact++;
            *source = i;
        } else if (exact == 0 && resembles(text, key)) {
            similar++;
            *source = i;
        }
    }
    return exact > 0 ? exact : similar;
}

static size_t count_names(const mv_cells *cells, const char *const *wanted) {
    size_t found = 0;
    for (size_t source; *wanted; wanted++) {
        found += locate(cells, *wanted, &source) > 0;
    }
    return found;
}

/* Splits the first line below `index` that is no comment, and gives its place. */
static size_t split_row_below(const mv_head *head, size_t index) {
    const char separator = mv_head_elect_separator(head, ++index);
    while (index < head->count && !mv_head_split_row(head, index, separator)) {
        index++;
    }
    return index;
}

/* Whether the line just split only mentions the names, as a title or a comment may: then the rows
 * do not follow its form. */
static bool is_prose(const mv_head *head, size_t index, char separator, size_t names) {
    const size_t width = mv_cells_count(head->cells);
    return separator == ' ' && names < width && split_row_below(head, index) < head->count &&
           mv_cells_count(head->cells) != width;
}

typedef struct candidate {
    size_t line, names;
    char separator;
} candidate;

/* The first line from `first` to before `end` that holds most of the wanted names. Failing any,
 * prose that holds them all: the fault may be in the row below it. */
static candidate find_names(const mv_head *head, const char *const *wanted, size_t first,
                            size_t end) {
    const size_t all = g_strv_length((char **)wanted);
    candidate best = {0}, prose = {0};
    for (size_t i = first; i < end && best.names < all; i++) {
        for (const char *separator = MV_SEPARATORS; *separator; separator++) {
            mv_head_split_header(head, i, *separator);
            const candidate here = {i, count_names(head->cells, wanted), *separator};
            if (here.names > best.names && !is_prose(head, i, *separator, here.names)) {
                best = here;
            } else if (here.names == all) {
                prose = here;
            }
        }
    }
    return best.names > 0 ? best : prose;
}

/* A comment that lists the columns may stand above the header itself. */
static candidate find_header(const mv_head *head, const char *const *wanted) {
    const candidate first = find_names(head, wanted, 0, head->count);
    if (first.names == 0 || !mv_head_split_header(head, first.line, first.separator)) {
        return first;
    }
    const size_t below = split_row_below(head, first.line);
    const candidate second = find_names(head, wanted, below, MIN(below + 1, head->count));
    return second.names == first.names ? second : first;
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

/* The number in a name such as "v3" or "Input 3 (V)", and the name's key without it. */
static size_t split_name(const char *name, char **stem) {
    *stem = mv_cell_key(name);
    char *digits = *stem + strcspn(*stem, "0123456789"), *rest;
    const size_t number = g_ascii_strtoull(digits, &rest, 10);
    memmove(digits, rest, strlen(rest) + 1);
    return rest == digits ? SIZE_MAX : number;
}

/* Finds `count` columns that share a stem and are numbered from 0, or from 1. */
static bool find_numbered(const mv_cells *header, size_t width, size_t count, size_t *sources) {
    g_autoptr(GHashTable) sizes = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) stems = g_new0(char *, width + 1);
    g_autofree size_t *numbers = g_new(size_t, width);
    for (size_t i = 0; i < width; i++) {
        numbers[i] = split_name(mv_cells_at(header, i), &stems[i]);
        const size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, stems[i]));
        g_hash_table_insert(sizes, stems[i], GSIZE_TO_POINTER(size + 1));
    }
    size_t first = 0, found = 0;
    while (first < width && GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, stems[first])) != count) {
        first++;
    }
    g_autofree size_t *by_number = g_new0(size_t, count + 1); /* a column plus 1, or 0 */
    for (size_t i = first; i < width; i++) {
        if (strcmp(stems[i], stems[first]) == 0 && numbers[i] <= count && !by_number[numbers[i]]) {
            by_number[numbers[i]] = i + 1;
            found++;
        }
    }
    if (found < count || (by_number[0] && by_number[count])) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        sources[i] = by_number[i + !by_number[0]] - 1;
    }
    return true;
}

static mv_status take_every_column(const mv_head *head, size_t numbered_count,
                                   mv_table_layout *layout, mv_error *error) {
    layout->rows = mv_head_find_rows(head);
    if (layout->rows.first == head->count) {
        return mv_fail(error, MV_BAD_INPUT, "%s: there is no row of numbers%s", head->path,
                       head->count == MV_HEAD_LINES ? " near the top of the file" : "");
    }
    mv_head_split_row(head, layout->rows.first, layout->rows.separator);
    const bool numbered = counts_columns(head->cells);
    size_t header, first = 0;
    const bool named = mv_head_split_line_above(head, &layout->rows, &header);
    if (numbered && !named) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s:%u: this line may be column numbers, as pandas writes them, or data; "
                       "start it with '# ' if it is a header, or write 0.0 for its 0",
                       head->path, head->lines[layout->rows.first].number);
    }
    /* Nameless columns on the left are a margin, or the index that pandas and R write. */
    while (named && !*mv_cells_at(head->cells, first)) {
        first++;
    }
    layout->columns = layout->rows.width - first;
    layout->sources = g_new(size_t, layout->rows.width);
    for (size_t i = 0; i < layout->columns; i++) {
        layout->sources[i] = first + i;
    }
    if (named && numbered_count > 0 &&
        find_numbered(head->cells, layout->rows.width, numbered_count, layout->sources)) {
        layout->columns = numbered_count;
    }
    if (named) {
        copy_names(head->cells, layout);
    }
    return MV_OK;
}

/* Suggests one of the columns that no other name has claimed. */
static mv_status fail_for_name(const mv_head *head, size_t header, const char *const *wanted,
                               const char *name, mv_error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < mv_cells_count(head->cells); i++) {
        const char *text = mv_cells_at(head->cells, i);
        if (*text && !g_strv_contains(wanted, text)) {
            g_ptr_array_add(names, (char *)text);
        }
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *hint =
        names->len > 1 ? mv_suggest(name, (const char *const *)names->pdata) : g_strdup("");
    return mv_fail(error, MV_BAD_INPUT, "%s:%u: there is no column '%s'%s", head->path,
                   head->lines[header].number, name, hint);
}

/* Any other unit is left to be refused as a number: the values would need converting. */
static bool starts_with_units(const mv_head *head, const mv_table_layout *layout) {
    bool units = layout->rows.first < head->count &&
                 mv_head_split_row(head, layout->rows.first, layout->rows.separator);
    bool written = false;
    for (size_t i = 0; units && i < layout->columns; i++) {
        const char *text = mv_cells_at(head->cells, layout->sources[i]);
        units = mv_cell_is_our_unit(text);
        written = written || *text;
    }
    return units && written;
}

static mv_status take_named_columns(const mv_head *head, const char *const *wanted,
                                    mv_table_layout *layout, mv_error *error) {
    const candidate named = find_header(head, wanted);
    size_t header = named.line;
    if (named.names == 0) {
        layout->rows = mv_head_find_rows(head);
        if (mv_head_split_line_above(head, &layout->rows, &header)) {
            return fail_for_name(head, header, wanted, wanted[0], error);
        }
        g_autofree char *names = g_strjoinv(", ", (char **)wanted);
        return mv_fail(error, MV_BAD_INPUT, "%s: there is no header line that names the columns %s",
                       head->path, names);
    }
    const bool marked = mv_head_split_header(head, header, named.separator);
    layout->rows.separator = named.separator;
    layout->rows.first = header + 1;
    layout->rows.width = mv_cells_filled(head->cells);
    layout->columns = g_strv_length((char **)wanted);
    layout->sources = g_new0(size_t, layout->columns);
    for (size_t i = 0; i < layout->columns; i++) {
        const size_t found = locate(head->cells, wanted[i], &layout->sources[i]);
        if (found == 0) {
            return fail_for_name(head, header, wanted, wanted[i], error);
        }
        if (found > 1) {
            return mv_fail(error, MV_BAD_INPUT, "%s:%u: %zu columns are called '%s'", head->path,
                           head->lines[header].number, found, wanted[i]);
        }
    }
    copy_names(head->cells, layout);
    /* NumPy writes its header as it was typed, whatever separates the rows. */
    if (marked) {
        layout->rows.separator = mv_head_elect_separator(head, layout->rows.first);
    }
    layout->rows.first += starts_with_units(head, layout);
    return MV_OK;
}

mv_status mv_table_layout_find(const char *path, const mv_line *head, size_t count,
                               const mv_table_query *query, mv_table_layout *layout,
                               mv_error *error) {
    if (count == 0) {
        return mv_fail(error, MV_BAD_INPUT, "%s: the file is empty", path);
    }
    g_autoptr(mv_cells) cells = mv_cells_new();
    const mv_head top = {.path = path, .lines = head, .count = count, .cells = cells};
    MV_TRY(query->names ? take_named_columns(&top, query->names, layout, error)
                        : take_every_column(&top, query->numbered, layout, error));
    if (layout->rows.width > MV_MOST_COLUMNS) {
        return mv_fail(error, MV_BAD_INPUT, "%s: more than the limit of %d columns", path,
                       MV_MOST_COLUMNS);
    }
    return MV_OK;
}

void mv_table_layout_clear(mv_table_layout *layout) {
    g_free(layout->sources);
    g_strfreev(layout->names);
}

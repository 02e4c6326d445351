/* The lines above the rows that have a cell for each column: names, units and comments. */
#include "common/formats/table/layout.h"

#include "common/formats/table/cell.h"
#include "common/formats/unit.h"
#include <string.h>

typedef struct heading {
    size_t line, filled; /* in the head; its cells up to the last that is not empty */
    char **cells;
    bool comment, units;
} heading;

static void heading_clear(void *data) {
    g_strfreev(((heading *)data)->cells);
}

/* Between spaces, a name may have spaces too: one before its unit, or any if two set names apart.
 */
static char *with_tabs(const char *text, bool wide) {
    g_autoptr(GRegex) gap =
        g_regex_new(wide ? "\\s{2,}" : "(?<![/\\s])\\s+(?![\\s(\\[/])", G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_strstrip(g_strdup(text));
    return g_regex_replace_literal(gap, bare, -1, 0, "\t", 0, NULL);
}

/* LabVIEW heads a last column "Comment", and gives it a cell only where there is one. */
static bool fits(const mv_cells *cells, const mv_row_layout *rows) {
    const size_t filled = mv_cells_filled(cells);
    return mv_cells_count(cells) >= rows->filled &&
           filled <= rows->cells + (strcmp(mv_cells_at(cells, filled - 1), "Comment") == 0);
}

/* NumPy writes its header as it was typed, whatever separates the rows. */
static bool split_to_fit(mv_cells *cells, const char *text, const mv_row_layout *rows) {
    const char tries[] = {
        rows->separator == ' ' ? '\t' : rows->separator, '\t', ';', '|', ',', 'u', 'w', ' '};
    for (size_t i = 0; i < sizeof tries; i++) {
        g_autofree char *tabbed =
            g_ascii_isalpha(tries[i]) ? with_tabs(text, tries[i] == 'w') : NULL;
        mv_cells_split(cells, (char)(tabbed ? '\t' : tries[i]), tabbed ? tabbed : text);
        if (fits(cells, rows) &&
            (tries[i] != ' ' || !mv_unit_is_mentioned(text) || strchr("([", *text))) {
            return true;
        }
    }
    return false;
}

/* Drops the mark of a comment, unless it is the name of a first column. */
static const char *unmarked(const char *text, char separator) {
    const char *start = text + strspn(text, " \t");
    const bool marked =
        (*start == '#' || *start == '%') && (separator == ' ' || start[1] != separator);
    return marked ? start + strspn(start, "#% \t") : text;
}

/* Below other headings a row of units needs less to show for itself. */
static bool holds_units(const heading *it, bool below) {
    size_t written = 0, units = 0, prefixed = 0;
    for (char **cell = it->cells; *cell; cell++) {
        written += **cell != '\0';
        units += **cell && mv_unit_is_familiar(*cell);
        prefixed += mv_unit_parse(*cell).power != 0;
    }
    return units > 0 && (2 * units + below > written || (below && prefixed > 0));
}

static bool is_labelled_units(const char *first_cell) {
    static const char *const labels[] = {"unit", "units", "y unit label", NULL};
    g_autofree char *key = mv_cell_key(first_cell);
    return g_strv_contains(labels, key);
}

/* From the bottom up, to the first gap above a line of names. Labelled units may stand anywhere. */
static GArray *collect(const GArray *head, const mv_row_layout *rows) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(heading));
    g_array_set_clear_func(found, heading_clear);
    g_autoptr(mv_cells) cells = mv_cells_new();
    const mv_line *lines = (const mv_line *)head->data;
    bool named = false, ended = false;
    for (size_t i = rows->first; i-- > 0;) {
        const char *text = unmarked(lines[i].text, rows->separator);
        const bool fitting = split_to_fit(cells, text, rows);
        heading it = {i, mv_cells_filled(cells), NULL, text != lines[i].text, false};
        it.units = it.filled > 1 && it.filled < rows->cells + 1 &&
                   is_labelled_units(mv_cells_at(cells, 0));
        double number;
        const bool counts =
            it.comment && mv_cell_number(mv_cells_at(cells, it.filled - 1), 0, &number);
        it.cells = mv_cells_copy(cells);
        const bool units = fitting && holds_units(&it, false);
        ended =
            ended || (named && !units &&
                      (!fitting || it.filled == 1 || lines[i].number + 1 < lines[i + 1].number));
        if (fitting && it.filled > 0 && !counts && (!ended || it.units)) {
            *it.cells[0] = (char)(it.units ? '\0' : *it.cells[0]);
            named =
                !holds_units(&it, true) && (named || (it.filled >= rows->numbers && !it.comment));
            g_array_append_val(found, it);
        } else {
            g_strfreev(it.cells);
        }
    }
    return found;
}

/* The lowest of the lines that show most signs of being the names. */
static const heading *choose_names(heading *all, size_t count, const mv_row_layout *rows) {
    const heading *names = NULL;
    int32_t best = 0;
    for (size_t i = 0; i < count; i++) {
        const bool full = all[i].filled >= rows->numbers;
        all[i].units = all[i].units || holds_units(&all[i], i + 1 < count && all[i + 1].filled > 1);
        const int32_t signs =
            all[i].units || (!full && all[i].filled < 2)
                ? full
                : 2 + 4 * full + 2 * (i > 0 && all[i - 1].units) + !all[i].comment;
        names = signs > best ? &all[i] : names;
        best = MAX(best, signs);
    }
    return names;
}

/* Two lines that disagree leave a unit that nothing can be converted from. */
static void add_unit(mv_column *column, const char *unit, bool sure) {
    const mv_unit old = mv_unit_parse(column->unit), new = mv_unit_parse(unit);
    if (*unit && (new.symbol || (sure && !*column->unit))) {
        const bool differ = old.symbol && (old.symbol != new.symbol || old.power != new.power);
        char *both = differ ? g_strdup_printf("%s or %s", column->unit, unit) : g_strdup(unit);
        g_free(column->unit);
        column->unit = both;
    }
}

static void apply(const heading *it, bool names, mv_table *table) {
    bool lettered = false;
    for (size_t i = 0; i < it->filled; i++) {
        lettered = lettered || g_str_has_suffix(it->cells[i], "B");
    }
    for (size_t i = 0; i < MIN(it->filled, table->width); i++) {
        mv_column *column = &table->all[i];
        g_autofree char *text = g_strdelimit(g_utf8_make_valid(it->cells[i], -1), "\n\t\x1b", ' ');
        g_autofree char *unit = it->units ? mv_unit_bare(text) : NULL;
        g_autofree char *name = it->units ? g_strdup(text) : mv_unit_split(text, lettered, &unit);
        add_unit(column, unit, names != it->units);
        if (*text && (names || !it->units)) {
            g_ptr_array_add(column->keys, mv_cell_key(text));
            g_ptr_array_add(column->keys, mv_cell_key(name));
        }
        if (names) {
            g_free(column->heading);
            g_free(column->name);
            column->heading = g_steal_pointer(&text);
            column->name = g_steal_pointer(&name);
        }
    }
}

/* A line that does not fit is a title, unless it has units or is a list of single words. */
static mv_status check_title(const mv_line *above, const mv_row_layout *rows, const char *path,
                             mv_error *error) {
    const char *text = unmarked(above->text, rows->separator);
    const bool list = g_regex_match_simple("^\\S+([,;|\t] ?[^\\s\\d]\\S*)+$", text, G_REGEX_RAW, 0);
    if (!mv_unit_is_mentioned(text) && (!list || text != above->text)) {
        return MV_OK;
    }
    return mv_fail(error, MV_BAD_INPUT,
                   "%s:%u: this header does not have a name for each of the %zu cells of a row%s",
                   path, above->number, rows->filled,
                   rows->separator == ',' ? "; with decimal commas, separate cells by semicolons"
                                          : "");
}

mv_status mv_headings_read(const GArray *head, mv_row_layout *layout, mv_table *table,
                           mv_error *error) {
    g_autoptr(GArray) found = collect(head, layout);
    heading *all = (heading *)found->data;
    const heading *names = choose_names(all, found->len, layout);
    if (!names && layout->first > 0) {
        MV_TRY(check_title(&g_array_index(head, mv_line, layout->first - 1), layout, table->path,
                           error));
    }
    MV_TRY(mv_table_shape(table, MAX(layout->filled, names ? names->filled : 0), error));
    table->named = names != NULL;
    if (names) {
        layout->header = names->line;
        apply(names, true, table);
    }
    for (size_t i = 0; i < found->len; i++) {
        if (&all[i] != names && (all[i].units || all[i].filled >= layout->numbers)) {
            apply(&all[i], false, table);
        }
    }
    return MV_OK;
}

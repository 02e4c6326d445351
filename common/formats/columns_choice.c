/* Tells a table's voltages and currents from what else an instrument logs. */
#include "common/formats/columns.h"

#include "common/formats/table/cell.h"
#include "common/formats/unit.h"
#include "common/system/text.h"
#include <string.h>

/* Fewer rows may count or rise by chance. */
enum { FEWEST_COUNTED = 4, FEWEST_RISING = 8 };
/* Only a name or a unit makes a column that reaches beyond this an electrode's. */
static const double MOST_LIKELY_VOLTS = 20;

typedef enum role {
    OTHER = 0,
    IN_VOLTS = 1,
    NAMED_VOLTAGE = 2,
    IN_AMPERES = 4,
    NAMED_CURRENT = 8,
    UNKNOWN = 16
} role;

/* These are matched with a name's mv_cell_key. */
#define ROW_NUMBER                                                                                 \
    "#|n|no\\.?|nr\\.?|id|idx|index|row|item|point|step|sample|reading|number|count|unnamed.*|"    \
    "(row|point|sample) ?(no\\.?|nr\\.?|number|id|index)"
static const struct {
    const char *pattern;
    role means;
} NAMES[] = {
    {"\\b(std|stdev|stddev|sd|sem|err|error|sigma|deviation|uncertainty|noise|range|limit|"
     "compliance)\\b|(std|err)\\d*$|^(d|δ|delta ?)[iv]\\d*$|±|σ",
     OTHER},
    {"^(i|i ?\\d+|i ?(d|ds|sd|out.*|meas.*)|out ?\\d*)$|^output|\\bcurr", NAMED_CURRENT},
    {"^(" ROW_NUMBER "|t|t [a-z]+|x value)$|time|\\b(date|temp|elapsed)", OTHER},
    {"^([vu] ?\\d*|v ?[a-z]{1,2}\\d*|v (in|set|gate).*|in ?\\d+)$|^input|volt|gate|bias|electrode",
     NAMED_VOLTAGE}};

bool mv_column_counts_rows(const mv_column *column) {
    return column->counts && column->numbers >= FEWEST_COUNTED;
}

bool mv_column_is_margin(const mv_table *table, size_t column) {
    static GRegex *row_number;
    const mv_column *it = &table->all[column];
    g_autofree char *key = mv_cell_key(it->name);
    if (it->numbers + it->words == 0) {
        return !*key || strcmp(key, "x value") == 0 || strcmp(key, "comment") == 0;
    }
    return (table->named && !*key && !*table->all[0].heading) ||
           (it->counts && mv_text_matches(&row_number, "^(" ROW_NUMBER ")$", key, NULL));
}

static role role_of(const mv_table *table, size_t column) {
    static GRegex *compiled[G_N_ELEMENTS(NAMES)], *electrode;
    const mv_column *it = &table->all[column];
    const char symbol = mv_unit_parse(it->unit).symbol;
    g_autofree char *key = mv_cell_key(it->name);
    /* Words beside numbers are faults, which the reading reports. */
    const bool words = it->numbers == 0 && table->named && !strpbrk(key, "0123456789");
    if (mv_column_is_margin(table, column)) {
        return OTHER;
    }
    for (size_t i = 0; i < (*it->unit ? 1 : G_N_ELEMENTS(NAMES)); i++) {
        if (mv_text_matches(&compiled[i], NAMES[i].pattern, key, NULL)) {
            return NAMES[i].means;
        }
    }
    if (*it->unit) {
        /* A voltage or current in a unit that is not understood must be refused, not left out. */
        if (mv_text_matches(&electrode, "^(v|volt\\w*|input|gate) ?\\d+$", key, NULL)) {
            return IN_VOLTS;
        }
        g_autofree char *last = g_ascii_strup(it->unit + strlen(it->unit) - 1, 1);
        const bool garbled = !symbol && !strchr(it->unit, '/') && strcmp(it->unit, "Pa") != 0;
        return symbol == 'V' || (garbled && *last == 'V')   ? IN_VOLTS
               : symbol == 'A' || (garbled && *last == 'A') ? IN_AMPERES
                                                            : OTHER;
    }
    return words ? OTHER : UNKNOWN;
}

typedef struct candidate {
    role role;
    char *stem;     /* its name's key without the digits */
    guint64 number; /* those digits; G_MAXUINT64 for none */
} candidate;

typedef struct chooser {
    const mv_table *table;
    candidate *all;
    const char *keys;
    mv_error *error;
} chooser;

static void chooser_clear(chooser *self) {
    for (size_t i = 0; i < self->table->width; i++) {
        g_free(self->all[i].stem);
    }
    g_free(self->all);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(chooser, chooser_clear)

static candidate candidate_of(const mv_table *table, size_t column) {
    candidate made = {role_of(table, column), mv_cell_key(table->all[column].name), G_MAXUINT64};
    char *end = made.stem;
    for (const char *at = made.stem; *at; at++) {
        if (g_ascii_isdigit(*at)) {
            made.number =
                (made.number == G_MAXUINT64 ? 0 : made.number * 10) + (guint64)(*at - '0');
        } else if (*at != ' ') {
            *end++ = *at;
        }
    }
    *end = '\0';
    return made;
}

/* Makes `columns` those of these roles and, unless it is NULL, of this stem with a number. */
static size_t pick(const chooser *self, uint32_t roles, const char *stem, GArray *columns) {
    g_array_set_size(columns, 0);
    for (size_t i = 0; i < self->table->width; i++) {
        const candidate *it = &self->all[i];
        if ((it->role & roles) &&
            (!stem || (it->number != G_MAXUINT64 && strcmp(it->stem, stem) == 0))) {
            g_array_append_val(columns, i);
        }
    }
    return columns->len;
}

/* Picks the only set of numbered names that has `size` columns or, if that is 0, several. */
static bool pick_numbered(const chooser *self, uint32_t roles, size_t size, GArray *columns) {
    const char *only = NULL;
    for (size_t i = 0; i < self->table->width; i++) {
        const char *stem = self->all[i].stem;
        if ((self->all[i].role & roles) && g_strcmp0(stem, only) != 0) {
            const size_t count = pick(self, roles, stem, columns);
            if (size ? count == size : count > 1) {
                if (only) {
                    return false;
                }
                only = stem;
            }
        }
    }
    return only && pick(self, roles, only, columns);
}

static mv_status doubt(const chooser *self, const char *format, size_t column) {
    const char *heading = self->table->all[column].heading;
    g_autofree char *name =
        *heading ? g_strdup_printf("'%s'", heading) : g_strdup_printf("column %zu", column + 1);
    g_autoptr(GString) text = g_string_new(format);
    g_string_replace(text, "COLUMN", name, 1);
    return mv_columns_refuse(self->table, text->str, self->keys, self->error);
}

static gint by_number(gconstpointer a, gconstpointer b, gpointer all) {
    const guint64 left = ((const candidate *)all)[*(const size_t *)a].number;
    const guint64 right = ((const candidate *)all)[*(const size_t *)b].number;
    return (left > right) - (left < right);
}

/* Columns such as "v2, v0, v1" go by their numbers. */
static void sort_if_numbered(const chooser *self, GArray *columns) {
    for (size_t i = 0; i < columns->len; i++) {
        const candidate *it = &self->all[mv_columns_at(columns, i)];
        if (it->number == G_MAXUINT64 ||
            strcmp(it->stem, self->all[mv_columns_at(columns, 0)].stem) != 0 ||
            (i > 0 && it->number == self->all[mv_columns_at(columns, i - 1)].number)) {
            return;
        }
    }
    g_array_sort_with_data(columns, by_number, self->all);
}

static bool rises(const mv_column *column) {
    return mv_column_counts_rows(column) || (column->rises && column->numbers >= FEWEST_RISING);
}

static mv_status choose_so_many(const chooser *self, size_t count, GArray *voltages) {
    const uint32_t named = IN_VOLTS | NAMED_VOLTAGE;
    if (pick(self, IN_VOLTS, NULL, voltages) == count ||
        pick(self, named, NULL, voltages) == count ||
        pick_numbered(self, named | UNKNOWN, count, voltages)) {
        return MV_OK;
    }
    if (pick(self, named | UNKNOWN, NULL, voltages) != count) {
        g_autofree char *text = g_strdup_printf(
            "%u columns may be voltages, but the device has %zu electrodes and each "
            "needs one",
            voltages->len, count);
        return doubt(self, text, 0);
    }
    for (size_t i = 0; i < count; i++) {
        const size_t column = mv_columns_at(voltages, i);
        if (self->all[column].role == UNKNOWN && mv_column_counts_rows(&self->table->all[column])) {
            return doubt(self, "COLUMN may be a voltage or the row's number", column);
        }
    }
    return MV_OK;
}

/* Beside voltages with units, a name that says nothing is no voltage. Beside voltages with names
 * only, it must hold what no electrode would; and with neither, only what an electrode would. */
static mv_status choose_voltages(const chooser *self, GArray *voltages) {
    const bool units = pick(self, IN_VOLTS, NULL, voltages) > 0;
    const bool known = pick(self, IN_VOLTS | NAMED_VOLTAGE, NULL, voltages) > 0 ||
                       pick_numbered(self, UNKNOWN, 0, voltages);
    if (!known && pick(self, UNKNOWN, NULL, voltages) == 0) {
        return doubt(self, "no column is plainly a voltage", 0);
    }
    bool all_rise = true; /* as in a sweep */
    for (size_t i = 0; i < voltages->len; i++) {
        all_rise = all_rise && rises(&self->table->all[mv_columns_at(voltages, i)]);
    }
    for (size_t i = 0; i < self->table->width; i++) {
        const mv_column *it = &self->table->all[i];
        const bool likely = it->largest <= MOST_LIKELY_VOLTS && !rises(it);
        const bool unsure = self->all[i].role == UNKNOWN
                                ? !units && (known ? likely && !mv_columns_have(voltages, i)
                                                   : !likely && self->table->named)
                                : self->all[i].role == NAMED_VOLTAGE && units;
        if (unsure || (!self->table->named && self->all[i].role && rises(it) && !all_rise)) {
            return doubt(self, "COLUMN may or may not be an electrode's voltage", i);
        }
    }
    for (size_t i = 0; i < MIN(voltages->len, UINT8_MAX); i++) {
        const candidate *it = &self->all[mv_columns_at(voltages, i)];
        for (size_t k = 0; it->number != G_MAXUINT64 && k < i; k++) {
            const char *stem = self->all[mv_columns_at(voltages, k)].stem;
            if (self->all[mv_columns_at(voltages, k)].number == it->number &&
                g_regex_match_simple("set|meas|read|actual|monitor|sense",
                                     strlen(stem) > strlen(it->stem) ? stem : it->stem, 0, 0)) {
                return doubt(self, "COLUMN may repeat another column's electrode",
                             mv_columns_at(voltages, i));
            }
        }
    }
    return MV_OK;
}

/* An amplifier's output is in volts. */
static bool pick_amplified(const chooser *self, GArray *currents) {
    for (size_t i = pick(self, IN_VOLTS, NULL, currents); i-- > 0;) {
        const char *stem = self->all[mv_columns_at(currents, i)].stem;
        if (strcmp(stem, "output") != 0 && strcmp(stem, "current") != 0) {
            g_array_remove_index(currents, (guint)i);
        }
    }
    return currents->len > 0;
}

/* A name that says nothing is the current only if it is the last, and nothing else can be. */
static mv_status choose_currents(const chooser *self, size_t electrodes, bool voltages_given,
                                 GArray *currents) {
    if (pick(self, IN_AMPERES, NULL, currents) || pick(self, NAMED_CURRENT, NULL, currents) ||
        pick_amplified(self, currents)) {
        for (size_t i = 1; i < currents->len; i++) {
            const size_t column = mv_columns_at(currents, i);
            if (strcmp(self->all[column].stem, self->all[mv_columns_at(currents, 0)].stem) != 0) {
                return doubt(self, "COLUMN may or may not be another read-out", column);
            }
        }
        return MV_OK;
    }
    g_autoptr(GArray) voltages = mv_columns_new();
    const bool known = voltages_given || pick(self, IN_VOLTS | NAMED_VOLTAGE, NULL, voltages) > 0 ||
                       pick_numbered(self, UNKNOWN, 0, voltages);
    for (size_t i = pick(self, UNKNOWN, NULL, currents); known && i-- > 0;) {
        if (mv_columns_have(voltages, mv_columns_at(currents, i))) {
            g_array_remove_index(currents, (guint)i);
        }
    }
    /* Without names, the voltages come first. */
    const size_t count = currents->len;
    if (!known && count > 1 && (!self->table->named || count == electrodes + 1)) {
        g_array_remove_range(currents, 0,
                             (guint)(electrodes ? MIN(electrodes, count - 1) : count - 1));
    }
    const bool sure = currents->len == 1 || (currents->len > 1 && !self->table->named && !known);
    return sure ? MV_OK : doubt(self, "no column is plainly the current", 0);
}

static void set_aside(chooser *self, const GArray *columns) {
    for (size_t i = 0; columns && i < columns->len; i++) {
        self->all[mv_columns_at(columns, i)].role = OTHER;
    }
}

mv_status mv_columns_choose(const mv_table *table, size_t electrodes, GArray *voltages,
                            GArray *currents, const char *keys, mv_error *error) {
    g_auto(chooser) self = {table, g_new(candidate, table->width), keys, error};
    for (size_t i = 0; i < table->width; i++) {
        self.all[i] = candidate_of(table, i);
        self.all[i].role = table->inputs && i >= table->inputs ? NAMED_CURRENT : self.all[i].role;
    }
    set_aside(&self, voltages);
    if (currents && currents->len == 0) {
        MV_TRY(choose_currents(&self, electrodes, voltages->len > 0, currents));
        sort_if_numbered(&self, currents);
    }
    set_aside(&self, currents);
    if (voltages->len == 0) {
        MV_TRY(electrodes ? choose_so_many(&self, electrodes, voltages)
                          : choose_voltages(&self, voltages));
        sort_if_numbered(&self, voltages);
    }
    return MV_OK;
}

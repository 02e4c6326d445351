/* Which columns of a table hold what: by the user's keys, else by their units or their names. */
#ifndef MV_COMMON_FORMATS_COLUMNS_H
#define MV_COMMON_FORMATS_COLUMNS_H

#include "common/formats/table.h"
#include <matevo/value.h>

/* A list of columns, as size_t. */
static inline GArray *mv_columns_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(size_t));
}

static inline size_t mv_columns_at(const GArray *columns, size_t index) {
    return g_array_index(columns, size_t, index);
}

bool mv_columns_have(const GArray *columns, size_t column);

/* How many columns go by a name, in any letter case and with any unit or none, and the first of
 * them. A heading that is spelled just so wins over any other. */
size_t mv_columns_count_named(const mv_table *table, const char *name, size_t *column);
/* Appends the one column with this name or else this number, from 1. It must not be in `columns` or
 * in `others`, which may be NULL. */
mv_status mv_columns_add(const mv_table *table, const char *name, GArray *columns,
                         const GArray *others, mv_error *error);
/* The same for each name in a config's list, if there is one. */
mv_status mv_columns_add_listed(const mv_table *table, const mv_value *names, GArray *columns,
                                const GArray *others, mv_error *error);

/* Whether a column is no data: a margin, a row number that says so, or LabVIEW's empty ones. */
bool mv_column_is_margin(const mv_table *table, size_t column);
/* Whether it has enough rows that count 0, 1, 2... or 1, 2, 3... to be a row number. */
bool mv_column_counts_rows(const mv_column *column);

/* Fills whichever list is empty; `currents` is NULL if none are wanted. `electrodes` is 0 if their
 * number is unknown. Where there is doubt, it refuses, and names `keys` as the remedy. */
mv_status mv_columns_choose(const mv_table *table, size_t electrodes, GArray *voltages,
                            GArray *currents, const char *keys, mv_error *error);
/* Fails with the doubt, a list of the columns, and the keys that choose among them. */
mv_status mv_columns_refuse(const mv_table *table, const char *doubt, const char *keys,
                            mv_error *error);

/* Takes a column in `unit`, which one without a unit is held to have; one of another quantity is
 * refused, with `remedy` at the end of the message. With `unit` "", it is taken as it is written.
 */
mv_status mv_columns_take(mv_table *table, size_t column, const char *unit, const char *remedy,
                          mv_error *error);
/* Names `count` of the columns taken, and any conversion. */
char *mv_columns_describe(const mv_table *table, size_t first, size_t count);

#endif

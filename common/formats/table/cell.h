/* What one cell of a table means: a number or a name. */
#ifndef MV_COMMON_FORMATS_TABLE_CELL_H
#define MV_COMMON_FORMATS_TABLE_CELL_H

#include <matevo/api.h>

typedef enum mv_notation {
    MV_NOT_A_NUMBER,
    MV_NO_MARK,
    MV_DECIMAL_POINT,
    MV_DECIMAL_COMMA,
    MV_DOUBTFUL_POINT, /* 1.234 and 1,234 are read as decimals, but may group thousands */
    MV_DOUBTFUL_COMMA,
    MV_NOTATIONS
} mv_notation;

/* A decimal number that fills the cell, times ten to `power` and rounded only once. */
mv_notation mv_cell_number(const char *text, int32_t power, double *value);

/* Whether programs write this for a value that they do not have: NaN, NA, #DIV/0! and the like. */
bool mv_cell_is_missing(const char *text);

/* A key that is equal for names that differ only in letter case, in how accents are encoded, or in
 * '_' against ' '. Free it with g_free. */
char *mv_cell_key(const char *text);

#endif

/* The conversion of an import: takes values from the old config, puts them in the new one, and
 * keeps account, so that no old key vanishes unmentioned. */
#ifndef MV_IMPORT_CONVERSION_H
#define MV_IMPORT_CONVERSION_H

#include "core/runtime/config/tree.h"

typedef struct mv_conversion {
    mv_tree *tree;       /* holds both configs */
    mv_value *made;      /* the new one */
    GHashTable *remarks; /* old entry -> what became of it; "" if it simply carried over */
    GString *notes;      /* lines that belong to no single key */
    mv_status status;    /* the first failure; the import goes on as if that key were absent */
    mv_error *error;
} mv_conversion;

typedef enum mv_expected {
    MV_EXPECT_NUMBER,
    MV_EXPECT_NUMBERS, /* a number, or lists of them */
    MV_EXPECT_TEXT,
    MV_EXPECT_BOOL,
    MV_EXPECT_MAP
} mv_expected;

/* Whether a value is null, or Python's None. */
bool mv_conversion_is_none(const mv_value *value);

/* The entry `key` of an old map, which then counts as carried over (a map only if its own entries
 * are). NULL if the map or the entry is absent, if it is None, or if it is not what is expected. */
const mv_value *mv_conversion_take(mv_conversion *conversion, const mv_value *map, const char *key,
                                   mv_expected expected);
/* Sets a dotted key of the new config. Does nothing if `value` is NULL. */
void mv_conversion_put(mv_conversion *conversion, const char *dotted, const mv_value *value);
void mv_conversion_put_text(mv_conversion *conversion, const char *dotted, const char *text);
/* Takes and puts; returns the old entry. */
const mv_value *mv_conversion_move(mv_conversion *conversion, const mv_value *map, const char *key,
                                   mv_expected expected, const char *dotted);

/* Says what became of an old entry, which may be NULL. */
MV_PRINTF(3, 4)
void mv_conversion_remark(mv_conversion *conversion, const mv_value *entry, const char *format,
                          ...);
MV_PRINTF(3, 4)
void mv_conversion_refuse(mv_conversion *conversion, const mv_value *at, const char *format, ...);
/* Adds a line to `notes`. */
MV_PRINTF(2, 3) void mv_conversion_note(mv_conversion *conversion, const char *format, ...);

/* Notes each key of `old` that has a remark or was never taken, in the file's order. */
void mv_conversion_close(mv_conversion *conversion, const mv_value *old);

#endif

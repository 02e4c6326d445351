/* A table of text whose columns are known only once every row is in. */
#ifndef MV_REPORT_SHEET_H
#define MV_REPORT_SHEET_H

#include <glib.h>
#include <matevo/api.h>

typedef struct mv_sheet {
    GPtrArray *titles; /* in the order of their first use */
    GHashTable *known;
    GPtrArray *rows; /* each maps a title to its text */
} mv_sheet;

mv_sheet mv_sheet_start(void);
void mv_sheet_clear(mv_sheet *self);

void mv_sheet_add_row(mv_sheet *self);
/* Sets a cell of the last row. */
void mv_sheet_set(mv_sheet *self, const char *title, const char *text);

bool mv_sheet_has(const mv_sheet *self, size_t row, const char *title);
/* A dash for a cell that was never set. */
const char *mv_sheet_get(const mv_sheet *self, size_t row, const char *title);
bool mv_sheet_varies(const mv_sheet *self, const char *title);

#endif

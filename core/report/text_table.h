/* A table of text whose columns are known only once every row is in. */
#ifndef MV_REPORT_TEXT_TABLE_H
#define MV_REPORT_TEXT_TABLE_H

#include <glib.h>
#include <matevo/api.h>

typedef struct mv_text_table {
    GPtrArray *titles; /* in the order of their first use */
    GHashTable *known;
    GPtrArray *rows; /* each maps a title to its text */
} mv_text_table;

mv_text_table mv_text_table_start(void);
void mv_text_table_clear(mv_text_table *self);

void mv_text_table_add_row(mv_text_table *self);
/* Sets a cell of the last row. */
void mv_text_table_set(mv_text_table *self, const char *title, const char *text);

bool mv_text_table_has(const mv_text_table *self, size_t row, const char *title);
/* A dash for a cell that was never set. */
const char *mv_text_table_get(const mv_text_table *self, size_t row, const char *title);
bool mv_text_table_varies(const mv_text_table *self, const char *title);

#endif

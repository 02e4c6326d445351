/* Works out from the top of a file where its table is, and which cells are the wanted columns. */
#ifndef MV_COMMON_FORMATS_TABLE_LAYOUT_H
#define MV_COMMON_FORMATS_TABLE_LAYOUT_H

#include "common/formats/table.h"
#include "common/formats/table/head.h"

typedef struct mv_table_layout {
    mv_row_form rows;
    size_t columns;  /* how many are wanted */
    size_t *sources; /* the cell that each of them comes from */
    char **names;    /* theirs; NULL without a header */
} mv_table_layout;

/* `head` holds the file's first lines. */
mv_status mv_table_layout_find(const char *path, const mv_line *head, size_t count,
                               const mv_table_query *query, mv_table_layout *layout,
                               mv_error *error);
void mv_table_layout_clear(mv_table_layout *layout);

#endif

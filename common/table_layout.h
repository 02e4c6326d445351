/* Works out from the top of a file where its table is, and how it is written. */
#ifndef MV_COMMON_TABLE_LAYOUT_H
#define MV_COMMON_TABLE_LAYOUT_H

#include "common/table_text.h"

/* The header and the first row must lie within so many lines, blank ones aside. */
enum { MV_HEAD_LINES = 500 };

typedef struct mv_table_layout {
    char separator;
    size_t first_row; /* an index into the head */
    size_t width;     /* the cells of a row */
    size_t columns;   /* how many of them are wanted */
    size_t *sources;  /* the cell that each wanted column comes from */
    char **names;     /* of the wanted columns; NULL without a header */
} mv_table_layout;

/* `head` holds the file's first lines, and `wanted` is as `names` in mv_table_query. */
mv_status mv_table_layout_find(const char *path, const mv_line *head, size_t count,
                               const char *const *wanted, mv_table_layout *layout, mv_error *error);
void mv_table_layout_clear(mv_table_layout *layout);

/* Whether a line, already split into `cells`, is a comment. A row whose first cell is "#N/A" or
 * "#12" is not one: skipping it would lose data in silence. */
bool mv_table_is_comment(const char *text, const mv_cells *cells);

#endif

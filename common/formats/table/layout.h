/* Works out from the top of a file where its rows are, and what stands above them. */
#ifndef MV_COMMON_FORMATS_TABLE_LAYOUT_H
#define MV_COMMON_FORMATS_TABLE_LAYOUT_H

#include "common/formats/table.h"
#include "common/formats/table/text.h"

/* From the surest sign of a new cell to the least sure. */
#define MV_SEPARATORS "\t;|, "

typedef struct mv_row_layout {
    char separator;
    size_t first;         /* of the head's lines */
    size_t header;        /* the line of the names, if the table has them */
    size_t numbers;       /* a row's cells, up to its last number... */
    size_t filled, cells; /* ...up to its last that is not empty, and all */
} mv_row_layout;

/* `head` holds the file's first lines that are not blank. Gives `table` its columns. */
mv_status mv_row_layout_find(const GArray *head, mv_row_layout *layout, mv_table *table,
                             mv_error *error);
/* The part of that which reads the names and units above the rows. */
mv_status mv_headings_read(const GArray *head, mv_row_layout *layout, mv_table *table,
                           mv_error *error);

/* Whether a line, split into `cells`, is a comment. A row whose first cell is "#N/A" or "#12" is
 * not one: skipping it would lose data in silence. */
bool mv_line_is_comment(const char *text, const mv_cells *cells);

#endif

/* The top of a file, and what it shows of how the rows are written. */
#ifndef MV_COMMON_FORMATS_TABLE_HEAD_H
#define MV_COMMON_FORMATS_TABLE_HEAD_H

#include "common/formats/table/text.h"

/* The header and the first row must lie within so many lines, blank ones aside. */
enum { MV_HEAD_LINES = 500 };

/* In order of preference, where a file reads equally well with two of them. */
#define MV_SEPARATORS "\t;,| "

typedef struct mv_head {
    const char *path;
    const mv_line *lines;
    size_t count;
    mv_cells *cells; /* of the line that was split last */
} mv_head;

typedef struct mv_row_form {
    char separator;
    size_t first; /* an index into the head; its count if there is no row */
    size_t width; /* in cells */
} mv_row_form;

/* Finds the rows by their numbers alone. */
mv_row_form mv_head_find_rows(const mv_head *head);
/* The separator that makes most numbers of the lines from `first` on. */
char mv_head_elect_separator(const mv_head *head, size_t first);

/* False if the line is a comment or holds nothing. */
bool mv_head_split_row(const mv_head *head, size_t index, char separator);
/* Drops NumPy's "# ", and says whether it was there. */
bool mv_head_split_header(const mv_head *head, size_t index, char separator);
/* Splits the line above the first row and any units, if it can be their header. That may name empty
 * cells at the end of the rows, which then become wider. */
bool mv_head_split_line_above(const mv_head *head, mv_row_form *rows, size_t *header);

/* Whether a line, already split into `cells`, is a comment. A row whose first cell is "#N/A" or
 * "#12" is not one: skipping it would lose data in silence. */
bool mv_table_is_comment(const char *text, const mv_cells *cells);

#endif

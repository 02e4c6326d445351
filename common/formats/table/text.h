/* Delimited text below the level of a table: a file's lines, and a line's cells. */
#ifndef MV_COMMON_FORMATS_TABLE_TEXT_H
#define MV_COMMON_FORMATS_TABLE_TEXT_H

#include <glib.h>
#include <matevo/status.h>

enum { MV_LONGEST_ROW = 1 << 20, MV_MOST_COLUMNS = 16384 };

typedef struct mv_line {
    const char *text; /* without its line ending; NULL past the end of the file */
    size_t length;
    uint32_t number; /* from 1 */
    bool ended;      /* false for a last line that has no line ending */
} mv_line;

/* Reads in one pass and in fixed memory, so pipes and files of any length work. Lines end with LF,
 * CRLF or CR, and a byte-order mark is dropped. */
typedef struct mv_lines mv_lines;

/* `path` must outlive it. */
mv_status mv_lines_open(const char *path, mv_lines **lines, mv_error *error);
/* The text lasts until the next call. */
mv_status mv_lines_next(mv_lines *lines, mv_line *line, mv_error *error);
void mv_lines_free(mv_lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_lines, mv_lines_free)

/* The cells of one row, unquoted and trimmed. With ' ' as separator, any run of blanks is one. */
typedef struct mv_cells mv_cells;

mv_cells *mv_cells_new(void);
void mv_cells_free(mv_cells *cells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_cells, mv_cells_free)

typedef enum mv_split {
    MV_SPLIT_WHOLE,
    MV_SPLIT_OPEN,  /* the line ends inside quotes */
    MV_SPLIT_BROKEN /* the quotes never close properly */
} mv_split;

mv_split mv_cells_split(mv_cells *cells, char separator, const char *text);
/* Adds the next line to a row that is open. */
mv_split mv_cells_continue(mv_cells *cells, const char *text);

size_t mv_cells_count(const mv_cells *cells);
/* The count without any empty cells at the end. */
size_t mv_cells_filled(const mv_cells *cells);
/* Release it with g_strfreev. */
char **mv_cells_copy(const mv_cells *cells);
/* "" past the last cell. */
const char *mv_cells_at(const mv_cells *cells, size_t index);

#endif

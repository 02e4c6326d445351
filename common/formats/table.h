/* Tables of numbers, as people, instruments and NumPy save them. Open one, take the columns that
 * you want (columns.h chooses them), and read it once. */
#ifndef MV_COMMON_FORMATS_TABLE_H
#define MV_COMMON_FORMATS_TABLE_H

#include <glib.h>
#include <matevo/status.h>

typedef struct mv_column {
    char *heading, *name, *unit; /* the name is the heading without its unit; "" for none */
    GPtrArray *keys;             /* the mv_cell_key of each name that it goes by */
    /* What its first rows hold. */
    size_t numbers, words;
    double first, last, largest; /* the largest in size */
    bool counts, rises;          /* as a row number does; in even steps, as a time does */
} mv_column;

typedef struct mv_taken {
    size_t column;
    int32_t power; /* its numbers are multiplied by ten to this */
    bool words;    /* a word is read as NaN, and not refused */
} mv_taken;

typedef struct mv_table {
    char *path;
    size_t width;
    mv_column *all; /* of the file */
    bool named;     /* whether it has a header */
    size_t inputs;  /* how many columns an .npz gives as its inputs; else 0 */
    bool gaps;      /* set it to let an array hold numbers that are not finite */
    mv_taken *taken;
    size_t rows, columns; /* read, and taken */
    double *cells;        /* rows x columns, finite but for words */
    uint32_t *lines;      /* the line of the file that each row is on, for messages */
    const char **texts;   /* the newest row's cells as they are written; NULL for an array */
    struct mv_table_reader *reader;
} mv_table;

mv_status mv_table_open(const char *path, mv_table **table, mv_error *error);
void mv_table_take(mv_table *table, mv_taken taken);
void mv_table_free(mv_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_table, mv_table_free)

/* `row` is a table of one row, valid during the call. Any status but MV_OK ends the reading. */
typedef mv_status mv_table_visitor(void *context, const mv_table *row, mv_error *error);

/* Reads at least one row. `visit`, unless NULL, sees each and may change its cells. Unless the rows
 * are kept, memory is fixed. Mixed decimal marks are reported only after the last row. */
mv_status mv_table_read(mv_table *table, bool keep, mv_table_visitor *visit, void *context,
                        mv_error *error);

/* Reads the columns `names`, or all if that is NULL, of a CSV file that a job may still be writing:
 * a cell with no number is NaN, an unended last line is left out, and there may be no rows yet. */
mv_status mv_table_scan_log(const char *path, const char *const *names, mv_table_visitor *visit,
                            void *context, mv_error *error);

/* For the readers of a table's forms: makes its columns, and shows one its next number. */
mv_status mv_table_shape(mv_table *table, size_t width, mv_error *error);
void mv_column_observe(mv_column *column, double value);

#endif

/* Tables of numbers, as people and spreadsheets save them. */
#ifndef MV_COMMON_FORMATS_TABLE_H
#define MV_COMMON_FORMATS_TABLE_H

#include <glib.h>
#include <matevo/status.h>

typedef struct mv_table_query {
    /* The columns wanted, in this order and in any letter case, ending with NULL; other columns may
     * hold anything. NULL takes every column, and then the header is optional. */
    const char *const *names;
    /* Without names: if just so many columns are numbered from 0 or from 1, as in "v0, v1, v2",
     * only those are taken, in the order of their numbers. */
    size_t numbered;
    /* The last column wanted may hold two class words in place of numbers; they become 0 and 1. */
    bool last_may_be_words;
    /* NULL, or the word that is class 1. */
    const char *positive_word;
} mv_table_query;

typedef struct mv_table {
    size_t rows, columns; /* at least one of each */
    double *cells;        /* rows x columns, all finite */
    uint32_t *lines;      /* the line of the file that each row is on, for messages */
    char **names;         /* one a column, as in the file; NULL without a header */
    char *words[2];       /* the words of class 0 and class 1, or NULL */
    const char **texts;   /* for a visitor only: the row's cells as they are written */
} mv_table;

/* `query` may be NULL, for every column. */
mv_status mv_table_read(const char *path, const mv_table_query *query, mv_table **table,
                        mv_error *error);
void mv_table_free(mv_table *table);

/* The names of all the columns, to release with g_strfreev; NULL without a header. */
mv_status mv_table_header(const char *path, char ***names, size_t *columns, mv_error *error);

/* `row` is a table of one row, valid during the call. Any status but MV_OK ends the scan. */
typedef mv_status mv_table_visitor(void *context, const mv_table *row, mv_error *error);

/* Reads numbers row by row, in fixed memory. `names` is as in mv_table_query. Some faults, such as
 * mixed decimal marks, are reported only after the last row. */
mv_status mv_table_scan(const char *path, const char *const *names, mv_table_visitor *visit,
                        void *context, mv_error *error);

/* The same for a file that a job writes and may still be writing: a cell with no number is NaN, a
 * last line with no ending is left out, and there may be no rows yet. */
mv_status mv_table_scan_log(const char *path, const char *const *names, mv_table_visitor *visit,
                            void *context, mv_error *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_table, mv_table_free)

#endif

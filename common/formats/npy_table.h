/* An .npy file, or the inputs and outputs of an .npz file side by side, as a table's rows. */
#ifndef MV_COMMON_FORMATS_NPY_TABLE_H
#define MV_COMMON_FORMATS_NPY_TABLE_H

#include "common/formats/table.h"

typedef struct mv_npy_table mv_npy_table;

/* Gives `table` its columns. Leaves `*arrays` NULL if its file is of neither format. */
mv_status mv_npy_table_open(mv_table *table, mv_npy_table **arrays, mv_error *error);
/* Writes the columns taken; `*more` is false past the last row. */
mv_status mv_npy_table_row(const mv_npy_table *arrays, const mv_table *table, size_t row,
                           double *cells, bool *more, mv_error *error);
void mv_npy_table_free(mv_npy_table *arrays);

#endif

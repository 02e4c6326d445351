/* A few elements of a job's .npy file, which may be larger than memory and may still be growing. */
#ifndef MV_FIGURES_NPY_READER_H
#define MV_FIGURES_NPY_READER_H

#include "common/formats/npy.h"
#include "core/report/saved_job.h"

typedef struct mv_npy_reader {
    mv_npy npy;
    int descriptor;
} mv_npy_reader;

mv_status mv_npy_reader_open(const mv_saved_job *saved, const char *name, mv_npy_reader **file,
                             mv_error *error);
void mv_npy_reader_free(mv_npy_reader *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_npy_reader, mv_npy_reader_free)

/* Elements in C order; NaN for any that the file does not have. */
void mv_npy_reader_read(const mv_npy_reader *file, size_t first, size_t count, double *values);

#endif

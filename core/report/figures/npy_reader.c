#include "core/report/figures/npy_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

mv_status mv_npy_reader_open(const mv_saved_job *saved, const char *name, mv_npy_reader **file,
                             mv_error *error) {
    g_autofree char *path = mv_saved_job_file(saved, name);
    g_autofree uint8_t *start = g_malloc(MV_NPY_MAX_HEADER);
    g_autoptr(mv_npy_reader) self = g_new(mv_npy_reader, 1);
    self->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size =
        self->descriptor < 0 ? -1 : read(self->descriptor, start, MV_NPY_MAX_HEADER);
    if (size < 0) {
        return mv_fail(error, MV_BAD_INPUT, "%s: cannot read it: %s", name, g_strerror(errno));
    }
    MV_TRY(mv_npy_parse(start, (size_t)size, name, &self->npy, error));
    if (self->npy.fortran_order || mv_npy_element_size(self->npy.type) == 0) {
        return mv_fail(error, MV_BAD_INPUT, "%s: this is not the array that the job wrote", name);
    }
    *file = g_steal_pointer(&self);
    return MV_OK;
}

void mv_npy_reader_free(mv_npy_reader *file) {
    if (file && file->descriptor >= 0) {
        close(file->descriptor);
    }
    g_free(file);
}

/* Not mapped: a job that resumes cuts the file short, and that would end this process. */
void mv_npy_reader_read(const mv_npy_reader *file, size_t first, size_t count, double *values) {
    const mv_npy *npy = &file->npy;
    const size_t size = mv_npy_element_size(npy->type);
    g_autofree uint8_t *bytes = g_malloc_n(count, size);
    const ssize_t got = first < npy->count ? pread(file->descriptor, bytes, count * size,
                                                   (off_t)(npy->data_offset + first * size))
                                           : 0;
    for (size_t i = 0; i < count; i++) {
        values[i] =
            (ssize_t)((i + 1) * size) <= got ? mv_npy_element(npy->type, bytes + i * size) : NAN;
    }
}

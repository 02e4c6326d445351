/* MPI-IO. Each rank opens the file by itself, so that one which cannot keeps no other waiting. */
#include "plugins/backend/mpi/transport.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static mv_status outcome(int code, mv_error *error) {
    return code == MPI_SUCCESS ? MV_OK : mv_mpi_explain(code, error);
}

/* ROMIO takes all before a colon for the name of a file system, so such a path goes by an alias. */
mv_status mv_mpi_file_open(const char *path, bool writing, void **file, mv_error *error) {
    g_autofree MPI_File *handle = g_new(MPI_File, 1);
    const int mode = writing ? MPI_MODE_RDWR : MPI_MODE_RDONLY;
    const int descriptor = open(path, O_PATH | O_CLOEXEC);
    if (descriptor < 0) {
        return mv_fail(error, MV_FAILED, "%s", g_strerror(errno));
    }
    g_autofree char *alias = g_strdup_printf("/proc/self/fd/%d", descriptor);
    const int code =
        MPI_File_open(MPI_COMM_SELF, strchr(path, ':') ? alias : path, mode, MPI_INFO_NULL, handle);
    close(descriptor);
    MV_TRY(outcome(code, error));
    *file = g_steal_pointer(&handle);
    return MV_OK;
}

void mv_mpi_file_close(void *file) {
    MPI_File_close(file);
    g_free(file);
}

mv_status mv_mpi_file_move(void *file, bool put, uint64_t offset, void *data, size_t size,
                           mv_error *error) {
    MPI_File handle = *(MPI_File *)file;
    const MPI_Offset at = (MPI_Offset)offset;
    MPI_Status done;
    MV_TRY(outcome(put ? MPI_File_write_at(handle, at, data, (int)size, MPI_BYTE, &done)
                       : MPI_File_read_at(handle, at, data, (int)size, MPI_BYTE, &done),
                   error));
    int moved;
    MPI_Get_count(&done, MPI_BYTE, &moved);
    if ((size_t)moved != size) {
        return mv_fail(error, MV_FAILED, put ? "there is no room for it" : "it ends too soon");
    }
    return MV_OK;
}

mv_status mv_mpi_file_sync(void *file, mv_error *error) {
    return outcome(MPI_File_sync(*(MPI_File *)file), error);
}

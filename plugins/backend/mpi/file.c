/* MPI-IO. Each rank opens the file by itself, so that one which cannot keeps no other waiting. */
#include "plugins/backend/mpi/transport.h"

static mv_status outcome(int code, mv_error *error) {
    return code == MPI_SUCCESS ? MV_OK : mv_mpi_explain(code, error);
}

mv_status mv_mpi_file_open(const char *path, bool writing, void **file, mv_error *error) {
    g_autofree MPI_File *handle = g_new(MPI_File, 1);
    const int mode = writing ? MPI_MODE_RDWR : MPI_MODE_RDONLY;
    MV_TRY(outcome(MPI_File_open(MPI_COMM_SELF, path, mode, MPI_INFO_NULL, handle), error));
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

/* The transport on MPI. Its slots are described in matevo/transport.h. */
#ifndef MV_MPI_TRANSPORT_H
#define MV_MPI_TRANSPORT_H

#include <glib.h>
#include <matevo/transport.h>
#include <mpi.h>

typedef struct mv_group {
    MPI_Comm comm;
    int rank, size;
    struct mv_group *node; /* itself, if it is a node */
    bool *broken;          /* counted, and shared by all the groups split from one */
} mv_group;

/* Sets the message to MPI's words for `code`, and yields MV_FAILED. */
mv_status mv_mpi_explain(int code, mv_error *error);
/* The same for a call that leaves the ranks out of step. */
mv_status mv_group_break(const mv_group *group, int code, mv_error *error);

/* Makes an MPI call unless an earlier one has failed, and returns from the caller on failure. */
#define MV_MPI_TRY(group, call)                                                                    \
    do {                                                                                           \
        const int mv_code = *(group)->broken ? MPI_ERR_COMM : (call);                              \
        if (mv_code != MPI_SUCCESS) {                                                              \
            return mv_group_break((group), mv_code, error);                                        \
        }                                                                                          \
    } while (0)

mv_status mv_group_open(void **group, mv_error *error);
mv_status mv_group_split(void *group, uint16_t colour, size_t max_node_size, void **part,
                         mv_error *error);
void mv_group_close(void *group);
mv_group_info mv_group_describe(void *group);
mv_status mv_group_barrier(void *group, mv_error *error);
mv_status mv_group_broadcast(void *group, size_t root, void *data, size_t size, mv_error *error);
mv_status mv_group_gather(void *group, const void *mine, size_t size, void *all, mv_error *error);

mv_status mv_window_open(void *group, size_t size, void **window, mv_error *error);
void mv_window_close(void *window);
void *mv_window_address(void *window, size_t rank);
mv_status mv_window_fence(void *window, bool more, mv_error *error);
mv_status mv_window_move(void *window, const mv_move *moves, size_t count, mv_error *error);

mv_status mv_mpi_file_open(const char *path, bool writing, void **file, mv_error *error);
void mv_mpi_file_close(void *file);
mv_status mv_mpi_file_move(void *file, bool put, uint64_t offset, void *data, size_t size,
                           mv_error *error);
mv_status mv_mpi_file_sync(void *file, mv_error *error);

#endif

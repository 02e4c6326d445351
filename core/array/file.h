/* A .npy file whose cells the ranks write or read, each by itself. No call is collective. */
#ifndef MV_ARRAY_FILE_H
#define MV_ARRAY_FILE_H

#include "core/array/team.h"
#include <matevo/partition.h>

typedef struct mv_array_file mv_array_file;

/* Replaces `path` with a header and no cells. One rank calls it. */
mv_status mv_array_file_create(const char *path, mv_dtype dtype, const mv_partition *partition,
                               mv_error *error);
/* Refuses a file of another type or shape. */
mv_status mv_array_file_open(const mv_team *team, const char *path, bool writing, mv_dtype dtype,
                             const mv_partition *partition, mv_array_file **opened,
                             mv_error *error);
void mv_array_file_close(mv_array_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_array_file, mv_array_file_close)

/* The cells that it was long enough for when it was opened. */
uint64_t mv_array_file_cells(const mv_array_file *file);
/* Writes or reads the `count` cells from number `first`, in C order. */
mv_status mv_array_file_move(mv_array_file *file, bool put, uint64_t first, uint64_t count,
                             void *cells, mv_error *error);
mv_status mv_array_file_sync(mv_array_file *file, mv_error *error);

/* Gives a finished file its name. One rank calls it. */
mv_status mv_array_file_publish(const char *draft, const char *path, mv_error *error);

#endif

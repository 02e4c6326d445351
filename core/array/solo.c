/* The transport of a team of one process. A window is its own memory, and a file a stream. */
#include "core/array/team.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static mv_status open_group(void **group, mv_error *error) {
    (void)error;
    *group = NULL;
    return MV_OK;
}

static mv_status split(void *group, uint16_t colour, size_t max_node_size, void **part,
                       mv_error *error) {
    (void)group, (void)colour, (void)max_node_size;
    return open_group(part, error);
}

static void close_group(void *group) {
    (void)group;
}

static mv_group_info describe(void *group) {
    return (mv_group_info){.rank = 0, .size = 1, .node = group};
}

static mv_status barrier(void *group, mv_error *error) {
    (void)group, (void)error;
    return MV_OK;
}

static mv_status broadcast(void *group, size_t root, void *data, size_t size, mv_error *error) {
    (void)group, (void)root, (void)data, (void)size, (void)error;
    return MV_OK;
}

static mv_status gather(void *group, const void *mine, size_t size, void *all, mv_error *error) {
    (void)group, (void)error;
    memcpy(all, mine, size);
    return MV_OK;
}

static mv_status window_open(void *group, size_t size, void **window, mv_error *error) {
    (void)group;
    *window = calloc(MAX(size, 1), 1);
    return *window ? MV_OK : mv_fail_memory(error);
}

static void *window_address(void *window, size_t rank) {
    (void)rank;
    return window;
}

static mv_status fence(void *window, bool more, mv_error *error) {
    (void)window, (void)more, (void)error;
    return MV_OK;
}

static mv_status fail_with_errno(mv_error *error) {
    return mv_fail(error, MV_FAILED, "%s", g_strerror(errno));
}

static mv_status file_open(const char *path, bool writing, void **file, mv_error *error) {
    *file = fopen(path, writing ? "r+e" : "re");
    return *file ? MV_OK : fail_with_errno(error);
}

static void file_close(void *file) {
    fclose(file);
}

static mv_status file_move(void *file, bool put, uint64_t offset, void *data, size_t size,
                           mv_error *error) {
    if (fseeko(file, (off_t)offset, SEEK_SET) != 0) {
        return fail_with_errno(error);
    }
    if (put) {
        return fwrite(data, 1, size, file) == size && fflush(file) == 0 ? MV_OK
                                                                        : fail_with_errno(error);
    }
    if (fread(data, 1, size, file) == size) {
        return MV_OK;
    }
    return ferror(file) ? fail_with_errno(error) : mv_fail(error, MV_FAILED, "it ends too soon");
}

static mv_status file_sync(void *file, mv_error *error) {
    return fdatasync(fileno(file)) == 0 ? MV_OK : fail_with_errno(error);
}

/* There is no `move`, as the only rank has an address. */
const mv_transport_extension mv_solo_transport = {
    .open = open_group,
    .split = split,
    .close = close_group,
    .describe = describe,
    .barrier = barrier,
    .broadcast = broadcast,
    .gather = gather,
    .window_open = window_open,
    .window_close = free,
    .window_address = window_address,
    .fence = fence,
    .file_open = file_open,
    .file_close = file_close,
    .file_move = file_move,
    .file_sync = file_sync,
};

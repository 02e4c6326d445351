#include "core/jobs/sweep/footprint.h"

#include "common/system/memory.h"
#include "common/system/text.h"
#include <inttypes.h>
#include <sys/statvfs.h>

static mv_status check(const mv_grid *grid, uint64_t needed, uint64_t available, const char *what,
                       const char *advice, mv_error *error) {
    if (needed <= available) {
        return MV_OK;
    }
    g_autofree char *needed_text = mv_format_bytes(needed),
                    *available_text = mv_format_bytes(available);
    return mv_fail(error, MV_BAD_INPUT,
                   "a grid of %" PRIu64 " cells will not fit: it needs %s of %s, which has %s; "
                   "take fewer steps, pin some controls, or %s",
                   grid->cells, needed_text, what, available_text, advice);
}

mv_status mv_footprint_check_memory(mv_team *team, const mv_grid *grid, mv_error *error) {
    const mv_partition partition = mv_grid_partition(grid, team->size);
    const mv_extent extent = mv_partition_extent(&partition, team->rank);
    const uint64_t mine = mv_box_cells(&extent.held) * MV_SWEEP_CELL_BYTES;
    g_autofree uint64_t *peers = g_new(uint64_t, team->node_size);
    MV_TRY(team->transport->gather(team->node_group, &mine, sizeof mine, peers, error));
    uint64_t together = 0;
    for (size_t peer = 0; peer < team->node_size; peer++) {
        together += peers[peer];
    }
    MV_TRY(check(grid, together, mv_memory_of_machine(), "memory on this machine",
                 "use more machines with the mpi backend", error));
    return check(grid, mine, mv_memory_of_process(), "memory in this process", "raise ulimit -v",
                 error);
}

mv_status mv_footprint_check_disk(const char *folder, const mv_grid *grid, uint64_t written,
                                  mv_error *error) {
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    struct statvfs disk;
    if (statvfs(path, &disk) != 0) {
        g_autofree char *parent = g_path_get_dirname(path);
        return strcmp(parent, path) == 0 ? MV_OK
                                         : mv_footprint_check_disk(parent, grid, written, error);
    }
    g_autofree char *what = g_strdup_printf("disk space at %s", path);
    return check(grid, grid->cells * MV_SWEEP_CELL_BYTES,
                 (uint64_t)disk.f_bavail * disk.f_frsize + written, what, "choose another --out",
                 error);
}

/* A sweep in progress: what its job and its results share. */
#ifndef MV_SWEEP_SWEEP_H
#define MV_SWEEP_SWEEP_H

#include "core/jobs/sweep/grid_scan.h"
#include "core/jobs/sweep/landscape.h"
#include "core/runtime/folder/folder.h"

typedef struct mv_sweep {
    mv_runtime *runtime;
    mv_folder *folder; /* only rank 0 uses it */
    mv_experiment *experiment;
    mv_team *team;
    mv_grid grid;
    mv_partition partition;
    size_t most_peaks;
    mv_grid_scan scan;
    char *draft_path, *fitness_path, *robustness_path;
    GArray *peaks[MV_MEASURES]; /* of mv_peak */
} mv_sweep;

/* These three are for rank 0. With `stop_reason` NULL, the sweep is still going. */
mv_status mv_sweep_write_result(mv_sweep *sweep, const char *stop_reason, mv_error *error);
mv_status mv_sweep_write_peaks(const mv_sweep *sweep, mv_error *error);
void mv_sweep_summarise(const mv_sweep *sweep);

#endif

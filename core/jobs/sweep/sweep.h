/* A sweep in progress: what its job and its results share. */
#ifndef MV_SWEEP_SWEEP_H
#define MV_SWEEP_SWEEP_H

#include "core/jobs/job.h"
#include "core/jobs/sweep/grid_scan.h"
#include "core/jobs/sweep/landscape.h"

typedef struct mv_sweep {
    mv_work work;
    mv_experiment *experiment;
    mv_grid grid;
    mv_partition partition;
    size_t most_peaks;
    mv_grid_scan scan;
    mv_array_file *draft; /* open while cells are evaluated */
    char *draft_path, *fitness_path, *robustness_path;
    GArray *peaks[MV_MEASURES]; /* of mv_peak; more than `most_peaks`, to choose the next from */
    mv_peak most_robust;
    bool has_most_robust;
} mv_sweep;

/* These are for rank 0. */
mv_status mv_sweep_choose_most_robust(mv_sweep *sweep, mv_error *error);
mv_status mv_sweep_publish(mv_work *work, const char *stop_reason, json_t *result, mv_error *error);
mv_status mv_sweep_write_peaks(const mv_sweep *sweep, mv_error *error);
void mv_sweep_summarise(mv_work *work, const json_t *result, GString *text);

#endif

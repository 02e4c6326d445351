/* Evaluates a grid's cells in order, straight into a file. All ranks work on the same short round
 * of cells, so one count says how far the sweep is, on any number of ranks. */
#ifndef MV_SWEEP_GRID_SCAN_H
#define MV_SWEEP_GRID_SCAN_H

#include "core/array/file.h"
#include "core/jobs/sweep/grid.h"
#include "core/search/experiment.h"

typedef struct mv_tally {
    uint64_t cells, unusable;
    uint64_t best_cell;  /* the first of equals, by the file's single precision */
    double best_fitness; /* NaN while no cell is usable */
} mv_tally;

#define MV_EMPTY_TALLY ((mv_tally){.best_fitness = NAN})

typedef struct mv_grid_scan {
    mv_experiment *experiment;
    mv_team *team;
    const mv_grid *grid;
    mv_tally tally;
    size_t output_count;
    double *best_outputs; /* points x readouts */

    size_t quota; /* the cells of one rank in the next round */
    size_t largest_batch;
    mv_trial trial;
    double *controls, *round_outputs;
    float *fitness;
} mv_grid_scan;

void mv_grid_scan_init(mv_grid_scan *scan, mv_experiment *experiment, mv_team *team,
                       const mv_grid *grid);
void mv_grid_scan_clear(mv_grid_scan *scan);

/* Collective. A round that fails or is stopped on any rank leaves the tally as it was on all. */
mv_status mv_grid_scan_advance(mv_grid_scan *scan, mv_array_file *file, mv_error *error);

#endif

/* Whether a sweep's arrays fit, which is asked before any cell is evaluated. */
#ifndef MV_SWEEP_FOOTPRINT_H
#define MV_SWEEP_FOOTPRINT_H

#include "core/array/team.h"
#include "core/jobs/sweep/grid.h"

/* Fitness and robustness. */
#define MV_SWEEP_CELL_BYTES (2 * sizeof(float))

/* Collective, but each rank answers for its own machine. */
mv_status mv_footprint_check_memory(mv_team *team, const mv_grid *grid, mv_error *error);

/* `folder` need not exist yet. `written` bytes of the files are there already. */
mv_status mv_footprint_check_disk(const char *folder, const mv_grid *grid, uint64_t written,
                                  mv_error *error);

#endif

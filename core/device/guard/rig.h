/* The runner's side of a hardware backend: the journal, and the pipe to the helper process that
 * holds the lock, the guard and the instruments. */
#ifndef MV_GUARD_RIG_H
#define MV_GUARD_RIG_H

#include "core/runtime/config/config.h"
#include <matevo/model.h>
#include <matevo/state.h>

typedef struct mv_rig mv_rig;

/* Checks the config's limits against the backend's `info`, and touches no instrument. `backend` is
 * the runner's own instance, which is never connected. */
mv_status mv_rig_new(mv_runtime *runtime, const mv_config *config, const mv_instance *backend,
                     const mv_device_info *info, mv_rig **rig, mv_error *error);
void mv_rig_free(mv_rig *rig);

size_t mv_rig_samples_per_point(const mv_rig *rig);

/* When the latest point was read, in seconds since 1970. */
double mv_rig_last_time(const mv_rig *rig);

void mv_rig_limit_time(mv_rig *rig, int64_t deadline);
/* Measured or recalled from the journal since the rig was made, also by calls that failed. */
uint64_t mv_rig_points_taken(const mv_rig *rig);

/* Connects if need be and measures the rows in `order`, each after `settling` seconds, giving what
 * the journal already holds without measuring it again. Returns MV_STOPPED soon after a stop is
 * requested. `currents` and `samples` are as in mv_request. A point that once drew too much
 * current in this job is not sent, and gives NaN. */
mv_status mv_rig_measure(mv_rig *rig, const mv_batch *batch, const size_t *order, double settling,
                         double *currents, double *samples, mv_error *error);
/* Also if the job was resumed with nothing left to measure, but with its outputs live. */
mv_status mv_rig_park(mv_rig *rig, mv_error *error);
mv_status mv_rig_pause(mv_rig *rig, mv_error *error);

mv_status mv_rig_keep_journal(mv_rig *rig, const char *folder, mv_error *error);
void mv_rig_transfer(mv_rig *rig, mv_state *state);

/* Appends the limits, and the time that so many points would take (0: not known), as comments. */
void mv_rig_explain(const mv_rig *rig, uint64_t points, GString *text);

#endif

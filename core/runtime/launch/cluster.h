/* What the core does when several processes were launched on one experiment. */
#ifndef MV_LAUNCH_CLUSTER_H
#define MV_LAUNCH_CLUSTER_H

#include "core/runtime/config/config.h"
#include <matevo/team.h>

/* Called on every rank once its backend exists. Refuses a launch of several processes with a
 * backend that cannot join them, and ranks whose experiments differ. If `serve`, every rank but the
 * first then works for it until it closes its backend, and returns MV_SERVED. If not, each rank's
 * backend evaluates that rank's own batches. */
mv_status mv_cluster_join(mv_runtime *runtime, const mv_config *config, const mv_instance *backend,
                          bool serve, mv_error *error);

/* Collective. Leaves it to rank 0 to report how a job ended: the others get MV_SERVED. */
mv_status mv_cluster_conclude(mv_team *team, mv_status status);

#endif

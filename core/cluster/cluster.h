/* What the core does when several processes were launched on one experiment. */
#ifndef MV_CLUSTER_CLUSTER_H
#define MV_CLUSTER_CLUSTER_H

#include "core/config/config.h"

/* Called on every rank once its backend exists. Refuses a launch of several processes with a
 * backend that cannot join them, and ranks whose experiments differ. If `serve`, every rank but the
 * first then works for it until it closes its backend, and returns MV_SERVED. */
mv_status mv_cluster_join(mv_runtime *runtime, const mv_config *config, const mv_instance *backend,
                          bool serve, mv_error *error);

/* The backend that does this rank's own share: `backend` itself, unless it wraps another. */
const mv_instance *mv_cluster_local(const mv_instance *backend);

#endif

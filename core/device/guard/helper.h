/* The guard's process, as the runner sees it: from its start to the news of how parking went. */
#ifndef MV_GUARD_HELPER_H
#define MV_GUARD_HELPER_H

#include "core/device/guard/channel.h"
#include "core/device/guard/guard.h"

typedef struct mv_helper mv_helper;

/* All of it outlives the helper. */
typedef struct mv_helper_setup {
    mv_runtime *runtime;
    const mv_limits *limits;
    const char *backend; /* as YAML */
    const char *folder;  /* the job's, or NULL */
    /* Receives each point as it completes: plateau_length x readouts currents. */
    mv_status (*measured)(void *context, const double *currents, mv_error *error);
    void (*logged)(void *context, mv_level level, const char *text);
    void *context;
} mv_helper_setup;

mv_status mv_helper_start(const mv_helper_setup *setup, mv_guard_role role, mv_helper **helper,
                          mv_error *error);

/* After any status but MV_OK from these two, the helper must be finished. */
mv_status mv_helper_measure(mv_helper *helper, const mv_points_request *request, mv_error *error);
/* Parks until the next points, and keeps hold of the instruments. */
mv_status mv_helper_pause(mv_helper *helper, mv_error *error);

/* Has the outputs parked, by a new process if this one has died, and frees the helper. Points that
 * complete meanwhile are still passed on. Sets the message for MV_PARKING_FAILED. */
mv_parking mv_helper_finish(mv_helper *helper, mv_error *error);

#endif

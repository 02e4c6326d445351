/* The guard: turns points into slopes and plateaus, tries again after faults, and parks. */
#ifndef MV_GUARD_GUARD_H
#define MV_GUARD_GUARD_H

#include "core/device/guard/playback.h"

typedef struct mv_guard mv_guard;

typedef enum mv_guard_role {
    MV_GUARD_MEASURES,
    MV_GUARD_TAKES_OVER, /* parks for this run's last guard, whose record can be believed */
    MV_GUARD_CLEARS_UP   /* parks only if an earlier run left the outputs live */
} mv_guard_role;

typedef struct mv_guard_listener {
    const mv_host *host; /* for warnings */
    /* Receives each point as it completes: plateau_length x readouts currents, in nA. They are
     * NaN for one that is not sent, since it once drew too much current. */
    void (*measured)(void *context, const double *currents, size_t count);
    void *context;
    /* The runner is suspended, and the outputs are parked unless a cause is given. */
    void (*suspended)(const char *cause);
} mv_guard_listener;

/* Touches no instrument. */
mv_guard *mv_guard_new(const mv_playback_setup *setup, const mv_guard_listener *listener,
                       mv_guard_role role);
void mv_guard_free(mv_guard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_guard, mv_guard_free)

typedef struct mv_points_request {
    size_t count;
    double settling;
    int64_t deadline; /* on GLib's monotonic clock: no point is begun after it */
    double volts[];   /* count x electrodes */
} mv_points_request;

/* MV_STOPPED once the deadline has passed. */
mv_status mv_deadline_check(int64_t deadline, mv_error *error);

/* After any status but MV_OK only parking is left to do. */
mv_status mv_guard_measure(mv_guard *guard, const mv_points_request *request, mv_error *error);

/* Parks until the next point. */
mv_status mv_guard_pause(mv_guard *guard, mv_error *error);
/* Call it often between requests. If the runner is suspended, it pauses for as long as that lasts.
 */
mv_status mv_guard_attend(mv_guard *guard, mv_error *error);

/* Whether the outputs have become this guard's to park. */
bool mv_guard_engaged(const mv_guard *guard);
mv_status mv_guard_park(mv_guard *guard, mv_error *error);

#endif

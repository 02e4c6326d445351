/* overcurrents.csv: the points of a job that drew too much current, and are never sent again. The
 * guard keeps it, so that it is right even if the runner has died. */
#ifndef MV_GUARD_OVERCURRENTS_H
#define MV_GUARD_OVERCURRENTS_H

#include <glib.h>
#include <matevo/status.h>

typedef struct mv_overcurrents mv_overcurrents;

/* With `folder` empty, nothing is read or kept. */
mv_status mv_overcurrents_open(const char *folder, size_t electrodes, mv_overcurrents **points,
                               mv_error *error);
/* Waits for the disk, so call it once the outputs are parked. */
void mv_overcurrents_close(mv_overcurrents *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_overcurrents, mv_overcurrents_close)

bool mv_overcurrents_hold(const mv_overcurrents *points, const double *volts);
mv_status mv_overcurrents_add(mv_overcurrents *points, const double *volts, mv_error *error);

#endif

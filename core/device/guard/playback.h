/* The one gate through which samples reach a hardware backend. It knows where the outputs are,
 * refuses any sample that would break a limit, keeps time, and checks what is read. */
#ifndef MV_GUARD_PLAYBACK_H
#define MV_GUARD_PLAYBACK_H

#include "core/device/guard/current_limit.h"
#include "core/device/guard/lock.h"
#include "core/device/guard/overcurrents.h"

/* All of it outlives the playback. */
typedef struct mv_playback_setup {
    const mv_limits *limits;
    const mv_hardware_extension *hardware;
    void *backend;
    mv_lock *lock;
    int stop; /* a socket whose closing makes all but parking end with MV_STOPPED; or -1 */
    mv_overcurrents *overcurrents;
    const mv_reach_extension *reach; /* may be NULL */
    pid_t runner;                    /* whose suspension does what `stop` does; or 0 */
} mv_playback_setup;

typedef struct mv_playback {
    mv_playback_setup setup;
    double period; /* 0 without a clock */
    bool connected, parking;
    bool all_reported; /* every output was read back on connecting */
    bool disturbed;    /* connecting moved outputs */
    bool tripped;      /* there was too much current */
    bool suspended;    /* the runner was, when last looked at */
    double looked_at;
    mv_current_limit current_limit;
    bool unsure; /* a failure may have left outputs one step from `position` */
    bool unreachable[MV_MAX_ELECTRODES];
    double position[MV_MAX_ELECTRODES]; /* where the outputs are; NaN if unknown */
    double latest[MV_MAX_ELECTRODES];   /* where they will be once the queue is played */
    double moved_at;                    /* when the last sample was known to be applied */
    GArray *queued_volts, *queued_reads;
    GArray *currents; /* nA: the good readings that the owner has not yet removed */
} mv_playback;

/* A clocked backend is given this many seconds of samples at a time. Only in between can a stop
 * request or a reading past the limit take effect. */
#define MV_BURST_SECONDS 0.5
/* How often the guard looks whether the runner is suspended. */
#define MV_GLANCE_SECONDS 0.05

void mv_playback_init(mv_playback *playback, const mv_playback_setup *setup);
void mv_playback_clear(mv_playback *playback);

/* Connects, and reads back what it can into `position`. */
mv_status mv_playback_connect(mv_playback *playback, mv_error *error);
void mv_playback_disconnect(mv_playback *playback);
/* Writes what the backend reports, and NaN for the other electrodes. */
mv_status mv_playback_read_back(mv_playback *playback, double *volts, mv_error *error);

/* Queues a sample, and plays the queue when it is due: at once, without a clock. */
mv_status mv_playback_send(mv_playback *playback, const double *volts, bool read, mv_error *error);
mv_status mv_playback_flush(mv_playback *playback, mv_error *error);
/* When the queue would end if it were played now, on GLib's monotonic clock. */
int64_t mv_playback_queue_end(const mv_playback *playback);
/* Forgets the samples that have not been played. */
void mv_playback_discard(mv_playback *playback);

/* Whether the runner is stopped, as by Ctrl-Z. This needs no signal handler in it. */
bool mv_playback_sees_suspension(mv_playback *playback);
mv_status mv_playback_wait(mv_playback *playback, double seconds, mv_error *error);

#endif

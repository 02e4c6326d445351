/* The hold of one run on its instruments: a locked file for each, shared by all users of this
 * machine. The files also record where the outputs are, for the next run to find. */
#ifndef MV_GUARD_LOCK_H
#define MV_GUARD_LOCK_H

#include <glib.h>
#include <matevo/model.h>

typedef enum mv_outputs_state {
    MV_OUTPUTS_UNUSED, /* no run has moved them */
    MV_OUTPUTS_PARKED,
    MV_OUTPUTS_LIVE
} mv_outputs_state;

typedef struct mv_outputs_record {
    mv_outputs_state state;
    bool own; /* it was this runner's guard that moved them last */
    size_t electrodes;
    double volts[MV_MAX_ELECTRODES]; /* within a step of the truth, or NaN */
} mv_outputs_record;

typedef struct mv_lock mv_lock;

/* Fails if another run holds one of `names`, but waits for a guard whose runner has died. */
mv_status mv_lock_take(const char *const *names, pid_t runner, mv_lock **lock, mv_error *error);
void mv_lock_free(mv_lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_lock, mv_lock_free)

/* What the last holder recorded. */
const mv_outputs_record *mv_lock_found(const mv_lock *lock);

/* Records the outputs; a change of state is made durable. */
mv_status mv_lock_record(mv_lock *lock, mv_outputs_state state, const double *volts,
                         size_t electrodes, mv_error *error);

#endif

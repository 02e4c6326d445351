#include "common/plugin_support/iterate.h"

#include <glib.h>

/* Often enough for a progress bar to look alive, and seldom enough to cost nothing. */
#define OBSERVE_EVERY (50 * G_TIME_SPAN_MILLISECOND)

static void keep_state(const mv_loop_work *work, int64_t slot) {
    memcpy((char *)work->kept + (size_t)slot * work->state_size, work->state, work->state_size);
}

static mv_status observe_if_due(const mv_loop_work *work, int64_t *due, mv_error *error) {
    if (g_get_monotonic_time() < *due) {
        return MV_OK;
    }
    MV_TRY(work->observe(work->state, false, error));
    *due = g_get_monotonic_time() + OBSERVE_EVERY;
    return MV_OK;
}

mv_status mv_iterate(const mv_loop_work *work, mv_iterate_style style, int64_t *iterations,
                     mv_error *error) {
    const bool keep = style.keep && work->kept;
    int64_t due = g_get_monotonic_time() + OBSERVE_EVERY;
    *iterations = 0;
    while (*iterations < work->max_iterations && work->condition(work->state)) {
        MV_TRY(work->body(work->state, error));
        if (keep) {
            keep_state(work, *iterations);
        }
        ++*iterations;
        if (work->observe) {
            MV_TRY(style.save_each ? work->observe(work->state, true, error)
                                   : observe_if_due(work, &due, error));
        }
    }
    /* Idle slots leave the state as it is, so they are visited only to be kept. */
    for (int64_t slot = *iterations; keep && slot < work->max_iterations; slot++) {
        keep_state(work, slot);
    }
    return MV_OK;
}

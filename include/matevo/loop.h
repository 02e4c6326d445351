/* Loops: test, then step, at most so many times. Strategies differ in when they return to the
 * host, never in the final state. The core gives every loop the option `max_iterations`. */
#ifndef MATEVO_LOOP_H
#define MATEVO_LOOP_H

#include <matevo/plugin.h>

MV_BEGIN_DECLS

typedef struct mv_loop_work {
    size_t size;
    void *state;
    int64_t max_iterations; /* 0 or less: the body never runs */
    bool (*condition)(void *state);
    mv_status (*body)(void *state, mv_error *error);
    /* Optional: the host's turn, for progress and checkpoints. `save` asks for a checkpoint now,
     * whatever the clock says. Any status but MV_OK, here or from `body`, ends the loop with it. */
    mv_status (*observe)(void *state, bool save, mv_error *error);
    /* Optional: room for max_iterations copies of the first `state_size` bytes of the state. A loop
     * that keeps iterates stores there the state after each slot. */
    void *kept;
    size_t state_size;
} mv_loop_work;

typedef struct mv_loop_ops {
    size_t size;
    bool lock_step; /* repeated searches should advance together and share batches */
    /* Sets `iterations` to the number of times that the body completed, on failure too. */
    mv_status (*run)(void *self, const mv_loop_work *work, int64_t *iterations, mv_error *error);
} mv_loop_ops;

static inline const mv_loop_ops *mv_loop_of(const mv_instance *loop) {
    return (const mv_loop_ops *)loop->plugin->ops;
}

static inline mv_status mv_loop_run(const mv_instance *loop, const mv_loop_work *work,
                                    int64_t *iterations, mv_error *error) {
    return mv_loop_of(loop)->run(loop->self, work, iterations, error);
}

MV_END_DECLS

#endif

/* Backends: where a batch is evaluated.
 *
 * A simulation backend fills in `evaluate`, and finds the experiment's model in mv_setup.model.
 * A hardware backend fills in `describe` and offers MV_HARDWARE_EXTENSION (hardware.h) instead;
 * it only ever receives the guard's samples. `create` never touches an instrument. */
#ifndef MATEVO_BACKEND_H
#define MATEVO_BACKEND_H

#include <matevo/model.h>

MV_BEGIN_DECLS

#define MV_HARDWARE_EXTENSION "hardware/1"

typedef struct mv_backend_ops {
    size_t size;
    /* Optional in simulation, where `info` arrives as the model filled it in. */
    void (*describe)(void *self, mv_device_info *info);
    /* Writes rows x readouts currents, without the model's noise or clipping. */
    mv_status (*evaluate)(void *self, const mv_batch *batch, double *currents, mv_error *error);
} mv_backend_ops;

static inline const mv_backend_ops *mv_backend_of(const mv_instance *backend) {
    return (const mv_backend_ops *)backend->plugin->ops;
}

/* Used for a model with MV_MODEL_JACOBIAN_EXTENSION. Without it, the host has the model work out
 * the slopes on one thread. */
#define MV_BACKEND_JACOBIAN_EXTENSION "backend-jacobian/1"

typedef struct mv_backend_jacobian_extension {
    /* As `evaluate`, and also writes rows x readouts x electrodes slopes, in nA/V. */
    mv_status (*differentiate)(void *self, const mv_batch *batch, double *currents, float *slopes,
                               mv_error *error);
} mv_backend_jacobian_extension;

/* Lends the backend's threads to the host, for scoring and for a network's digital layers. */
#define MV_BACKEND_THREADS_EXTENSION "backend-threads/1"

typedef void mv_thread_task(void *context, size_t task, size_t thread);

typedef struct mv_backend_threads_extension {
    /* Runs each task below `tasks` once, in any order, and returns when all are done. Tasks that
     * run at once get different numbers as `thread`. */
    void (*run)(void *self, size_t tasks, mv_thread_task *task, void *context);
} mv_backend_threads_extension;

MV_END_DECLS

#endif

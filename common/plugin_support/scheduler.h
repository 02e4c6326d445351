/* Spreads a batch's rows over threads by the batch plan: what the cpu and blas backends share. */
#ifndef MV_PLUGIN_SUPPORT_SCHEDULER_H
#define MV_PLUGIN_SUPPORT_SCHEDULER_H

#include <matevo/backend.h>

typedef struct mv_scheduler mv_scheduler;

/* `threads` and `max_batch_size`. */
extern const mv_option mv_scheduler_options[];

/* Rows go to `ops->evaluate(context, ...)`: the model's own, or what stands in for it. Slopes are
 * always the model's. `ops->describe` is not used. */
mv_status mv_scheduler_new(const mv_value *options, const mv_instance *model,
                           const mv_model_ops *ops, void *context, mv_scheduler **scheduler,
                           mv_error *error);
void mv_scheduler_free(mv_scheduler *scheduler); /* accepts NULL */

/* Allocates nothing. If several batches fail, reports the one with the lowest rows. */
mv_status mv_scheduler_evaluate(mv_scheduler *scheduler, const mv_batch *batch, double *currents,
                                mv_error *error);

/* The same with slopes, for a model with MV_MODEL_JACOBIAN_EXTENSION. The first call allocates. */
mv_status mv_scheduler_differentiate(mv_scheduler *scheduler, const mv_batch *batch,
                                     double *currents, float *slopes, mv_error *error);

/* As mv_backend_threads_extension.run. */
void mv_scheduler_run(mv_scheduler *scheduler, size_t tasks, mv_thread_task *task, void *context);

/* The same on any backend: on this thread, unless it has that extension. */
void mv_backend_run(const mv_instance *backend, size_t tasks, mv_thread_task *task, void *context);

/* The read-outs of a simulation backend's model, or a refusal if `setup` has none. */
mv_status mv_setup_readouts(const mv_setup *setup, size_t *readouts, mv_error *error);

#endif

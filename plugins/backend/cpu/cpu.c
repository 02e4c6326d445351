/* The default backend: the model's own code, on this machine's cores. */
#include "common/plugin_support/scheduler.h"
#include <matevo/backend.h>

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    size_t readouts;
    MV_TRY(mv_setup_readouts(setup, &readouts, error));
    mv_scheduler *scheduler;
    MV_TRY(mv_scheduler_new(setup->options, setup->model, mv_model_of(setup->model),
                            setup->model->self, &scheduler, error));
    *self = scheduler;
    return MV_OK;
}

static void destroy(void *self) {
    mv_scheduler_free(self);
}

static mv_status evaluate(void *self, const mv_batch *batch, double *currents, mv_error *error) {
    return mv_scheduler_evaluate(self, batch, currents, error);
}

static mv_status differentiate(void *self, const mv_batch *batch, double *currents, float *slopes,
                               mv_error *error) {
    return mv_scheduler_differentiate(self, batch, currents, slopes, error);
}

static void run(void *self, size_t tasks, mv_thread_task *task, void *context) {
    mv_scheduler_run(self, tasks, task, context);
}

static const mv_backend_jacobian_extension jacobian = {.differentiate = differentiate};
static const mv_backend_threads_extension lending = {.run = run};
static const mv_extension extensions[] = {
    {MV_BACKEND_JACOBIAN_EXTENSION, &jacobian}, {MV_BACKEND_THREADS_EXTENSION, &lending}, {0}};
static const mv_backend_ops ops = {.size = sizeof ops, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_BACKEND, .name = "cpu",
          .help = "Evaluates the model on this machine's cores, with its own tuned code",
          .options = mv_scheduler_options, .create = create, .destroy = destroy, .ops = &ops,
          .extensions = extensions);

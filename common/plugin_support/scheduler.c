#include "common/plugin_support/scheduler.h"

#include "common/plugin_support/jacobian.h"
#include "common/system/pool.h"
#include <glib.h>
#include <matevo/batch_plan.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    WORKSPACE_ALIGNMENT = 64,
    ROW_MULTIPLE = 16,       /* shared batches fill a model's SIMD lanes */
    BATCHES_PER_THREAD = 64, /* so that threads of unequal speed finish together */
    /* Less work than this is not worth handing to another thread. */
    SHARED_BATCH_NANOSECONDS = 15000,
    /* Nor is a job shorter than this worth waking one for, unless more jobs follow at once. */
    WAKING_JOB_NANOSECONDS = 300000
};

const mv_option mv_scheduler_options[] = {
    {.name = "threads",
     .type = MV_OPTION_INT,
     .help = "The most threads to use; by default, the cores that the process may use",
     .min = 1,
     .max = 4096,
     .resumable = true},
    {.name = "max_batch_size",
     .type = MV_OPTION_INT,
     .help = "The most points that a thread evaluates in one go",
     .fallback = "1024",
     .min = 1,
     .max = INFINITY,
     .resumable = true},
    {0}};

/* What evaluating and differentiating each have for themselves. */
typedef struct pass {
    char *workspaces;
    size_t workspace_size;
    /* Timings only decide who evaluates a row, which never changes its result. */
    double row_nanoseconds; /* infinite until measured */
} pass;

struct mv_scheduler {
    const mv_instance *model;
    const mv_model_ops *ops;
    void *context;
    const mv_model_jacobian_extension *jacobian;
    size_t electrodes, readouts, threads, max_batch_size;
    mv_pool *pool;
    pass evaluating, differentiating;
    pthread_mutex_t failure_lock; /* ThreadSanitizer cannot see a GMutex */
    int64_t last_finish;
};

typedef struct job {
    mv_scheduler *scheduler;
    pass *pass;
    const mv_batch *batch;
    mv_batch_plan plan;
    double *currents;
    float *slopes;             /* NULL unless it differentiates */
    atomic_size_t failed_task; /* the lowest so far; SIZE_MAX for none */
    mv_status status;
    mv_error *error;
    size_t timed_rows; /* those of the calling thread */
    int64_t timed_until;
} job;

mv_status mv_setup_readouts(const mv_setup *setup, size_t *readouts, mv_error *error) {
    if (!setup->model) {
        return mv_fail(error, MV_BAD_INPUT, "a simulation backend needs a model");
    }
    mv_device_info info = {.size = sizeof info};
    mv_model_of(setup->model)->describe(setup->model->self, &info);
    *readouts = info.readouts;
    return MV_OK;
}

static mv_status make_pass(size_t threads, size_t asked, pass *made, mv_error *error) {
    const size_t lines = mv_divide_up(MAX(asked, 1), WORKSPACE_ALIGNMENT);
    size_t bytes;
    char *workspaces = g_size_checked_mul(&bytes, lines, threads * WORKSPACE_ALIGNMENT)
                           ? aligned_alloc(WORKSPACE_ALIGNMENT, bytes)
                           : NULL;
    if (!workspaces) {
        return mv_fail(error, MV_FAILED, "out of memory for %zu threads with %zu bytes each",
                       threads, asked);
    }
    *made = (pass){workspaces, lines * WORKSPACE_ALIGNMENT, INFINITY};
    return MV_OK;
}

mv_status mv_scheduler_new(const mv_value *options, const mv_instance *model,
                           const mv_model_ops *ops, void *context, mv_scheduler **scheduler,
                           mv_error *error) {
    const size_t threads =
        mv_get(options, "threads") ? mv_get_size(options, "threads") : mv_usable_cores();
    mv_device_info info = {.size = sizeof info};
    mv_model_of(model)->describe(model->self, &info);
    pass evaluating;
    MV_TRY(make_pass(threads, ops->workspace_size ? ops->workspace_size(context) : 0, &evaluating,
                     error));
    mv_scheduler *self = *scheduler = g_new(mv_scheduler, 1);
    *self = (mv_scheduler){.model = model,
                           .ops = ops,
                           .context = context,
                           .jacobian = mv_model_jacobian(model),
                           .electrodes = info.electrodes,
                           .readouts = info.readouts,
                           .threads = threads,
                           .max_batch_size = mv_get_size(options, "max_batch_size"),
                           .pool = mv_pool_new(threads),
                           .evaluating = evaluating};
    pthread_mutex_init(&self->failure_lock, NULL);
    return MV_OK;
}

void mv_scheduler_free(mv_scheduler *scheduler) {
    if (scheduler) {
        mv_pool_free(scheduler->pool);
        pthread_mutex_destroy(&scheduler->failure_lock);
        free(scheduler->evaluating.workspaces);
        free(scheduler->differentiating.workspaces);
        g_free(scheduler);
    }
}

static void record_failure(job *work, size_t task, mv_status status, const mv_error *error) {
    pthread_mutex_lock(&work->scheduler->failure_lock);
    if (task < work->failed_task) {
        work->failed_task = task;
        work->status = status;
        *work->error = *error;
    }
    pthread_mutex_unlock(&work->scheduler->failure_lock);
}

static void evaluate_span(void *context, size_t task, size_t thread) {
    job *work = context;
    const mv_scheduler *self = work->scheduler;
    if (task > work->failed_task) {
        return;
    }
    const mv_row_span span =
        mv_batch_plan_span(&work->plan, task / work->plan.batches, task % work->plan.batches);
    mv_error error;
    error.message[0] = '\0';
    void *workspace = work->pass->workspaces + thread * work->pass->workspace_size;
    const size_t at = span.first * self->readouts;
    const mv_status status =
        work->slopes ? self->jacobian->differentiate(self->model->self, work->batch, span.first,
                                                     span.count, workspace, work->currents + at,
                                                     work->slopes + at * self->electrodes, &error)
                     : self->ops->evaluate(self->context, work->batch, span.first, span.count,
                                           workspace, work->currents + at, &error);
    if (status != MV_OK) {
        record_failure(work, task, status, &error);
    }
    if (thread == 0) {
        work->timed_rows += span.count;
        work->timed_until = mv_nanoseconds();
    }
}

static bool is_worth_sharing(const mv_scheduler *self, double nanoseconds, int64_t now) {
    const bool busy = now - self->last_finish < MV_POOL_LINGER_NANOSECONDS;
    const double least = busy ? 2 * SHARED_BATCH_NANOSECONDS : WAKING_JOB_NANOSECONDS;
    return self->threads > 1 && nanoseconds >= least;
}

static size_t shared_batch_size(const mv_scheduler *self, size_t rows, double row_nanoseconds) {
    const size_t balanced = mv_divide_up(rows, self->threads * BATCHES_PER_THREAD);
    const size_t worthwhile = (size_t)(SHARED_BATCH_NANOSECONDS / row_nanoseconds);
    const size_t size = mv_divide_up(MAX(balanced, worthwhile), ROW_MULTIPLE) * ROW_MULTIPLE;
    return MIN(size, self->max_batch_size);
}

static mv_status run(mv_scheduler *scheduler, pass *kind, const mv_batch *batch, double *currents,
                     float *slopes, mv_error *error) {
    const size_t rows = mv_batch_rows(batch);
    if (rows == 0) {
        return MV_OK;
    }
    const int64_t began = mv_nanoseconds();
    const bool shared = is_worth_sharing(scheduler, (double)rows * kind->row_nanoseconds, began);
    job work = {.scheduler = scheduler,
                .batch = batch,
                .pass = kind,
                .currents = currents,
                .slopes = slopes,
                .failed_task = SIZE_MAX,
                .error = error};
    MV_TRY(mv_batch_plan_make(rows,
                              shared ? shared_batch_size(scheduler, rows, kind->row_nanoseconds)
                                     : scheduler->max_batch_size,
                              shared ? scheduler->threads : 1, &work.plan, error));

    const size_t tasks = mv_divide_up(rows, work.plan.batch_size);
    if (shared) {
        mv_pool_run(scheduler->pool, tasks, evaluate_span, &work);
    } else {
        for (size_t task = 0; task < tasks; task++) {
            evaluate_span(&work, task, 0);
        }
    }
    if (work.timed_rows > 0) {
        const int64_t spent = MAX(work.timed_until - began, 1);
        kind->row_nanoseconds = (double)spent / (double)work.timed_rows;
    }
    scheduler->last_finish = mv_nanoseconds();
    return work.status;
}

mv_status mv_scheduler_evaluate(mv_scheduler *scheduler, const mv_batch *batch, double *currents,
                                mv_error *error) {
    if (mv_plugin_extension(scheduler->model->plugin, MV_WHOLE_BATCH_EXTENSION)) {
        return scheduler->ops->evaluate(scheduler->context, batch, 0, mv_batch_rows(batch),
                                        scheduler->evaluating.workspaces, currents, error);
    }
    return run(scheduler, &scheduler->evaluating, batch, currents, NULL, error);
}

mv_status mv_scheduler_differentiate(mv_scheduler *scheduler, const mv_batch *batch,
                                     double *currents, float *slopes, mv_error *error) {
    if (!scheduler->differentiating.workspaces) {
        size_t asked = 0;
        MV_TRY(scheduler->jacobian->prepare(scheduler->model->self, &asked, error));
        MV_TRY(make_pass(scheduler->threads, asked, &scheduler->differentiating, error));
    }
    return run(scheduler, &scheduler->differentiating, batch, currents, slopes, error);
}

void mv_scheduler_run(mv_scheduler *scheduler, size_t tasks, mv_thread_task *task, void *context) {
    mv_pool_run(scheduler->pool, tasks, task, context);
    scheduler->last_finish = mv_nanoseconds();
}

void mv_backend_run(const mv_instance *backend, size_t tasks, mv_thread_task *task, void *context) {
    const mv_backend_threads_extension *threads =
        mv_plugin_extension(backend->plugin, MV_BACKEND_THREADS_EXTENSION);
    if (threads && tasks > 1) {
        threads->run(backend->self, tasks, task, context);
        return;
    }
    for (size_t i = 0; i < tasks; i++) {
        task(context, i, 0);
    }
}

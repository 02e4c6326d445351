/* Runs a model's dense layers on OpenCL devices, which share each batch by the batch plan. */
#include "passes.h"

#include <matevo/backend.h>
#include <stdlib.h>

static const mv_option options[] = {
    {.name = "devices",
     .type = MV_OPTION_INT,
     .list_depth = 1,
     .max = INFINITY,
     .resumable = true,
     .help = "The devices that share each batch, numbered from 0 through all platforms; by default "
             "the first GPU, or the first device if there is no GPU"},
    {.name = "max_batch_size",
     .type = MV_OPTION_INT,
     .min = 1,
     .max = 1 << 30,
     .fallback = "65536",
     .resumable = true,
     .help = "The most points in one transfer to a device"},
    {.name = "tuning",
     .type = MV_OPTION_CHOICE,
     .choices = "auto|gpu|cpu",
     .fallback = "auto",
     .resumable = true,
     .help = "The kind of device for which work-groups are shaped"},
    {0}};

/* With more, a transfer of slopes takes fewer points, so that its buffers grow no further. */
enum { USUAL_ELECTRODES = 8 };

/* The network on every device, with or without slopes. */
typedef struct pipeline {
    opencl_network network;
    size_t max_batch_size;
    opencl_engine *engines[OPENCL_MAX_DEVICES];
    opencl_passes *passes; /* of a network of devices; opened when first needed */
} pipeline;

typedef struct backend {
    const mv_host *host;
    const mv_dense_network *source;
    size_t max_batch_size;
    opencl_devices devices;
    bool for_cpu[OPENCL_MAX_DEVICES];
    pipeline evaluating, differentiating; /* the second is opened when first needed */
} backend;

static mv_status find_network(const mv_instance *model, const mv_dense_network **network,
                              mv_error *error) {
    if (!model) {
        return mv_fail(error, MV_BAD_INPUT, "the opencl backend needs a model in its setup");
    }
    const mv_dense_extension *dense = mv_plugin_extension(model->plugin, MV_DENSE_EXTENSION);
    if (!dense) {
        return mv_fail(error, MV_BAD_INPUT,
                       "the opencl backend runs models made of dense layers, such as mlp, and "
                       "'%s' is not one; use the cpu backend",
                       model->plugin->name);
    }
    *network = dense->network(model->self);
    return MV_OK;
}

static void close_pipeline(pipeline *used) {
    opencl_passes_free(used->passes);
    for (size_t i = 0; i < OPENCL_MAX_DEVICES; i++) {
        opencl_engine_free(used->engines[i]);
    }
    opencl_network_clear(&used->network);
    *used = (pipeline){0};
}

static mv_status open_pipeline(const backend *self, bool slopes, pipeline *made, mv_error *error) {
    mv_status status = opencl_pack_network(self->source, slopes, &made->network, error);
    made->max_batch_size =
        slopes ? mv_divide_up(self->max_batch_size, 1 + made->network.electrodes / USUAL_ELECTRODES)
               : self->max_batch_size;
    for (size_t i = 0; status == MV_OK && i < self->devices.count; i++) {
        status = opencl_engine_new(&self->devices.items[i], &made->network, made->max_batch_size,
                                   self->for_cpu[i], &made->engines[i], error);
    }
    if (status != MV_OK) {
        close_pipeline(made);
    }
    return status;
}

static mv_status create(const mv_setup *setup, void **instance, mv_error *error) {
    backend *self = *instance = calloc(1, sizeof *self);
    if (!self) {
        return mv_fail_memory(error);
    }
    self->host = setup->host;
    self->max_batch_size = mv_get_size(setup->options, "max_batch_size");
    MV_TRY(find_network(setup->model, &self->source, error));
    MV_TRY(opencl_choose_devices(mv_get(setup->options, "devices"), &self->devices, error));
    const char *tuning = mv_get_text(setup->options, "tuning");
    for (size_t i = 0; i < self->devices.count; i++) {
        const opencl_device *device = &self->devices.items[i];
        self->for_cpu[i] = strcmp(tuning, "auto") == 0 ? device->type & CL_DEVICE_TYPE_CPU
                                                       : strcmp(tuning, "cpu") == 0;
        mv_log(self->host, MV_NOTE, "using the OpenCL device '%s'", device->name);
    }
    return open_pipeline(self, false, &self->evaluating, error);
}

static void destroy(void *instance) {
    backend *self = instance;
    close_pipeline(&self->evaluating);
    close_pipeline(&self->differentiating);
    free(self);
}

static mv_status run_plan(const mv_host *host, const pipeline *used, const mv_batch_plan *plan,
                          const mv_batch *batch, opencl_results all, mv_error *error) {
    for (size_t turn = 0; turn < plan->batches; turn++) {
        /* A call of one turn is soon over, and the caller can stop after it. */
        if (turn > 0 && host->stop_requested(host->context)) {
            return mv_fail(error, MV_STOPPED, "stopped on request");
        }
        for (size_t device = 0; device < plan->devices; device++) {
            const mv_row_span span = mv_batch_plan_span(plan, device, turn);
            const size_t at = span.first * used->network.readouts;
            if (span.count > 0) {
                const opencl_results results = {
                    all.currents + at,
                    all.slopes ? all.slopes + at * used->network.electrodes : NULL};
                MV_TRY(opencl_engine_submit(used->engines[device], batch, span, results, error));
            }
        }
    }
    for (size_t device = 0; device < plan->devices; device++) {
        MV_TRY(opencl_engine_finish(used->engines[device], error));
    }
    return MV_OK;
}

static mv_status run(const backend *self, const pipeline *used, const mv_batch *batch,
                     opencl_results results, mv_error *error) {
    if (mv_batch_rows(batch) == 0) {
        return MV_OK;
    }
    mv_batch_plan plan;
    MV_TRY(mv_batch_plan_make(mv_batch_rows(batch), used->max_batch_size, self->devices.count,
                              &plan, error));
    const mv_status status = run_plan(self->host, used, &plan, batch, results, error);
    for (size_t i = 0; status != MV_OK && i < self->devices.count; i++) {
        opencl_engine_abandon(used->engines[i]);
    }
    return status;
}

static mv_status evaluate(void *instance, const mv_batch *batch, double *currents,
                          mv_error *error) {
    const backend *self = instance;
    return run(self, &self->evaluating, batch, (opencl_results){currents, NULL}, error);
}

static mv_status need_slopes(backend *self, mv_error *error) {
    return self->differentiating.engines[0]
               ? MV_OK
               : open_pipeline(self, true, &self->differentiating, error);
}

static mv_status differentiate(void *instance, const mv_batch *batch, double *currents,
                               float *slopes, mv_error *error) {
    backend *self = instance;
    MV_TRY(need_slopes(self, error));
    return run(self, &self->differentiating, batch, (opencl_results){currents, slopes}, error);
}

/* Several devices share a layer's nodes instead, as batch_norm needs all the rows in one place. */
static bool accepts(void *instance, const mv_layers_pass *pass) {
    const backend *self = instance;
    return self->devices.count == 1 && opencl_passes_accept(pass);
}

static mv_status forward(void *instance, const mv_layers_pass *pass, const float *inputs,
                         float *outputs, mv_error *error) {
    backend *self = instance;
    MV_TRY(pass->backward_follows ? need_slopes(self, error) : MV_OK);
    pipeline *used = pass->backward_follows ? &self->differentiating : &self->evaluating;
    MV_TRY(used->passes
               ? MV_OK
               : opencl_passes_new(used->engines[0], used->max_batch_size, &used->passes, error));
    return opencl_passes_forward(used->passes, pass, inputs, outputs, error);
}

static mv_status backward(void *instance, const mv_layers_pass *pass, const float *by_outputs,
                          float *gradient, mv_error *error) {
    const backend *self = instance;
    return opencl_passes_backward(self->differentiating.passes, pass, by_outputs, gradient, error);
}

static const mv_backend_jacobian_extension jacobian = {.differentiate = differentiate};
static const mv_backend_layers_extension layers = {accepts, forward, backward};
static const mv_extension extensions[] = {
    {MV_BACKEND_JACOBIAN_EXTENSION, &jacobian}, {MV_BACKEND_LAYERS_EXTENSION, &layers}, {0}};
static const mv_backend_ops ops = {.size = sizeof ops, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_BACKEND, .name = "opencl",
          .help = "Runs a dense network on GPUs and other OpenCL devices", .options = options,
          .create = create, .destroy = destroy, .ops = &ops, .extensions = extensions);

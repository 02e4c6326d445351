/* Runs a model's dense layers on OpenCL devices, which share each batch by the batch plan. */
#include "engine.h"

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

typedef struct backend {
    const mv_host *host;
    size_t max_batch_size;
    opencl_network network;
    opencl_devices devices;
    opencl_engine *engines[OPENCL_MAX_DEVICES];
} backend;

static mv_status pack_model(const mv_instance *model, opencl_network *network, mv_error *error) {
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
    return opencl_pack_network(dense->network(model->self), network, error);
}

static mv_status create(const mv_setup *setup, void **instance, mv_error *error) {
    backend *self = *instance = calloc(1, sizeof *self);
    if (!self) {
        return mv_fail_memory(error);
    }
    self->host = setup->host;
    self->max_batch_size = mv_get_size(setup->options, "max_batch_size");
    MV_TRY(pack_model(setup->model, &self->network, error));
    MV_TRY(opencl_choose_devices(mv_get(setup->options, "devices"), &self->devices, error));
    const char *tuning = mv_get_text(setup->options, "tuning");
    for (size_t i = 0; i < self->devices.count; i++) {
        const opencl_device *device = &self->devices.items[i];
        const bool for_cpu = strcmp(tuning, "auto") == 0 ? device->type & CL_DEVICE_TYPE_CPU
                                                         : strcmp(tuning, "cpu") == 0;
        MV_TRY(opencl_engine_new(device, &self->network, self->max_batch_size, for_cpu,
                                 &self->engines[i], error));
        mv_log(self->host, MV_NOTE, "using the OpenCL device '%s'", device->name);
    }
    return MV_OK;
}

static void destroy(void *instance) {
    backend *self = instance;
    for (size_t i = 0; i < self->devices.count; i++) {
        opencl_engine_free(self->engines[i]);
    }
    opencl_network_clear(&self->network);
    free(self);
}

static mv_status run_plan(backend *self, const mv_batch_plan *plan, const mv_batch *batch,
                          double *currents, mv_error *error) {
    for (size_t turn = 0; turn < plan->batches; turn++) {
        /* A call of one turn is soon over, and the caller can stop after it. */
        if (turn > 0 && self->host->stop_requested(self->host->context)) {
            return mv_fail(error, MV_STOPPED, "stopped on request");
        }
        for (size_t device = 0; device < plan->devices; device++) {
            const mv_row_span span = mv_batch_plan_span(plan, device, turn);
            if (span.count > 0) {
                MV_TRY(opencl_engine_submit(self->engines[device], batch, span,
                                            currents + span.first * self->network.readouts, error));
            }
        }
    }
    for (size_t device = 0; device < plan->devices; device++) {
        MV_TRY(opencl_engine_finish(self->engines[device], error));
    }
    return MV_OK;
}

static mv_status evaluate(void *instance, const mv_batch *batch, double *currents,
                          mv_error *error) {
    backend *self = instance;
    if (mv_batch_rows(batch) == 0) {
        return MV_OK;
    }
    mv_batch_plan plan;
    MV_TRY(mv_batch_plan_make(mv_batch_rows(batch), self->max_batch_size, self->devices.count,
                              &plan, error));
    const mv_status status = run_plan(self, &plan, batch, currents, error);
    for (size_t i = 0; status != MV_OK && i < self->devices.count; i++) {
        opencl_engine_abandon(self->engines[i]);
    }
    return status;
}

static const mv_backend_ops ops = {.size = sizeof ops, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_BACKEND, .name = "opencl",
          .help = "Runs a dense network on GPUs and other OpenCL devices", .options = options,
          .create = create, .destroy = destroy, .ops = &ops);

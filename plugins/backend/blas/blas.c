/* Dense networks on OpenBLAS, a matrix product a layer. */
#include "common/scheduler.h"
#include "common/volts.h"
#include <cblas.h>
#include <glib.h>
#include <matevo/backend.h>
#include <matevo/dense.h>

/* Bounds a thread's memory, whatever max_batch_size is. */
enum { MOST_ROWS = 1024 };

typedef struct blas {
    const mv_dense_network *network; /* NULL if the model has no dense layers */
    size_t block_floats;
    mv_scheduler *scheduler;
} blas;

static void activate(mv_activation activation, size_t count, float *x) {
    switch (activation) {
    case MV_RELU:
        for (size_t i = 0; i < count; i++) {
            x[i] = x[i] < 0.0F ? 0.0F : x[i];
        }
        break;
    case MV_ELU:
        for (size_t i = 0; i < count; i++) {
            x[i] = x[i] < 0.0F ? expm1f(x[i]) : x[i];
        }
        break;
    case MV_TANH:
        for (size_t i = 0; i < count; i++) {
            x[i] = tanhf(x[i]);
        }
        break;
    case MV_SIGMOID:
        for (size_t i = 0; i < count; i++) {
            x[i] = 1.0F / (1.0F + expf(-x[i]));
        }
        break;
    case MV_HARD_TANH:
        for (size_t i = 0; i < count; i++) {
            x[i] = CLAMP(x[i], -1.0F, 1.0F);
        }
        break;
    }
}

static void multiply(const mv_dense_layer *layer, size_t rows, const float *in, float *out) {
    for (size_t row = 0; row < rows; row++) {
        memcpy(out + row * layer->outputs, layer->bias, layer->outputs * sizeof *out);
    }
    const blasint inputs = (blasint)layer->inputs, outputs = (blasint)layer->outputs;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (blasint)rows, outputs, inputs, 1.0F, in,
                inputs, layer->weight, inputs, 1.0F, out, outputs);
}

static size_t workspace_size(void *self) {
    return 2 * ((const blas *)self)->block_floats * sizeof(float);
}

static mv_status evaluate_rows(void *self, const mv_batch *batch, size_t first, size_t count,
                               void *workspace, double *currents, mv_error *error G_GNUC_UNUSED) {
    const blas *backend = self;
    const mv_dense_network *network = backend->network;
    const size_t readouts = network->layers[network->depth - 1].outputs;
    float *const values[2] = {workspace, (float *)workspace + backend->block_floats};
    for (size_t done = 0; done < count; done += MOST_ROWS) {
        const size_t rows = MIN(count - done, MOST_ROWS);
        mv_batch_floats(batch, first + done, rows, network->layers[0].inputs, values[0]);
        for (size_t i = 0; i < network->depth; i++) {
            float *out = values[(i + 1) % 2];
            multiply(&network->layers[i], rows, values[i % 2], out);
            if (i + 1 < network->depth) {
                activate(network->activation, rows * network->layers[i].outputs, out);
            }
        }
        for (size_t i = 0; i < rows * readouts; i++) {
            *currents++ = values[network->depth % 2][i] * network->amplification[i % readouts];
        }
    }
    return MV_OK;
}

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    static const mv_model_ops on_openblas = {
        .size = sizeof on_openblas, .workspace_size = workspace_size, .evaluate = evaluate_rows};
    size_t readouts;
    MV_TRY(mv_setup_readouts(setup, &readouts, error));
    blas *backend = *self = g_new0(blas, 1);
    const mv_instance *model = setup->model;
    const mv_dense_extension *dense = mv_plugin_extension(model->plugin, MV_DENSE_EXTENSION);
    if (!dense) {
        mv_log(setup->host, MV_NOTE,
               "the model '%s' has no dense layers for OpenBLAS, so it runs as on the cpu backend",
               model->plugin->name);
        return mv_scheduler_new(setup->options, mv_model_of(model), model->self, readouts,
                                &backend->scheduler, error);
    }
    backend->network = dense->network(model->self);
    for (size_t i = 0; i < backend->network->depth; i++) {
        const mv_dense_layer *layer = &backend->network->layers[i];
        backend->block_floats =
            MAX(backend->block_floats, MOST_ROWS * MAX(layer->inputs, layer->outputs));
    }
    return mv_scheduler_new(setup->options, &on_openblas, backend, readouts, &backend->scheduler,
                            error);
}

static void destroy(void *self) {
    mv_scheduler_free(((blas *)self)->scheduler);
    g_free(self);
}

/* Our threads take whole batches, which suits small matrices better than OpenBLAS's own threads
 * do. Its setting belongs to the whole process, so it is put back. */
static mv_status evaluate(void *self, const mv_batch *batch, double *currents, mv_error *error) {
    const int threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    const mv_status status =
        mv_scheduler_evaluate(((blas *)self)->scheduler, batch, currents, error);
    openblas_set_num_threads(threads);
    return status;
}

static const mv_backend_ops ops = {.size = sizeof ops, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_BACKEND, .name = "blas",
          .help = "Evaluates a model's dense layers with OpenBLAS", .options = mv_scheduler_options,
          .create = create, .destroy = destroy, .ops = &ops);

/* Dense networks on OpenBLAS, a matrix product a layer. */
#include "common/plugin_support/scheduler.h"
#include "common/plugin_support/volts.h"
#include <cblas.h>
#include <glib.h>
#include <matevo/backend.h>
#include <matevo/dense.h>

/* OpenBLAS adds in an order that depends on a product's shape, and on where in it an element lies.
 * So every product takes this many of the batch's rows, as columns. Each of its x86-64 kernels
 * treats that many alike, so a row's result does not depend on its batch. */
enum { BLOCK_ROWS = 16 };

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

/* `out` is outputs x BLOCK_ROWS. So is `in`, unless it is to be transposed. */
static void multiply(const mv_dense_layer *layer, const float *in, bool transpose, float *out) {
    for (size_t output = 0; output < layer->outputs; output++) {
        const float bias = layer->bias[output];
        for (size_t row = 0; row < BLOCK_ROWS; row++) {
            out[output * BLOCK_ROWS + row] = bias;
        }
    }
    const blasint inputs = (blasint)layer->inputs, outputs = (blasint)layer->outputs;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, transpose ? CblasTrans : CblasNoTrans, outputs,
                BLOCK_ROWS, inputs, 1.0F, layer->weight, inputs, in,
                transpose ? inputs : BLOCK_ROWS, 1.0F, out, BLOCK_ROWS);
}

/* Takes rows of voltages in the first of `values`, and returns the one that holds the outputs. */
static const float *run_layers(const mv_dense_network *network, float *const values[2]) {
    for (size_t i = 0; i < network->depth; i++) {
        float *out = values[(i + 1) % 2];
        multiply(&network->layers[i], values[i % 2], i == 0, out);
        if (i + 1 < network->depth) {
            activate(network->activation, BLOCK_ROWS * network->layers[i].outputs, out);
        }
    }
    return values[network->depth % 2];
}

static size_t workspace_size(void *self) {
    return 2 * ((const blas *)self)->block_floats * sizeof(float);
}

static mv_status evaluate_rows(void *self, const mv_batch *batch, size_t first, size_t count,
                               void *workspace, double *currents, mv_error *error G_GNUC_UNUSED) {
    const blas *backend = self;
    const mv_dense_network *network = backend->network;
    const size_t electrodes = network->layers[0].inputs;
    const size_t readouts = network->layers[network->depth - 1].outputs;
    float *const values[2] = {workspace, (float *)workspace + backend->block_floats};
    for (size_t done = 0; done < count; done += BLOCK_ROWS) {
        const size_t rows = MIN(count - done, BLOCK_ROWS);
        mv_batch_floats(batch, first + done, rows, electrodes, values[0]);
        memset(values[0] + rows * electrodes, 0, (BLOCK_ROWS - rows) * electrodes * sizeof(float));
        const float *outputs = run_layers(network, values);
        for (size_t row = 0; row < rows; row++) {
            for (size_t i = 0; i < readouts; i++) {
                *currents++ = outputs[i * BLOCK_ROWS + row] * network->amplification[i];
            }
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
        return mv_scheduler_new(setup->options, model, mv_model_of(model), model->self,
                                &backend->scheduler, error);
    }
    backend->network = dense->network(model->self);
    for (size_t i = 0; i < backend->network->depth; i++) {
        const mv_dense_layer *layer = &backend->network->layers[i];
        backend->block_floats =
            MAX(backend->block_floats, BLOCK_ROWS * MAX(layer->inputs, layer->outputs));
    }
    return mv_scheduler_new(setup->options, model, &on_openblas, backend, &backend->scheduler,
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

static mv_status differentiate(void *self, const mv_batch *batch, double *currents, float *slopes,
                               mv_error *error) {
    return mv_scheduler_differentiate(((blas *)self)->scheduler, batch, currents, slopes, error);
}

static void run(void *self, size_t tasks, mv_thread_task *task, void *context) {
    mv_scheduler_run(((blas *)self)->scheduler, tasks, task, context);
}

static const mv_backend_jacobian_extension jacobian = {.differentiate = differentiate};
static const mv_backend_threads_extension lending = {.run = run};
static const mv_extension extensions[] = {
    {MV_BACKEND_JACOBIAN_EXTENSION, &jacobian}, {MV_BACKEND_THREADS_EXTENSION, &lending}, {0}};
static const mv_backend_ops ops = {.size = sizeof ops, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_BACKEND, .name = "blas",
          .help = "Evaluates a model's dense layers with OpenBLAS", .options = mv_scheduler_options,
          .create = create, .destroy = destroy, .ops = &ops, .extensions = extensions);

#include "core/cli/conformance/network.h"

#include "core/cli/conformance/fenced.h"
#include <stdatomic.h>

enum { ELECTRODES = 7, HIDDEN = 19, READOUTS = 2, WORKSPACE_BYTES = 4096, ALIGNMENT = 64 };

static double activate(mv_activation activation, double x) {
    switch (activation) {
    case MV_RELU:
        return fmax(x, 0);
    case MV_ELU:
        return x < 0 ? expm1(x) : x;
    case MV_TANH:
        return tanh(x);
    case MV_SIGMOID:
        return 1 / (1 + exp(-x));
    default:
        return CLAMP(x, -1, 1);
    }
}

static void forward(const mv_dense_network *network, size_t index, const double *in,
                    double *currents) {
    const mv_dense_layer *layer = &network->layers[index];
    const bool last = index + 1 == network->depth;
    g_autofree double *hidden = last ? NULL : g_new(double, layer->outputs);
    for (size_t out = 0; out < layer->outputs; out++) {
        double sum = layer->bias[out];
        for (size_t i = 0; i < layer->inputs; i++) {
            sum += layer->weight[out * layer->inputs + i] * in[i];
        }
        if (last) {
            currents[out] = sum * network->amplification[out];
        } else {
            hidden[out] = activate(network->activation, sum);
        }
    }
    if (!last) {
        forward(network, index + 1, hidden, currents);
    }
}

void mv_network_currents(const mv_dense_network *network, const mv_batch *batch, size_t first,
                         size_t count, double *currents) {
    const size_t readouts = network->layers[network->depth - 1].outputs;
    double volts[MV_MAX_ELECTRODES] = {0};
    for (size_t i = 0; i < count; i++) {
        mv_batch_row(batch, first + i, volts);
        forward(network, 0, volts, currents + i * readouts);
    }
}

typedef struct stand_in {
    mv_instance instance;
    mv_dense_layer layers[3];
    mv_dense_network network;
    mv_range ranges[ELECTRODES];
    atomic_bool broken;
} stand_in;

static void describe(void *self, mv_device_info *info) {
    info->electrodes = ELECTRODES;
    info->readouts = READOUTS;
    info->ranges = ((const stand_in *)self)->ranges;
}

static size_t workspace_size(void *self) {
    (void)self;
    return WORKSPACE_BYTES;
}

static mv_status evaluate(void *self, const mv_batch *batch, size_t first, size_t count,
                          void *workspace, double *currents, mv_error *error) {
    stand_in *model = self;
    if (model->broken) {
        return mv_fail(error, MV_FAILED, "the test's model failed");
    }
    if (!workspace || (uintptr_t)workspace % ALIGNMENT != 0) {
        return mv_fail(error, MV_FAILED, "the model needs a workspace aligned to %d bytes",
                       ALIGNMENT);
    }
    if (first + count > mv_batch_rows(batch)) {
        return mv_fail(error, MV_FAILED, "the model was asked for rows past the batch's end");
    }
    memset(workspace, 0, WORKSPACE_BYTES);
    _Atomic(double *) *user = workspace;
    *user = currents;
    mv_network_currents(&model->network, batch, first, count, currents);
    return *user == currents ? MV_OK : mv_fail(error, MV_FAILED, "two threads share a workspace");
}

static const mv_dense_network *network_of(void *self) {
    return &((const stand_in *)self)->network;
}

static const float *random_floats(mv_plugin_test *test, const char *name, size_t count) {
    float values[HIDDEN * HIDDEN];
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)mv_random_between(&test->random, -1, 1);
    }
    return mv_fenced_seal(name, values, count * sizeof *values);
}

static const mv_model_ops ops = {.size = sizeof ops,
                                 .describe = describe,
                                 .workspace_size = workspace_size,
                                 .evaluate = evaluate};
static const mv_dense_extension dense_layers = {network_of};
static const mv_extension extensions[] = {{MV_DENSE_EXTENSION, &dense_layers}, {0}};
#define STAND_IN                                                                                   \
    .abi_version = MV_ABI_VERSION, .size = sizeof(mv_plugin), .kind = MV_MODEL,                    \
    .name = "stand-in", .ops = &ops
static const mv_plugin opaque_plugin = {STAND_IN};
static const mv_plugin dense_plugin = {STAND_IN, .extensions = extensions};

const mv_instance *mv_stand_in_model(mv_plugin_test *test, bool dense) {
    static const size_t widths[] = {ELECTRODES, HIDDEN, HIDDEN, READOUTS};
    static const double amplification[READOUTS] = {3, 5};
    stand_in *model = mv_fenced_new("model", sizeof *model);
    *model =
        (stand_in){.instance = {dense ? &dense_plugin : &opaque_plugin, model},
                   .network = {G_N_ELEMENTS(model->layers), model->layers, MV_ELU, amplification}};
    for (size_t i = 0; i < G_N_ELEMENTS(model->layers); i++) {
        model->layers[i] = (mv_dense_layer){.inputs = widths[i], .outputs = widths[i + 1]};
        model->layers[i].weight = random_floats(test, "weight", widths[i] * widths[i + 1]);
        model->layers[i].bias = random_floats(test, "bias", widths[i + 1]);
    }
    for (size_t i = 0; i < ELECTRODES; i++) {
        model->ranges[i] = (mv_range){-1.2, 0.6};
    }
    return &model->instance;
}

void mv_stand_in_break(const mv_instance *model) {
    ((stand_in *)model->self)->broken = true;
}

#include "tests/support/networks.h"

#include "common/formats/surrogate.h"
#include <matevo/backend.h>

static float *random_floats(mv_random *random, size_t count, double limit, GPtrArray *owner) {
    float *values = g_new(float, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)mv_random_between(random, -limit, limit);
    }
    g_ptr_array_add(owner, values);
    return values;
}

const char *test_network_file(mv_random *random, size_t depth, const size_t *widths,
                              mv_activation activation) {
    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(g_free);
    g_autofree mv_dense_layer *layers = g_new(mv_dense_layer, depth);
    for (size_t i = 0; i < depth; i++) {
        const size_t inputs = widths[i], outputs = widths[i + 1];
        const double limit = sqrt(6.0 / (double)inputs); /* keeps the values near 1 at any depth */
        layers[i] = (mv_dense_layer){.inputs = inputs, .outputs = outputs};
        layers[i].weight = random_floats(random, inputs * outputs, limit, owner);
        layers[i].bias = random_floats(random, outputs, 0.5, owner);
    }
    g_autofree double *amplification = g_new(double, widths[depth]);
    for (size_t i = 0; i < widths[depth]; i++) {
        amplification[i] = mv_random_between(random, 1.0, 3.0);
    }
    g_autofree mv_range *ranges = g_new(mv_range, widths[0]);
    for (size_t i = 0; i < widths[0]; i++) {
        ranges[i] = (mv_range){-1.0, 1.0};
    }
    const mv_dense_network network = {depth, layers, activation, amplification};
    const char *path = test_file("network.safetensors", "", 0);
    mv_error error;
    assert_ok(mv_surrogate_save(path, &network, ranges, NULL, &error));
    return path;
}

mv_status test_open_mlp(const char *path, const char *options, mv_instance **model,
                        mv_error *error) {
    g_autofree char *yaml = g_strdup_printf("{plugin: mlp, file: \"%s\", %s}", path, options);
    return mv_instance_open(test_runtime(), MV_MODEL, yaml, NULL, model, error);
}

mv_instance *test_open_backend(const mv_instance *model, const char *yaml) {
    const mv_setup setup = {.size = sizeof setup, .model = model};
    mv_instance *backend;
    mv_error error;
    assert_ok(mv_instance_open(test_runtime(), MV_BACKEND, yaml, &setup, &backend, &error));
    return backend;
}

const mv_dense_network *test_dense_network(const mv_instance *model) {
    const mv_dense_extension *dense = mv_plugin_extension(model->plugin, MV_DENSE_EXTENSION);
    return dense->network(model->self);
}

mv_batch *test_random_batch(mv_random *random, size_t electrodes, size_t inputs, size_t genomes,
                            size_t points) {
    const size_t controls = electrodes - inputs, count = genomes * controls + points * inputs;
    mv_batch *batch =
        g_malloc(sizeof *batch + count * sizeof(double) + electrodes * sizeof(size_t));
    double *volts = (double *)(batch + 1);
    size_t *order = (size_t *)(volts + count);
    for (size_t i = 0; i < count; i++) {
        volts[i] = mv_random_between(random, -1.0, 1.0);
    }
    for (size_t i = 0; i < electrodes; i++) {
        order[i] = i;
    }
    mv_random_shuffle(random, order, electrodes);
    *batch = (mv_batch){.size = sizeof *batch,
                        .layout = {inputs, controls, order, order + inputs},
                        .genomes = genomes,
                        .points = points,
                        .controls = volts,
                        .inputs = volts + genomes * controls};
    return batch;
}

static double activate(mv_activation activation, double x) {
    switch (activation) {
    case MV_ELU:
        return x < 0.0 ? expm1(x) : x;
    case MV_TANH:
        return tanh(x);
    case MV_SIGMOID:
        return 1.0 / (1.0 + exp(-x));
    case MV_HARD_TANH:
        return CLAMP(x, -1.0, 1.0);
    default:
        return x < 0.0 ? 0.0 : x;
    }
}

/* Takes `in`, and returns the layer's outputs before the activation. */
static double *multiply(const mv_dense_layer *layer, double *in) {
    double *out = g_new(double, layer->outputs);
    for (size_t output = 0; output < layer->outputs; output++) {
        double sum = layer->bias[output];
        for (size_t input = 0; input < layer->inputs; input++) {
            sum += in[input] * layer->weight[output * layer->inputs + input];
        }
        out[output] = sum;
    }
    g_free(in);
    return out;
}

double *test_reference_currents(const mv_dense_network *network, const mv_batch *batch) {
    const size_t readouts = network->layers[network->depth - 1].outputs;
    double *currents = g_new(double, mv_batch_rows(batch) * readouts);
    for (size_t row = 0; row < mv_batch_rows(batch); row++) {
        double *values = g_new0(double, network->layers[0].inputs);
        mv_batch_row(batch, row, values);
        for (size_t i = 0; i < network->depth; i++) {
            for (size_t j = 0; i > 0 && j < network->layers[i].inputs; j++) {
                values[j] = activate(network->activation, values[j]);
            }
            values = multiply(&network->layers[i], values);
        }
        for (size_t i = 0; i < readouts; i++) {
            currents[row * readouts + i] = values[i] * network->amplification[i];
        }
        g_free(values);
    }
    return currents;
}

/* By central differences, with a step so small that it all but never meets a kink. */
double *test_reference_slopes(const mv_dense_network *network, const mv_batch *batch) {
    const double step = 1e-8;
    const size_t electrodes = network->layers[0].inputs;
    const size_t readouts = network->layers[network->depth - 1].outputs;
    double *slopes = g_new(double, mv_batch_rows(batch) * readouts * electrodes);
    g_autofree size_t *in_order = g_new(size_t, electrodes);
    g_autofree double *volts = g_new(double, 2 * electrodes);
    for (size_t i = 0; i < electrodes; i++) {
        in_order[i] = i;
    }
    const mv_batch pair = {sizeof pair, {0, electrodes, NULL, in_order}, 2, 1, volts};
    for (size_t row = 0; row < mv_batch_rows(batch); row++) {
        for (size_t i = 0; i < electrodes; i++) {
            mv_batch_row(batch, row, volts);
            mv_batch_row(batch, row, volts + electrodes);
            volts[i] -= step;
            volts[electrodes + i] += step;
            g_autofree double *ends = test_reference_currents(network, &pair);
            for (size_t j = 0; j < readouts; j++) {
                slopes[(row * readouts + j) * electrodes + i] =
                    (ends[readouts + j] - ends[j]) / (2 * step);
            }
        }
    }
    return slopes;
}

double *test_backend_currents(const mv_instance *backend, const mv_batch *batch, size_t readouts) {
    double *currents = g_new(double, mv_batch_rows(batch) * readouts);
    mv_error error;
    assert_ok(mv_backend_of(backend)->evaluate(backend->self, batch, currents, &error));
    return currents;
}

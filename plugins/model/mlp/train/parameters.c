#include "plugins/model/mlp/train/parameters.h"

#include "common/formats/surrogate.h"

/* A checkpoint holds four floats a parameter. */
enum { MOST_PARAMETERS = 10000000 };
_Static_assert((int)MLP_MOST_LAYERS >= (int)MV_SURROGATE_MAX_DEPTH,
               "any surrogate can be refitted");

/* Uniform within 1 / sqrt(inputs), as PyTorch starts a linear layer. */
static void draw_layer(const mlp_shape *shape, size_t k, mv_random *stream, float *plain) {
    const double limit = 1.0 / sqrt((double)shape->widths[k]);
    for (size_t i = shape->starts[k].plain; i < shape->starts[k + 1].plain; i++) {
        plain[i] = (float)mv_random_between(stream, -limit, limit);
    }
}

static mv_status begin_at_random(const mv_training *training, mlp_shape *shape, float **plain,
                                 mv_error *error) {
    const mv_value *hidden = mv_get(training->options, "hidden");
    if (hidden->count >= MV_SURROGATE_MAX_DEPTH) {
        return mv_fail_at(error, hidden, "train.hidden has more than the limit of %d layers",
                          MV_SURROGATE_MAX_DEPTH - 1);
    }
    *shape = (mlp_shape){.depth = hidden->count + 1, .widths = {training->electrodes}};
    MV_TRY(mv_activation_parse(mv_get_text(training->options, "activation"), &shape->activation,
                               error));
    for (size_t k = 0; k < shape->depth; k++) {
        shape->widths[k + 1] =
            k < hidden->count ? (size_t)hidden->items[k]->integer : training->readouts;
    }
    mlp_shape_measure(shape);
    const size_t count = shape->starts[shape->depth].plain;
    if (count > MOST_PARAMETERS) {
        return mv_fail_at(error, hidden, "train.hidden gives %zu parameters; the limit is %d",
                          count, MOST_PARAMETERS);
    }
    *plain = g_try_new(float, count);
    mv_random stream = mv_random_stream(training->host, training->seed, "mlp parameters");
    for (size_t k = 0; *plain && k < shape->depth; k++) {
        draw_layer(shape, k, &stream, *plain);
    }
    return *plain ? MV_OK : mv_fail_memory(error);
}

/* Undoes export_layer, for a network with any amplification. */
static void import_layer(const mv_training *training, const mv_dense_network *network, size_t k,
                         float *plain) {
    const mv_dense_layer *layer = &network->layers[k];
    const double *offsets = training->offsets, *scales = training->scales;
    const bool last = k + 1 == network->depth;
    for (size_t output = 0; output < layer->outputs; output++) {
        const size_t column = training->electrodes + output;
        const double gain = last ? network->amplification[output] / scales[column] : 1.0;
        double bias = layer->bias[output];
        for (size_t i = 0; i < layer->inputs; i++) {
            const double weight = layer->weight[output * layer->inputs + i];
            *plain++ = (float)(gain * (k == 0 ? weight * scales[i] : weight));
            bias += k == 0 ? weight * offsets[i] : 0.0;
        }
        *plain++ = (float)(gain * bias - (last ? offsets[column] / scales[column] : 0.0));
    }
}

static mv_status begin_from_file(const mv_training *training, mlp_shape *shape, float **plain,
                                 mv_error *error) {
    g_autoptr(mv_surrogate) start = NULL;
    MV_TRY(mv_surrogate_load(training->start, &start, error));
    const mv_dense_network *network = &start->network;
    *shape = (mlp_shape){.depth = network->depth,
                         .activation = network->activation,
                         .widths = {network->layers[0].inputs}};
    if (start->activation_unknown) {
        const char *name = mv_get_text(training->options, "activation");
        MV_TRY(mv_activation_parse(name ? name : "", &shape->activation, error));
    }
    for (size_t k = 0; k < shape->depth; k++) {
        shape->widths[k + 1] = network->layers[k].outputs;
    }
    if (shape->widths[0] != training->electrodes ||
        shape->widths[shape->depth] != training->readouts) {
        return mv_fail(
            error, MV_BAD_INPUT,
            "%s: this surrogate takes %zu voltages to %zu currents, but a reading has %zu and %zu",
            training->start, shape->widths[0], shape->widths[shape->depth], training->electrodes,
            training->readouts);
    }
    mlp_shape_measure(shape);
    const size_t count = shape->starts[shape->depth].plain;
    if (count > MOST_PARAMETERS) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: this surrogate has %zu parameters; the limit for training is %d",
                       training->start, count, MOST_PARAMETERS);
    }
    *plain = g_try_new(float, count);
    for (size_t k = 0; *plain && k < shape->depth; k++) {
        import_layer(training, network, k, *plain + shape->starts[k].plain);
    }
    return *plain ? MV_OK : mv_fail_memory(error);
}

mv_status mlp_parameters_begin(const mv_training *training, mlp_shape *shape, float **plain,
                               mv_error *error) {
    return MV_HAS(mv_training, training, start) && training->start
               ? begin_from_file(training, shape, plain, error)
               : begin_at_random(training, shape, plain, error);
}

/* Sets the weights apart from the biases. The first layer takes over the standardising of the
 * voltages, and the last the currents' offsets; their scales become the amplification. */
static mv_dense_layer export_layer(const mv_training *training, const mlp_shape *shape, size_t k,
                                   const float *plain, float *numbers) {
    const size_t inputs = shape->widths[k], outputs = shape->widths[k + 1];
    const double *offsets = training->offsets, *scales = training->scales;
    float *biases = numbers + inputs * outputs;
    for (size_t output = 0; output < outputs; output++) {
        const float *row = plain + output * (inputs + 1);
        double bias = row[inputs];
        for (size_t i = 0; i < inputs; i++) {
            const double weight = k == 0 ? row[i] / scales[i] : row[i];
            numbers[output * inputs + i] = (float)weight;
            bias -= k == 0 ? weight * offsets[i] : 0.0;
        }
        if (k + 1 == shape->depth) {
            bias += offsets[training->electrodes + output] / scales[training->electrodes + output];
        }
        biases[output] = (float)bias;
    }
    return (mv_dense_layer){inputs, outputs, numbers, biases};
}

mv_status mlp_parameters_save(const mv_training *training, const mlp_shape *shape,
                              const float *plain, const char *path, mv_error *error) {
    g_autofree float *numbers = g_try_new(float, shape->starts[shape->depth].plain);
    if (!numbers) {
        return mv_fail_memory(error);
    }
    mv_dense_layer layers[MV_SURROGATE_MAX_DEPTH];
    for (size_t k = 0; k < shape->depth; k++) {
        layers[k] = export_layer(training, shape, k, plain + shape->starts[k].plain,
                                 numbers + shape->starts[k].plain);
    }
    const mv_dense_network network = {.depth = shape->depth,
                                      .layers = layers,
                                      .activation = shape->activation,
                                      .amplification = training->scales + training->electrodes};
    return mv_surrogate_save(path, &network, training->ranges, training->clipping, error);
}

#include "plugins/model/mlp/train/parameters.h"

/* A checkpoint holds four floats a parameter. */
enum { MOST_PARAMETERS = 10000000 };

mv_status mlp_shape_choose(const mv_training *training, mlp_shape *shape, mv_error *error) {
    const mv_value *hidden = mv_get(training->options, "hidden");
    if (hidden->count >= MV_SURROGATE_MAX_DEPTH) {
        return mv_fail_at(error, hidden, "train.hidden has more than the limit of %d layers",
                          MV_SURROGATE_MAX_DEPTH - 1);
    }
    *shape = (mlp_shape){.depth = hidden->count + 1, .widths = {training->electrodes}};
    for (size_t k = 0; k < shape->depth; k++) {
        shape->widths[k + 1] =
            k < hidden->count ? (size_t)hidden->items[k]->integer : training->readouts;
        shape->starts[k + 1] = shape->starts[k] + (shape->widths[k] + 1) * shape->widths[k + 1];
    }
    if (shape->starts[shape->depth] > MOST_PARAMETERS) {
        return mv_fail_at(error, hidden, "train.hidden gives %zu parameters; the limit is %d",
                          shape->starts[shape->depth], MOST_PARAMETERS);
    }
    return mv_activation_parse(mv_get_text(training->options, "activation"), &shape->activation,
                               error);
}

/* Uniform within 1 / sqrt(inputs), as PyTorch starts a linear layer. */
void mlp_parameters_draw(const mv_training *training, const mlp_shape *shape, float *parameters) {
    mv_random stream = mv_random_stream(training->host, training->seed, "mlp parameters");
    for (size_t k = 0; k < shape->depth; k++) {
        const double limit = 1.0 / sqrt((double)shape->widths[k]);
        for (size_t i = shape->starts[k]; i < shape->starts[k + 1]; i++) {
            parameters[i] = (float)mv_random_between(&stream, -limit, limit);
        }
    }
}

/* Sets the weights apart from the biases. The first layer takes over the standardising of the
 * voltages, and the last the currents' offsets; their scales become the amplification. */
static mv_dense_layer export_layer(const mv_training *training, const mlp_shape *shape, size_t k,
                                   const float *parameters, float *numbers) {
    const size_t inputs = shape->widths[k], outputs = shape->widths[k + 1];
    const double *offsets = training->offsets, *scales = training->scales;
    float *biases = numbers + inputs * outputs;
    for (size_t output = 0; output < outputs; output++) {
        const float *row = parameters + output * (inputs + 1);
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
                              const float *parameters, const char *path, mv_error *error) {
    g_autofree float *numbers = g_try_new(float, shape->starts[shape->depth]);
    if (!numbers) {
        return mv_fail_memory(error);
    }
    mv_dense_layer layers[MV_SURROGATE_MAX_DEPTH];
    for (size_t k = 0; k < shape->depth; k++) {
        layers[k] = export_layer(training, shape, k, parameters + shape->starts[k],
                                 numbers + shape->starts[k]);
    }
    const mv_dense_network network = {.depth = shape->depth,
                                      .layers = layers,
                                      .activation = shape->activation,
                                      .amplification = training->scales + training->electrodes};
    return mv_surrogate_save(path, &network, training->ranges, training->clipping, error);
}

#include "common/numeric/matrix.h"
#include "core/network/layer.h"

#include <math.h>

static mv_status open_linear(mv_layer *layer, const mv_value *options,
                             G_GNUC_UNUSED const mv_config *config, G_GNUC_UNUSED mv_error *error) {
    layer->out = (mv_row_shape){.channels = mv_get_size(options, "outputs")};
    mv_layer_add_parameter(layer, "weight", MV_DIGITAL,
                           (size_t[4]){layer->out.channels, mv_row_size(layer->in)});
    mv_layer_add_parameter(layer, "bias", MV_DIGITAL, (size_t[4]){layer->out.channels});
    return MV_OK;
}

/* Currents are larger than other signals, and the weights that take them are as much smaller. */
static void initialise(mv_layer *layer, const mv_layer_start *start) {
    const size_t inputs = mv_row_size(layer->in), outputs = layer->out.channels;
    double squares = 0;
    for (size_t i = 0; i < start->rows * inputs; i++) {
        squares += (double)start->inputs[i] * start->inputs[i];
    }
    const double size = sqrt(fmax(squares / (double)start->rows, (double)inputs));
    float *values = mv_layer_values(layer), *units = mv_layer_units(layer);
    for (size_t output = 0; output < outputs; output++) {
        const mv_spread wanted = start->wanted ? start->wanted[output] : (mv_spread){0, 1};
        const double reach = wanted.deviation / size;
        for (size_t i = output * inputs; i < (output + 1) * inputs; i++) {
            values[i] = (float)mv_random_between(start->random, -reach, reach);
            units[i] = (float)reach;
        }
        values[outputs * inputs + output] = (float)wanted.mean;
        units[outputs * inputs + output] = (float)(wanted.deviation / sqrt((double)inputs));
    }
}

static mv_status forward(mv_layer *layer, const mv_pass *pass, const float *inputs, float *outputs,
                         G_GNUC_UNUSED mv_error *error) {
    const size_t depth = mv_row_size(layer->in), width = layer->out.channels;
    const float *biases = mv_layer_values(layer) + width * depth;
    mv_multiply_by_transposed(pass->rows, width, depth, inputs, mv_layer_values(layer), outputs);
    for (size_t row = 0; row < pass->rows; row++, outputs += width) {
        for (size_t i = 0; i < width; i++) {
            outputs[i] += biases[i];
        }
    }
    return MV_OK;
}

static mv_status backward(mv_layer *layer, const mv_pass *pass, const float *inputs,
                          const float *by_outputs, float *by_inputs,
                          G_GNUC_UNUSED mv_error *error) {
    const size_t depth = mv_row_size(layer->in), width = layer->out.channels;
    mv_multiply(width, depth, pass->rows, by_outputs, 1, width, inputs, mv_layer_gradient(layer));
    if (by_inputs) {
        mv_multiply(pass->rows, depth, width, by_outputs, width, 1, mv_layer_values(layer),
                    by_inputs);
    }
    float *by_biases = memset(mv_layer_gradient(layer) + width * depth, 0, width * sizeof(float));
    for (size_t row = 0; row < pass->rows; row++, by_outputs += width) {
        for (size_t i = 0; i < width; i++) {
            by_biases[i] += by_outputs[i];
        }
    }
    return MV_OK;
}

const mv_layer_kind mv_linear_layer = {"linear", open_linear, initialise, forward,
                                       .backward = backward};

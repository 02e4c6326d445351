#include "common/numeric/matrix.h"
#include "core/network/layer.h"

#include <matevo/batch_plan.h>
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

/* As the arguments of mv_multiply; without strides, of mv_multiply_by_transposed. */
typedef struct product {
    size_t columns, depth;
    const float *left, *right;
    float *result;
    size_t row_stride, depth_stride;
} product;

static void multiply_rows(void *context, size_t first, size_t count) {
    const product *all = context;
    float *result = all->result + first * all->columns;
    if (all->row_stride) {
        mv_multiply(count, all->columns, all->depth, all->left + first * all->row_stride,
                    all->row_stride, all->depth_stride, all->right, result);
    } else {
        mv_multiply_by_transposed(count, all->columns, all->depth, all->left + first * all->depth,
                                  all->right, result);
    }
}

/* Each span of rows reads all of `right`, so it must be long enough to pay for that. */
static void multiply(const mv_layer *layer, size_t rows, product all) {
    enum { ROWS_SHARED = 32, TERMS_SHARED = 1 << 20 };
    const size_t grain =
        ROWS_SHARED * mv_divide_up(TERMS_SHARED, ROWS_SHARED * all.columns * all.depth);
    mv_device_share(layer->network->device, rows, grain, multiply_rows, &all);
}

static mv_status forward(mv_layer *layer, const mv_pass *pass, const float *inputs, float *outputs,
                         G_GNUC_UNUSED mv_error *error) {
    const size_t depth = mv_row_size(layer->in), width = layer->out.channels;
    const float *biases = mv_layer_values(layer) + width * depth;
    multiply(layer, pass->rows,
             (product){width, depth, inputs, mv_layer_values(layer), outputs, 0, 0});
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
    multiply(layer, width,
             (product){depth, pass->rows, by_outputs, inputs, mv_layer_gradient(layer), 1, width});
    if (by_inputs) {
        multiply(layer, pass->rows,
                 (product){depth, width, by_outputs, mv_layer_values(layer), by_inputs, width, 1});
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

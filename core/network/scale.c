#include "common/numeric/moments.h"
#include "core/network/layer.h"

/* Signals beyond this are currents, and start scaled down to what the next device can take. */
static const double LARGEST_PLAIN = 1.5, PLAIN_DEVIATION = 0.5, UNIT = 0.5;

static mv_status open_scale(mv_layer *layer, G_GNUC_UNUSED const mv_value *options,
                            G_GNUC_UNUSED const mv_config *config, G_GNUC_UNUSED mv_error *error) {
    mv_layer_add_parameter(layer, "weight", MV_DIGITAL, (size_t[4]){mv_row_size(layer->in)});
    mv_layer_add_parameter(layer, "bias", MV_DIGITAL, (size_t[4]){mv_row_size(layer->in)});
    return MV_OK;
}

static void initialise(mv_layer *layer, const mv_layer_start *start) {
    const size_t size = mv_row_size(layer->in);
    for (size_t i = 0; i < size; i++) {
        mv_moments in = {0};
        for (size_t row = 0; row < start->rows; row++) {
            mv_moments_add(&in, start->inputs[row * size + i]);
        }
        const bool plain = !start->wanted && fmax(in.max, -in.min) <= LARGEST_PLAIN;
        const mv_spread out = start->wanted ? start->wanted[i] : (mv_spread){0, PLAIN_DEVIATION};
        const double deviation = sqrt(mv_moments_variance(&in));
        const double weight = plain ? 1 : out.deviation / (deviation > 0 ? deviation : 1);
        mv_layer_values(layer)[i] = (float)weight;
        mv_layer_values(layer)[size + i] = plain ? 0 : (float)(out.mean - weight * in.mean);
        mv_layer_units(layer)[i] = (float)(UNIT * weight);
        mv_layer_units(layer)[size + i] =
            (float)(plain ? UNIT : out.deviation + UNIT * fabs(weight * in.mean));
    }
}

static mv_status forward(mv_layer *layer, const mv_pass *pass, const float *inputs, float *outputs,
                         G_GNUC_UNUSED mv_error *error) {
    const size_t size = mv_row_size(layer->in);
    const float *weights = mv_layer_values(layer), *biases = weights + size;
    for (size_t row = 0; row < pass->rows; row++, inputs += size, outputs += size) {
        for (size_t i = 0; i < size; i++) {
            outputs[i] = inputs[i] * weights[i] + biases[i];
        }
    }
    return MV_OK;
}

static mv_status backward(mv_layer *layer, const mv_pass *pass, const float *inputs,
                          const float *by_outputs, float *by_inputs,
                          G_GNUC_UNUSED mv_error *error) {
    const size_t size = mv_row_size(layer->in);
    float *gradient = memset(mv_layer_gradient(layer), 0, 2 * size * sizeof(float));
    for (size_t row = 0, at = 0; row < pass->rows; row++) {
        for (size_t i = 0; i < size; i++, at++) {
            gradient[i] += by_outputs[at] * inputs[at];
            gradient[size + i] += by_outputs[at];
            if (by_inputs) {
                by_inputs[at] = by_outputs[at] * mv_layer_values(layer)[i];
            }
        }
    }
    return MV_OK;
}

const mv_layer_kind mv_scale_layer = {"scale", open_scale, initialise, forward,
                                      .backward = backward};

#include "core/network/layer.h"

static mv_status open_relu(G_GNUC_UNUSED mv_layer *layer, G_GNUC_UNUSED const mv_value *options,
                           G_GNUC_UNUSED const mv_config *config, G_GNUC_UNUSED mv_error *error) {
    return MV_OK;
}

static mv_status forward(mv_layer *layer, const mv_pass *pass, const float *inputs, float *outputs,
                         G_GNUC_UNUSED mv_error *error) {
    for (size_t i = 0; i < pass->rows * mv_row_size(layer->in); i++) {
        outputs[i] = inputs[i] < 0 ? 0 : inputs[i];
    }
    return MV_OK;
}

static mv_status backward(mv_layer *layer, const mv_pass *pass, const float *inputs,
                          const float *by_outputs, float *by_inputs,
                          G_GNUC_UNUSED mv_error *error) {
    for (size_t i = 0; by_inputs && i < pass->rows * mv_row_size(layer->in); i++) {
        by_inputs[i] = inputs[i] > 0 ? by_outputs[i] : 0;
    }
    return MV_OK;
}

const mv_layer_kind mv_relu_layer = {"relu", open_relu, NULL, forward, .backward = backward};

#include "core/network/layer.h"

static mv_status open_pool(mv_layer *layer, const mv_value *options,
                           G_GNUC_UNUSED const mv_config *config, mv_error *error) {
    const size_t size = mv_get_size(options, "size");
    g_assert(size > 0);
    MV_TRY(mv_layer_expect_image(layer, size, 0, error));
    layer->state = g_memdup2(&size, sizeof size);
    layer->out =
        (mv_row_shape){layer->in.channels, layer->in.height / size, layer->in.width / size};
    return MV_OK;
}

/* The place, among the inputs of all rows, of the largest in an output's block. */
static size_t largest_for(const mv_layer *layer, const float *inputs, size_t output) {
    const size_t size = *(const size_t *)layer->state, width = layer->in.width;
    const size_t line = output / layer->out.width, image = line / layer->out.height;
    const size_t corner = (image * layer->in.height + line % layer->out.height * size) * width +
                          output % layer->out.width * size;
    size_t largest = corner;
    for (size_t y = 0; y < size; y++) {
        for (size_t at = corner + y * width; at < corner + y * width + size; at++) {
            largest = inputs[at] > inputs[largest] ? at : largest;
        }
    }
    return largest;
}

static mv_status forward(mv_layer *layer, const mv_pass *pass, const float *inputs, float *outputs,
                         G_GNUC_UNUSED mv_error *error) {
    for (size_t i = 0; i < pass->rows * mv_row_size(layer->out); i++) {
        outputs[i] = inputs[largest_for(layer, inputs, i)];
    }
    return MV_OK;
}

static mv_status backward(mv_layer *layer, const mv_pass *pass, const float *inputs,
                          const float *by_outputs, float *by_inputs,
                          G_GNUC_UNUSED mv_error *error) {
    if (by_inputs) {
        memset(by_inputs, 0, pass->rows * mv_row_size(layer->in) * sizeof *by_inputs);
        for (size_t i = 0; i < pass->rows * mv_row_size(layer->out); i++) {
            by_inputs[largest_for(layer, inputs, i)] = by_outputs[i];
        }
    }
    return MV_OK;
}

static void draw_up(const mv_layer *layer, mv_layer_plan *plan) {
    plan->block = *(const size_t *)layer->state;
}

const mv_layer_kind mv_pool_layer = {"pool",          open_pool,         NULL, forward, backward,
                                     .close = g_free, .draw_up = draw_up};

#include "core/network/nodes.h"

typedef struct window {
    size_t kernel, stride, padding;
} window;

/* The signal under a cell of the window, when that is at a place of the output. */
static uint32_t signal_at(const mv_layer *layer, window slide, size_t channel, size_t place,
                          size_t cell) {
    const size_t y = place / layer->out.width * slide.stride + cell / slide.kernel - slide.padding;
    const size_t x = place % layer->out.width * slide.stride + cell % slide.kernel - slide.padding;
    const bool inside =
        y < layer->in.height && x < layer->in.width; /* what is below 0 has wrapped round */
    return inside ? (uint32_t)((channel * layer->in.height + y) * layer->in.width + x)
                  : MV_NO_SIGNAL;
}

static mv_status open_conv(mv_layer *layer, const mv_value *options, const mv_config *config,
                           mv_error *error) {
    const window slide = {mv_get_size(options, "kernel"), mv_get_size(options, "stride"),
                          mv_get_size(options, "padding")};
    MV_TRY(mv_layer_expect_image(layer, slide.kernel, slide.padding, error));
    MV_TRY(mv_nodes_open(layer, options, config, error));
    const mv_nodes *nodes = layer->state;
    const size_t each = nodes->input_count, cells = slide.kernel * slide.kernel,
                 channels = mv_get_size(options, "channels");
    g_assert(slide.kernel > 0 && slide.stride > 0 && each > 0 && channels > 0);
    if (cells % each != 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "its window has %zu values, which do not divide among nodes of %zu inputs",
                       cells, each);
    }
    const mv_row_shape in = layer->in;
    layer->out = (mv_row_shape){channels * mv_device_describe(layer->network->device)->readouts,
                                (in.height + 2 * slide.padding - slide.kernel) / slide.stride + 1,
                                (in.width + 2 * slide.padding - slide.kernel) / slide.stride + 1};
    const size_t places = layer->out.height * layer->out.width, in_window = cells / each;
    g_assert(in_window > 0);
    MV_TRY(mv_nodes_plan(layer, (double)(in.channels * channels * in_window) * (double)places,
                         (size_t[3]){in.channels, channels, in_window}, error));
    uint32_t *next = nodes->uses;
    for (size_t node = 0; node < nodes->count; node++) {
        for (size_t place = 0; place < places; place++) {
            *next++ = (uint32_t)node;
            *next++ = (uint32_t)(node / in_window % channels * places + place);
            for (size_t i = 0; i < each; i++) {
                *next++ = signal_at(layer, slide, node / in_window / channels, place,
                                    node % in_window * each + i);
            }
        }
    }
    return MV_OK;
}

const mv_layer_kind mv_conv_layer = {"conv", open_conv, MV_NODES_SLOTS};

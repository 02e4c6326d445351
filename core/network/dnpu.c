#include "core/network/nodes.h"

static mv_status open_dnpu(mv_layer *layer, const mv_value *options, const mv_config *config,
                           mv_error *error) {
    MV_TRY(mv_nodes_open(layer, options, config, error));
    const mv_nodes *nodes = layer->state;
    const size_t count = mv_get_size(options, "nodes"), each = nodes->input_count,
                 signals = mv_row_size(layer->in);
    if (signals != count * each && signals != each) {
        g_autofree char *shared = g_strdup_printf(", or %zu that all share", each);
        return mv_fail(error, MV_BAD_INPUT,
                       "it gets %zu signals, but %zu node%s of %zu inputs take%s %zu%s", signals,
                       count, count > 1 ? "s" : "", each, count > 1 ? "" : "s", count * each,
                       count > 1 ? shared : "");
    }
    MV_TRY(mv_nodes_plan(layer, (double)count, (size_t[3]){count}, error));
    uint32_t *next = nodes->uses;
    for (size_t node = 0; node < count; node++) {
        *next++ = (uint32_t)node;
        *next++ = (uint32_t)node;
        for (size_t i = 0; i < each; i++) {
            *next++ = (uint32_t)((node * each + i) % signals);
        }
    }
    layer->out =
        (mv_row_shape){.channels = count * mv_device_describe(layer->network->device)->readouts};
    return MV_OK;
}

const mv_layer_kind mv_dnpu_layer = {"dnpu", open_dnpu, MV_NODES_SLOTS};

#include "core/network/layer.h"

static json_t *describe_shape(mv_row_shape shape) {
    return mv_json_sizes((const size_t[]){shape.channels, shape.height, shape.width},
                         shape.height ? 3 : 1);
}

json_t *mv_network_describe(const mv_network *network) {
    json_t *layers = json_array();
    for (const mv_layer *layer = network->layers; layer < network->layers + network->depth;
         layer++) {
        json_t *object =
            json_pack("{ss so sI}", "layer", layer->kind->name, "shape", describe_shape(layer->out),
                      "evaluations", (json_int_t)layer->evaluations);
        if (layer->kind->describe) {
            layer->kind->describe(layer, object);
        }
        json_array_append_new(layers, object);
    }
    return json_pack("{so sI sI s{sI sI} so}", "input", describe_shape(network->layers->in),
                     "outputs", (json_int_t)mv_network_width(network), "evaluations_per_row",
                     (json_int_t)network->evaluations, "parameters", "chip",
                     (json_int_t)network->counts[MV_ON_CHIP], "digital",
                     (json_int_t)network->counts[MV_DIGITAL], "layers", layers);
}

void mv_network_explain(const mv_network *network, GString *notes) {
    for (const mv_layer *layer = network->layers; layer < network->layers + network->depth;
         layer++) {
        g_autofree char *in = mv_row_shape_text(layer->in), *out = mv_row_shape_text(layer->out);
        g_string_append_printf(notes, "# layer %zu, %s: %s to %s", layer->index, layer->kind->name,
                               in, out);
        g_string_append_printf(notes, layer->evaluations ? ", by %zu device evaluations\n" : "\n",
                               layer->evaluations);
    }
    g_string_append_printf(
        notes, "# %zu device evaluations a row; %zu parameters on the chip, and %zu digital ones\n",
        network->evaluations, network->counts[MV_ON_CHIP], network->counts[MV_DIGITAL]);
}

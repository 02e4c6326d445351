#include "core/network/layer.h"

#include <math.h>
#include <stdatomic.h>

enum {
    MOST_LAYERS = 256,
    MOST_SIGNALS = 1 << 24,
    MOST_VALUES = 1 << 26,
    SIGNALS_IN_A_PIECE = 1 << 20,
    LARGEST_PIECE = 4096
};

#define ADDRESS(name) &mv_##name##_layer,
static const mv_layer_kind *const kinds[] = {MV_LAYERS(ADDRESS)};

char *mv_row_shape_text(mv_row_shape shape) {
    return shape.height
               ? g_strdup_printf("%zu x %zu x %zu", shape.channels, shape.height, shape.width)
               : g_strdup_printf("%zu", shape.channels);
}

void mv_layer_add_parameter(mv_layer *layer, const char *name, mv_parameter_role role,
                            const size_t shape[4]) {
    mv_network *network = layer->network;
    mv_parameter added = {.role = role, .offset = network->count, .count = 1};
    g_snprintf(added.name, sizeof added.name, "%zu.%s", layer->index, name);
    for (; added.dimensions < G_N_ELEMENTS(added.shape) && shape[added.dimensions];
         added.dimensions++) {
        added.count *= added.shape[added.dimensions] = shape[added.dimensions];
    }
    network->count += added.count;
    network->counts[role] += added.count;
    g_array_append_val(network->parameters, added);
}

mv_status mv_layer_expect_image(const mv_layer *layer, size_t size, size_t padding,
                                mv_error *error) {
    const mv_row_shape in = layer->in;
    if (in.height == 0) {
        return mv_fail(error, MV_BAD_INPUT, "it takes an image, but gets a row of %zu signals",
                       in.channels);
    }
    return size <= MIN(in.height, in.width) + 2 * padding
               ? MV_OK
               : mv_fail(error, MV_BAD_INPUT,
                         "its window of %zu x %zu is larger than its image of %zu x %zu", size,
                         size, in.height, in.width);
}

static mv_status open_layer(mv_layer *layer, const mv_value *options, const mv_config *config,
                            mv_error *error) {
    mv_network *network = layer->network;
    layer->kind = kinds[0];
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        layer->kind =
            strcmp(kinds[i]->name, mv_get_text(options, "layer")) == 0 ? kinds[i] : layer->kind;
    }
    MV_TRY(layer->kind->open(layer, options, config, error));
    mv_layer_plan *plan = &network->plans[layer->index];
    *plan = (mv_layer_plan){layer->kind->name, layer->in, layer->out, .offset = layer->offset};
    if (layer->kind->draw_up) {
        layer->kind->draw_up(layer, plan);
    }
    network->evaluations += layer->evaluations;
    if (mv_row_size(layer->out) > MOST_SIGNALS || network->count > MOST_VALUES) {
        return mv_fail(
            error, MV_BAD_INPUT,
            "with %zu signals, and %zu parameters so far, it is past the limits of %d and %d",
            mv_row_size(layer->out), network->count, MOST_SIGNALS, MOST_VALUES);
    }
    return MV_OK;
}

mv_status mv_network_new(const mv_config *config, mv_device *device, mv_row_shape input,
                         mv_network **network, mv_error *error) {
    const mv_value *list = mv_config_get(config, "network");
    if (list->count == 0 || list->count > MOST_LAYERS) {
        return mv_fail_at(error, list, "network must list 1 to %d layers", MOST_LAYERS);
    }
    const mv_device_info *info = mv_device_describe(device);
    static atomic_uint_fast64_t networks_made;
    g_autoptr(mv_network) made = g_new(mv_network, 1);
    *made = (mv_network){.device = device,
                         .layers = g_new0(mv_layer, list->count),
                         .plans = g_new(mv_layer_plan, list->count),
                         .serial = ++networks_made,
                         .resolution = mv_device_resolution(device),
                         .ranges = g_memdup2(info->ranges, info->electrodes * sizeof(mv_range)),
                         .parameters = g_array_new(FALSE, FALSE, sizeof(mv_parameter))};
    for (size_t i = 0; i < list->count; i++) {
        mv_layer *layer = &made->layers[made->depth++];
        *layer = (mv_layer){
            .network = made, .index = i, .in = input, .out = input, .offset = made->count};
        if (open_layer(layer, list->items[i], config, error) != MV_OK) {
            return mv_fail_at(error, list->items[i], "layer %zu (%s): %s", i, layer->kind->name,
                              error->message);
        }
        input = layer->out;
    }
    if (made->evaluations == 0 && mv_device_is_hardware(device)) {
        return mv_fail_at(error, list,
                          "the network has no dnpu or conv layer, so it does not use the hardware");
    }
    made->values = made->storage = g_try_new0(float, 3 * made->count + 1);
    if (!made->values) {
        return mv_fail_memory(error);
    }
    made->units = made->values + made->count;
    made->gradient = made->units + made->count;
    *network = g_steal_pointer(&made);
    return MV_OK;
}

void mv_network_free(mv_network *network) {
    if (!network) {
        return;
    }
    for (mv_layer *layer = network->layers; layer < network->layers + network->depth; layer++) {
        if (layer->state) {
            layer->kind->close(layer->state);
        }
        mv_buffer_clear(&layer->outputs);
    }
    mv_buffer_clear(&network->slopes[0]);
    mv_buffer_clear(&network->slopes[1]);
    g_array_unref(network->parameters);
    g_free(network->layers);
    g_free(network->plans);
    g_free(network->ranges);
    g_free(network->storage);
    g_free(network);
}

static mv_status pass_through(mv_layer *layer, const mv_pass *pass, const float **signals,
                              mv_error *error) {
    MV_TRY(mv_buffer_reserve(&layer->outputs, pass->rows, mv_row_size(layer->out) * sizeof(float),
                             error));
    MV_TRY(layer->kind->forward(layer, pass, *signals, layer->outputs.data, error));
    *signals = layer->outputs.data;
    return MV_OK;
}

/* Whether the backend takes the whole pass, which is then in `whole`. */
static bool is_handed_over(const mv_network *network, const mv_pass *pass, mv_layers_pass *whole) {
    *whole = (mv_layers_pass){.size = sizeof *whole,
                              .network = network->serial,
                              .depth = network->depth,
                              .value_count = network->count,
                              .rows = pass->rows,
                              .layers = network->plans,
                              .values = network->values,
                              .ranges = network->ranges,
                              .noise_key = pass->noise,
                              .learning = pass->learning,
                              .backward_follows = pass->learning > 0 && !pass->forward_only};
    return !(pass->kind & MV_REQUEST_ASIDE) && network->resolution == 0 &&
           mv_device_accepts_layers(network->device, whole);
}

mv_status mv_network_forward(mv_network *network, const mv_pass *pass, const float *inputs,
                             const float **outputs, mv_error *error) {
    mv_layers_pass whole;
    if (is_handed_over(network, pass, &whole)) {
        mv_buffer *last = &network->layers[network->depth - 1].outputs;
        MV_TRY(
            mv_buffer_reserve(last, pass->rows, mv_network_width(network) * sizeof(float), error));
        *outputs = last->data;
        return mv_device_forward_layers(network->device, &whole, inputs, last->data, error);
    }
    *outputs = inputs;
    for (size_t i = 0; i < network->depth; i++) {
        MV_TRY(pass_through(&network->layers[i], pass, outputs, error));
    }
    return MV_OK;
}

mv_status mv_network_backward(mv_network *network, const mv_pass *pass, const float *inputs,
                              const float *by_outputs, mv_error *error) {
    mv_layers_pass whole;
    if (is_handed_over(network, pass, &whole)) {
        return mv_device_backward_layers(network->device, &whole, by_outputs, network->gradient,
                                         error);
    }
    for (size_t i = network->depth; i-- > 0;) {
        mv_layer *layer = &network->layers[i];
        mv_buffer *slopes = &network->slopes[i % 2];
        MV_TRY(i > 0 ? mv_buffer_reserve(slopes, pass->rows, mv_row_size(layer->in) * sizeof(float),
                                         error)
                     : MV_OK);
        MV_TRY(layer->kind->backward(layer, pass, i > 0 ? layer[-1].outputs.data : inputs,
                                     by_outputs, i > 0 ? slopes->data : NULL, error));
        by_outputs = slopes->data;
    }
    return MV_OK;
}

mv_status mv_network_initialise(mv_network *network, const mv_pass *pass, const float *inputs,
                                const mv_spread *wanted, mv_random *random, mv_error *error) {
    for (size_t i = 0; i < network->depth; i++) {
        mv_layer *layer = &network->layers[i];
        if (layer->kind->initialise) {
            layer->kind->initialise(layer,
                                    &(mv_layer_start){random, pass->rows, inputs,
                                                      i + 1 == network->depth ? wanted : NULL});
        }
        MV_TRY(pass_through(layer, pass, &inputs, error));
    }
    return MV_OK;
}

double mv_network_confine(mv_network *network, double step) {
    double furthest = 0;
    for (mv_layer *layer = network->layers; layer < network->layers + network->depth; layer++) {
        furthest = fmax(furthest, layer->kind->confine ? layer->kind->confine(layer, step) : 0);
    }
    return furthest;
}

size_t mv_network_piece(const mv_network *network) {
    size_t signals = mv_row_size(network->layers->in);
    for (size_t i = 0; i < network->depth; i++) {
        signals += mv_row_size(network->layers[i].out);
    }
    return CLAMP(SIGNALS_IN_A_PIECE / signals, 1, LARGEST_PIECE);
}

#include "plugins/model/mlp/network.h"

#include <float.h>
#include <glib.h>
#include <stdlib.h>

/* Beyond this many outputs, filling part of one vector beats a dot product each. */
enum { MOST_DOTS = 4 };

float *mlp_allocate(size_t floats) {
    const size_t bytes = mlp_padded(floats) * sizeof(float);
    float *memory = aligned_alloc(MLP_COLUMN_MULTIPLE * sizeof(float), bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static mlp_layer shape_layer(const mv_dense_network *source, size_t index,
                             mlp_direction direction) {
    const mv_dense_layer *layer = &source->layers[index];
    const bool first = index == 0, last = index + 1 == source->depth;
    if (direction == MLP_BACKWARD) {
        return (mlp_layer){.inputs = layer->outputs, .outputs = layer->inputs, .method = MLP_TILES};
    }
    /* Dot products read their inputs' padding, which only an earlier layer fills in. */
    const bool dots = last && !first && layer->outputs <= MOST_DOTS;
    return (mlp_layer){.inputs = layer->inputs,
                       .outputs = layer->outputs,
                       .method = dots ? MLP_DOTS : MLP_TILES,
                       .activated = !last,
                       .activation = source->activation};
}

static size_t weight_count(const mlp_layer *layer) {
    return layer->method == MLP_DOTS ? layer->outputs * mlp_padded(layer->inputs)
                                     : layer->inputs * mlp_padded(layer->outputs);
}

/* One output's weights lie at `first`, and then every `step` floats. */
typedef struct placement {
    size_t first, step;
} placement;

static placement place_output(const mlp_layer *layer, size_t panel_columns, size_t output) {
    if (layer->method == MLP_DOTS) {
        return (placement){output * mlp_padded(layer->inputs), 1};
    }
    const size_t within = output % panel_columns, panel_start = output - within;
    return (placement){panel_start * layer->inputs + within,
                       MIN(panel_columns, mlp_padded(layer->outputs) - panel_start)};
}

/* Returns the end of the storage that it used. */
static float *pack_layer(const mv_dense_layer *source, mlp_direction direction,
                         size_t panel_columns, mlp_layer *layer, float *storage) {
    float *bias = storage, *weights = bias + mlp_padded(layer->outputs);
    const bool forward = direction == MLP_FORWARD;
    for (size_t output = 0; output < layer->outputs; output++) {
        const placement place = place_output(layer, panel_columns, output);
        bias[output] = forward ? source->bias[output] : 0.0F;
        for (size_t input = 0; input < layer->inputs; input++) {
            const float weight = source->weight[forward ? output * source->inputs + input
                                                        : input * source->inputs + output];
            /* Weight decay leaves subnormal numbers, which slow some processors many times. */
            weights[place.first + input * place.step] = fabsf(weight) < FLT_MIN ? 0.0F : weight;
        }
    }
    layer->bias = bias;
    layer->weights = weights;
    return weights + weight_count(layer);
}

mlp_network *mlp_network_pack(const mv_dense_network *source, const mlp_kernel *kernel,
                              mlp_direction direction) {
    mlp_network *network = g_try_malloc0(sizeof *network + source->depth * sizeof(mlp_layer));
    if (!network) {
        return NULL;
    }
    network->source = source;
    network->kernel = kernel;
    size_t floats = 0;
    for (size_t i = 0; i < source->depth; i++) {
        const mlp_layer layer = network->layers[i] = shape_layer(source, i, direction);
        floats += mlp_padded(layer.outputs) + weight_count(&layer);
        network->stride = MAX(network->stride, mlp_padded(MAX(layer.inputs, layer.outputs)));
    }
    float *next = network->storage = mlp_allocate(floats);
    if (!next) {
        mlp_network_free(network);
        return NULL;
    }
    for (size_t i = 0; i < source->depth; i++) {
        next = pack_layer(&source->layers[i], direction, kernel->panel_columns, &network->layers[i],
                          next);
    }
    return network;
}

void mlp_network_free(mlp_network *network) {
    if (network) {
        free(network->storage);
        g_free(network);
    }
}

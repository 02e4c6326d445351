#include "plugins/model/mlp/network.h"

#include <float.h>
#include <stdlib.h>

/* Beyond this many outputs, filling part of one vector beats a dot product each. */
enum { MOST_DOTS = 4 };

float *mlp_allocate(size_t floats) {
    const size_t bytes = mlp_padded(floats) * sizeof(float);
    float *memory = aligned_alloc(MLP_COLUMN_MULTIPLE * sizeof(float), bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

/* Dot products read their inputs' padding, so the layer before them must work it out. */
static bool uses_dots(const mv_dense_network *source, size_t index, mlp_direction direction) {
    return direction == MLP_FORWARD && index > 0 && index + 1 == source->depth &&
           source->layers[index].outputs <= MOST_DOTS;
}

static mlp_product shape_layer(const mv_dense_network *source, size_t index,
                               mlp_direction direction) {
    const mv_dense_layer *layer = &source->layers[index];
    const bool forward = direction == MLP_FORWARD, last = index + 1 == source->depth;
    const size_t inputs = forward ? layer->inputs : layer->outputs;
    const size_t outputs = forward ? layer->outputs : layer->inputs;
    return (mlp_product){
        .inputs = inputs,
        .outputs = uses_dots(source, index + 1, direction) ? mlp_padded(outputs) : outputs,
        .weight_stride = mlp_stride(uses_dots(source, index, direction) ? inputs : outputs),
        .sparse = source->activation == MV_RELU && (forward ? index > 0 : !last),
        .activate = forward && !last,
        .activation = source->activation};
}

/* Returns the end of the storage that it used. */
static float *pack_layer(const mv_dense_layer *source, mlp_direction direction, bool transposed,
                         mlp_product *product, float *storage) {
    float *weights = storage + mlp_padded(product->outputs);
    const size_t output_step = transposed ? 1 : product->weight_stride;
    const size_t input_step = transposed ? product->weight_stride : 1;
    for (size_t output = 0; output < source->outputs; output++) {
        for (size_t input = 0; input < source->inputs; input++) {
            const float weight = source->weight[output * source->inputs + input];
            /* Weight decay leaves subnormal numbers, which slow some processors many times. */
            weights[output * output_step + input * input_step] =
                fabsf(weight) < FLT_MIN ? 0.0F : weight;
        }
    }
    if (direction == MLP_FORWARD) {
        product->start = memcpy(storage, source->bias, source->outputs * sizeof *storage);
    }
    product->weights = weights;
    return weights + (transposed ? source->inputs : source->outputs) * product->weight_stride;
}

mlp_network *mlp_network_pack(const mv_dense_network *source, const mlp_kernel *kernel,
                              mlp_direction direction) {
    mlp_network *network = calloc(1, sizeof *network + source->depth * sizeof(mlp_layer));
    if (!network) {
        return NULL;
    }
    network->source = source;
    network->kernel = kernel;
    size_t floats = 0;
    for (size_t i = 0; i < source->depth; i++) {
        const mlp_product product = shape_layer(source, i, direction);
        const bool dots = uses_dots(source, i, direction);
        network->layers[i] = (mlp_layer){dots ? kernel->multiply_dots : kernel->multiply, product};
        floats += mlp_padded(product.outputs) +
                  (dots ? product.outputs : product.inputs) * product.weight_stride;
        network->widest = MAX(network->widest, mlp_padded(MAX(product.inputs, product.outputs)));
    }
    float *next = network->storage = mlp_allocate(floats);
    if (!next) {
        mlp_network_free(network);
        return NULL;
    }
    for (size_t i = 0; i < source->depth; i++) {
        const bool transposed = direction == MLP_FORWARD && !uses_dots(source, i, direction);
        next = pack_layer(&source->layers[i], direction, transposed, &network->layers[i].product,
                          next);
    }
    return network;
}

void mlp_network_free(mlp_network *network) {
    if (network) {
        free(network->storage);
        free(network);
    }
}

void mlp_apply(const mlp_network *network, size_t layer, size_t rows, const float *in,
               const float *activated, float *out) {
    mlp_product product = network->layers[layer].product;
    product.rows = rows;
    product.in = in;
    product.activated = activated;
    product.out = out;
    product.in_stride = mlp_padded(product.inputs);
    product.out_stride = mlp_padded(product.outputs);
    network->layers[layer].multiply(&product);
}

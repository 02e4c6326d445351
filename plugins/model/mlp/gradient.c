#include "plugins/model/mlp/gradient.h"

#include "plugins/model/mlp/forward.h"
#include <glib.h>
#include <stdlib.h>

struct mlp_gradient {
    const mlp_network *forward;
    mlp_network *backward;
    float *values; /* a block of each layer's inputs */
    float *deltas; /* two blocks, used in turn */
};

mlp_gradient *mlp_gradient_new(const mlp_network *forward) {
    mlp_gradient *gradient = g_new(mlp_gradient, 1);
    *gradient =
        (mlp_gradient){.forward = forward,
                       .backward = mlp_network_pack(forward->source, forward->kernel, MLP_BACKWARD),
                       .values = mlp_allocate(forward->source->depth * mlp_block_floats(forward)),
                       .deltas = mlp_allocate(2 * mlp_block_floats(forward))};
    if (!gradient->backward || !gradient->values || !gradient->deltas) {
        g_clear_pointer(&gradient, mlp_gradient_free);
    }
    return gradient;
}

void mlp_gradient_free(mlp_gradient *gradient) {
    if (gradient) {
        mlp_network_free(gradient->backward);
        free(gradient->values);
        free(gradient->deltas);
        g_free(gradient);
    }
}

static float *inputs_of(const mlp_gradient *gradient, size_t layer) {
    return gradient->values + layer * mlp_block_floats(gradient->forward);
}

/* The derivatives by the inputs of `layer`; at the network's depth, by its outputs. */
static float *deltas_of(const mlp_gradient *gradient, size_t layer) {
    return gradient->deltas + layer % 2 * mlp_block_floats(gradient->forward);
}

static void seed_deltas(const mlp_gradient *gradient, mlp_block block, const double *weights) {
    const mv_dense_network *source = gradient->forward->source;
    const size_t readouts = source->layers[source->depth - 1].outputs;
    float *deltas = deltas_of(gradient, source->depth);
    for (size_t row = 0; row < block.rows; row++) {
        for (size_t i = 0; i < readouts; i++) {
            deltas[row * block.stride + i] =
                (float)(weights[row * readouts + i] * source->amplification[i]);
        }
    }
}

static void propagate(const mlp_gradient *gradient, mlp_block block) {
    const mlp_layer *forward = gradient->forward->layers, *backward = gradient->backward->layers;
    const mlp_kernel *kernel = gradient->forward->kernel;
    const size_t depth = gradient->forward->source->depth;
    for (size_t i = 0; i + 1 < depth; i++) {
        kernel->apply(&forward[i], block, inputs_of(gradient, i), inputs_of(gradient, i + 1));
    }
    for (size_t i = depth; i-- > 0;) {
        kernel->apply(&backward[i], block, deltas_of(gradient, i + 1), deltas_of(gradient, i));
        if (i > 0) {
            kernel->scale_by_slope(&forward[i - 1], block, inputs_of(gradient, i),
                                   deltas_of(gradient, i));
        }
    }
}

void mlp_pull_back(mlp_gradient *gradient, const mv_batch *batch, const double *weights,
                   double *gradients) {
    const mv_dense_network *source = gradient->forward->source;
    const size_t readouts = source->layers[source->depth - 1].outputs;
    const size_t rows = mv_batch_rows(batch), controls = batch->layout.control_count;
    for (size_t i = 0; i < batch->genomes * controls; i++) {
        gradients[i] = 0.0;
    }
    for (size_t first = 0; first < rows; first += MLP_BLOCK_ROWS) {
        const mlp_block block = {MIN(rows - first, MLP_BLOCK_ROWS), gradient->forward->stride};
        mlp_load_block(batch, first, block, inputs_of(gradient, 0));
        seed_deltas(gradient, block, weights + first * readouts);
        propagate(gradient, block);
        for (size_t row = 0; row < block.rows; row++) {
            const float *by_electrode = deltas_of(gradient, 0) + row * block.stride;
            const size_t genome = (first + row) / batch->points;
            for (size_t i = 0; i < controls; i++) {
                gradients[genome * controls + i] += by_electrode[batch->layout.controls[i]];
            }
        }
    }
}

/* A network's shape, and the three ways in which its parameters lie, layer after layer:
 *
 *   plain      outputs x (inputs + 1), the last column being the biases; in checkpoints
 *   forward    the transpose of that, with rows of mlp_stride; gradients and moments lie so too
 *   backward   outputs x inputs, with rows of mlp_stride; not of the first layer */
#ifndef MV_MLP_TRAIN_SHAPE_H
#define MV_MLP_TRAIN_SHAPE_H

#include <matevo/dense.h>

typedef struct mlp_offsets {
    size_t plain, forward, backward;
} mlp_offsets;

enum { MLP_MOST_LAYERS = 256 };

typedef struct mlp_shape {
    size_t depth;
    mv_activation activation;
    size_t widths[MLP_MOST_LAYERS + 1];      /* electrodes first, read-outs last */
    mlp_offsets starts[MLP_MOST_LAYERS + 1]; /* of each layer's parameters; last, their ends */
} mlp_shape;

/* Fills in `starts`. */
void mlp_shape_measure(mlp_shape *shape);

void mlp_plain_to_forward(const mlp_shape *shape, const float *plain, float *forward);
void mlp_forward_to_plain(const mlp_shape *shape, const float *forward, float *plain);
/* For one layer. */
void mlp_forward_to_backward(const mlp_shape *shape, size_t layer, const float *forward,
                             float *backward);

#endif

/* A model that is a stack of dense layers can show them, so that a backend may run them itself. */
#ifndef MATEVO_DENSE_H
#define MATEVO_DENSE_H

#include <matevo/model.h>

MV_BEGIN_DECLS

typedef enum mv_activation {
    MV_RELU,
    MV_ELU /* alpha 1 */,
    MV_TANH,
    MV_SIGMOID,
    MV_HARD_TANH /* clamps to [-1, 1] */
} mv_activation;

typedef struct mv_dense_layer {
    size_t inputs, outputs;
    const float *weight; /* outputs x inputs */
    const float *bias;
} mv_dense_layer;

/* The activation follows every layer but the last; current = last layer x amplification. */
typedef struct mv_dense_network {
    size_t depth;
    const mv_dense_layer *layers;
    mv_activation activation;
    const double *amplification; /* one a read-out */
} mv_dense_network;

#define MV_DENSE_EXTENSION "dense/1"

typedef struct mv_dense_extension {
    const mv_dense_network *(*network)(void *self); /* lives as long as the model */
} mv_dense_extension;

MV_END_DECLS

#endif

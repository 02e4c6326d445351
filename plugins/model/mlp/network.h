/* A dense network with its weights laid out for the kernels. */
#ifndef MV_MLP_NETWORK_H
#define MV_MLP_NETWORK_H

#include "plugins/model/mlp/kernel.h"

typedef struct mlp_layer {
    void (*multiply)(const mlp_product *product);
    mlp_product product; /* all but its rows and where they lie */
} mlp_layer;

typedef struct mlp_network {
    const mv_dense_network *source;
    const mlp_kernel *kernel;
    size_t widest; /* layer, with its padding */
    float *storage;
    mlp_layer layers[];
} mlp_network;

/* MLP_BACKWARD transposes each layer and drops its bias and activation: it takes derivatives by a
 * layer's outputs to derivatives by its inputs. */
typedef enum mlp_direction { MLP_FORWARD, MLP_BACKWARD } mlp_direction;

/* NULL if memory is short. `source` must outlive the result. */
mlp_network *mlp_network_pack(const mv_dense_network *source, const mlp_kernel *kernel,
                              mlp_direction direction);
void mlp_network_free(mlp_network *network); /* accepts NULL */

/* Takes padded rows through one layer; `activated` is as in mlp_product. */
void mlp_apply(const mlp_network *network, size_t layer, size_t rows, const float *in,
               const float *activated, float *out);

/* Zeroed, and aligned for the kernels; NULL if memory is short. Release it with free. */
float *mlp_allocate(size_t floats);

#endif

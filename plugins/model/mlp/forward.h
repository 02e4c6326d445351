/* The forward pass: blocks of rows go through all the layers while they are still in cache. */
#ifndef MV_MLP_FORWARD_H
#define MV_MLP_FORWARD_H

#include "plugins/model/mlp/network.h"

static inline size_t mlp_block_floats(const mlp_network *network) {
    return MLP_BLOCK_ROWS * network->widest;
}

/* Takes at most a block of rows through all the layers, and writes their currents unless that is
 * NULL. The inputs of layer k are left in block k % `blocks` of `values`. */
void mlp_forward_block(const mlp_network *network, const mv_batch *batch, size_t first, size_t rows,
                       float *values, size_t blocks, double *currents);

size_t mlp_forward_workspace_size(const mlp_network *network);

/* As mv_model_ops.evaluate. */
void mlp_forward(const mlp_network *network, const mv_batch *batch, size_t first, size_t count,
                 float *workspace, double *currents);

#endif

/* The forward pass: a block of rows at a time goes through every layer while it is in cache. */
#ifndef MV_MLP_FORWARD_H
#define MV_MLP_FORWARD_H

#include "plugins/model/mlp/network.h"

/* The floats that hold one layer's values for a block. */
static inline size_t mlp_block_floats(const mlp_network *network) {
    return MLP_BLOCK_ROWS * network->stride;
}

/* Writes the voltages of the block of rows from `first`, and zeros to the end of its last tile. */
void mlp_load_block(const mv_batch *batch, size_t first, mlp_block block, float *volts);

/* Amplifies the last layer's outputs into rows x readouts currents. */
void mlp_read_currents(const mv_dense_network *source, mlp_block block, const float *outputs,
                       double *currents);

size_t mlp_forward_workspace_size(const mlp_network *network);

/* As mv_model_ops.evaluate. */
void mlp_forward(const mlp_network *network, const mv_batch *batch, size_t first, size_t count,
                 float *workspace, double *currents);

#endif

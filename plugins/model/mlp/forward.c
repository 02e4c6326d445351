#include "plugins/model/mlp/forward.h"

#include "common/plugin_support/volts.h"
#include <glib.h>

void mlp_load_block(const mv_batch *batch, size_t first, mlp_block block, float *volts) {
    mv_batch_floats(batch, first, block.rows, block.stride, volts);
    for (size_t row = block.rows; row % MLP_ROW_MULTIPLE != 0; row++) {
        memset(volts + row * block.stride, 0, block.stride * sizeof *volts);
    }
}

void mlp_read_currents(const mv_dense_network *source, mlp_block block, const float *outputs,
                       double *currents) {
    const size_t readouts = source->layers[source->depth - 1].outputs;
    for (size_t row = 0; row < block.rows; row++) {
        for (size_t i = 0; i < readouts; i++) {
            /* Adding zero gives every zero the same sign. */
            *currents++ = outputs[row * block.stride + i] * source->amplification[i] + 0.0;
        }
    }
}

size_t mlp_forward_workspace_size(const mlp_network *network) {
    return 2 * mlp_block_floats(network) * sizeof(float);
}

void mlp_forward(const mlp_network *network, const mv_batch *batch, size_t first, size_t count,
                 float *workspace, double *currents) {
    const mv_dense_network *source = network->source;
    const size_t readouts = source->layers[source->depth - 1].outputs;
    float *const values[2] = {workspace, workspace + mlp_block_floats(network)};
    for (size_t done = 0; done < count; done += MLP_BLOCK_ROWS) {
        const mlp_block block = {MIN(count - done, MLP_BLOCK_ROWS), network->stride};
        mlp_load_block(batch, first + done, block, values[0]);
        for (size_t i = 0; i < source->depth; i++) {
            network->kernel->apply(&network->layers[i], block, values[i % 2], values[(i + 1) % 2]);
        }
        mlp_read_currents(source, block, values[source->depth % 2], currents + done * readouts);
    }
}

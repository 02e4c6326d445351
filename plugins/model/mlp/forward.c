#include "plugins/model/mlp/forward.h"

#include "common/plugin_support/volts.h"

void mlp_forward_block(const mlp_network *network, const mv_batch *batch, size_t first, size_t rows,
                       float *values, size_t blocks, double *currents) {
    const mv_dense_network *source = network->source;
    const size_t readouts = source->layers[source->depth - 1].outputs;
    float *in = values;
    mv_batch_floats(batch, first, rows, mlp_padded(source->layers[0].inputs), in);
    for (size_t i = 0; i < source->depth; i++) {
        float *out = values + (i + 1) % blocks * mlp_block_floats(network);
        mlp_apply(network, i, rows, in, NULL, out);
        in = out;
    }
    for (size_t row = 0; currents && row < rows; row++, in += mlp_padded(readouts)) {
        for (size_t i = 0; i < readouts; i++) {
            /* Adding zero gives every zero the same sign. */
            *currents++ = in[i] * source->amplification[i] + 0.0;
        }
    }
}

size_t mlp_forward_workspace_size(const mlp_network *network) {
    return 2 * mlp_block_floats(network) * sizeof(float);
}

void mlp_forward(const mlp_network *network, const mv_batch *batch, size_t first, size_t count,
                 float *workspace, double *currents) {
    const size_t readouts = network->source->layers[network->source->depth - 1].outputs;
    for (size_t done = 0; done < count; done += MLP_BLOCK_ROWS) {
        mlp_forward_block(network, batch, first + done, MIN(count - done, MLP_BLOCK_ROWS),
                          workspace, 2, currents + done * readouts);
    }
}

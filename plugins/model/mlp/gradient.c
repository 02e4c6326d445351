/* The workspace holds two blocks of derivatives, used in turn, and then each layer's inputs. */
#include "plugins/model/mlp/gradient.h"

#include "plugins/model/mlp/forward.h"

size_t mlp_gradient_workspace_size(const mlp_network *forward) {
    return (2 + forward->source->depth + 1) * mlp_block_floats(forward) * sizeof(float);
}

static void go_forward(const mlp_network *forward, const mv_batch *batch, size_t first, size_t rows,
                       float *workspace, double *currents) {
    mlp_forward_block(forward, batch, first, rows, workspace + 2 * mlp_block_floats(forward),
                      forward->source->depth + 1, currents);
}

/* Takes the derivatives by the network's outputs, in the workspace's first block, to those by the
 * voltages. Both are in padded rows. */
static const float *go_back(const mlp_network *backward, size_t rows, float *workspace) {
    const size_t block = mlp_block_floats(backward);
    float *above = workspace, *below = workspace + block;
    for (size_t i = backward->source->depth; i-- > 0;) {
        mlp_apply(backward, i, rows, above, i > 0 ? workspace + (2 + i) * block : NULL, below);
        float *const done = above;
        above = below;
        below = done;
    }
    return above;
}

void mlp_differentiate(mlp_gradient networks, const mv_batch *batch, size_t first, size_t count,
                       float *workspace, double *currents, float *slopes) {
    const mv_dense_network *source = networks.forward->source;
    const size_t electrodes = source->layers[0].inputs;
    const size_t readouts = source->layers[source->depth - 1].outputs, seeds = mlp_padded(readouts);
    for (size_t done = 0; done < count; done += MLP_BLOCK_ROWS) {
        const size_t rows = MIN(count - done, MLP_BLOCK_ROWS);
        go_forward(networks.forward, batch, first + done, rows, workspace,
                   currents + done * readouts);
        for (size_t readout = 0; readout < readouts; readout++) {
            memset(workspace, 0, rows * seeds * sizeof *workspace);
            for (size_t row = 0; row < rows; row++) {
                workspace[row * seeds + readout] = (float)source->amplification[readout];
            }
            const float *by_volts = go_back(networks.backward, rows, workspace);
            for (size_t row = 0; row < rows; row++, by_volts += mlp_padded(electrodes)) {
                float *out = slopes + ((done + row) * readouts + readout) * electrodes;
                for (size_t i = 0; i < electrodes; i++) {
                    out[i] = by_volts[i] + 0.0F; /* one sign for every zero */
                }
            }
        }
    }
}

void mlp_pull_back(mlp_gradient networks, const mv_batch *batch, const double *weights,
                   float *workspace, double *gradients) {
    const mv_dense_network *source = networks.forward->source;
    const size_t readouts = source->layers[source->depth - 1].outputs;
    const size_t count = mv_batch_rows(batch), controls = batch->layout.control_count;
    for (size_t i = 0; i < batch->genomes * controls; i++) {
        gradients[i] = 0.0;
    }
    for (size_t first = 0; first < count; first += MLP_BLOCK_ROWS) {
        const size_t rows = MIN(count - first, MLP_BLOCK_ROWS);
        go_forward(networks.forward, batch, first, rows, workspace, NULL);
        for (size_t row = 0; row < rows; row++) {
            for (size_t i = 0; i < readouts; i++) {
                workspace[row * mlp_padded(readouts) + i] =
                    (float)(*weights++ * source->amplification[i]);
            }
        }
        const float *by_volts = go_back(networks.backward, rows, workspace);
        for (size_t row = 0; row < rows; row++, by_volts += mlp_padded(source->layers[0].inputs)) {
            const size_t genome = (first + row) / batch->points;
            for (size_t i = 0; i < controls; i++) {
                gradients[genome * controls + i] += by_volts[batch->layout.controls[i]];
            }
        }
    }
}

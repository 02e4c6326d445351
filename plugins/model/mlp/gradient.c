#include "plugins/model/mlp/gradient.h"

#include "plugins/model/mlp/forward.h"
#include <glib.h>

/* The workspace holds two blocks of derivatives, used in turn, and then each layer's inputs. */
typedef struct pass {
    const mlp_network *forward, *backward;
    size_t depth, readouts;
    float *workspace;
    mlp_block block;
} pass;

size_t mlp_gradient_workspace_size(const mlp_network *forward) {
    return (2 + forward->source->depth + 1) * mlp_block_floats(forward) * sizeof(float);
}

/* At the network's depth, its outputs. */
static float *inputs_of(const pass *self, size_t layer) {
    return self->workspace + (2 + layer) * mlp_block_floats(self->forward);
}

/* The derivatives by the inputs of `layer`. */
static float *deltas_of(const pass *self, size_t layer) {
    return self->workspace + layer % 2 * mlp_block_floats(self->forward);
}

static pass go_forward(mlp_gradient networks, const mv_batch *batch, size_t first, size_t left,
                       float *workspace) {
    const mlp_network *forward = networks.forward;
    const size_t depth = forward->source->depth;
    const pass self = {.forward = forward,
                       .backward = networks.backward,
                       .depth = depth,
                       .readouts = forward->layers[depth - 1].outputs,
                       .workspace = workspace,
                       .block = {MIN(left, MLP_BLOCK_ROWS), forward->stride}};
    mlp_load_block(batch, first, self.block, inputs_of(&self, 0));
    for (size_t i = 0; i < depth; i++) {
        forward->kernel->apply(&forward->layers[i], self.block, inputs_of(&self, i),
                               inputs_of(&self, i + 1));
    }
    return self;
}

/* The derivatives by the network's outputs, all 0, to the end of the block's last tile. */
static float *clear_seeds(const pass *self) {
    float *seeds = deltas_of(self, self->depth);
    for (size_t row = 0; row < self->block.rows || row % MLP_ROW_MULTIPLE != 0; row++) {
        memset(seeds + row * self->block.stride, 0, mlp_padded(self->readouts) * sizeof *seeds);
    }
    return seeds;
}

/* Takes the seeds to the derivatives by the voltages. */
static const float *go_back(const pass *self) {
    const mlp_kernel *kernel = self->forward->kernel;
    for (size_t i = self->depth; i-- > 0;) {
        kernel->apply(&self->backward->layers[i], self->block, deltas_of(self, i + 1),
                      deltas_of(self, i));
        if (i > 0) {
            kernel->scale_by_slope(&self->forward->layers[i - 1], self->block, inputs_of(self, i),
                                   deltas_of(self, i));
        }
    }
    return deltas_of(self, 0);
}

void mlp_differentiate(mlp_gradient networks, const mv_batch *batch, size_t first, size_t count,
                       float *workspace, double *currents, float *slopes) {
    const mv_dense_network *source = networks.forward->source;
    const size_t electrodes = source->layers[0].inputs;
    for (size_t done = 0; done < count; done += MLP_BLOCK_ROWS) {
        const pass self = go_forward(networks, batch, first + done, count - done, workspace);
        const mlp_block block = self.block;
        mlp_read_currents(source, block, inputs_of(&self, self.depth),
                          currents + done * self.readouts);
        for (size_t readout = 0; readout < self.readouts; readout++) {
            float *seeds = clear_seeds(&self);
            for (size_t row = 0; row < block.rows; row++) {
                seeds[row * block.stride + readout] = (float)source->amplification[readout];
            }
            const float *by_volts = go_back(&self);
            for (size_t row = 0; row < block.rows; row++) {
                float *out = slopes + ((done + row) * self.readouts + readout) * electrodes;
                for (size_t i = 0; i < electrodes; i++) {
                    out[i] = by_volts[row * block.stride + i] + 0.0F; /* one sign for every zero */
                }
            }
        }
    }
}

void mlp_pull_back(mlp_gradient networks, const mv_batch *batch, const double *weights,
                   float *workspace, double *gradients) {
    const double *amplification = networks.forward->source->amplification;
    const size_t rows = mv_batch_rows(batch), controls = batch->layout.control_count;
    for (size_t i = 0; i < batch->genomes * controls; i++) {
        gradients[i] = 0.0;
    }
    for (size_t first = 0; first < rows; first += MLP_BLOCK_ROWS) {
        const pass self = go_forward(networks, batch, first, rows - first, workspace);
        const mlp_block block = self.block;
        float *seeds = clear_seeds(&self);
        for (size_t row = 0; row < block.rows; row++) {
            for (size_t i = 0; i < self.readouts; i++) {
                seeds[row * block.stride + i] = (float)(*weights++ * amplification[i]);
            }
        }
        const float *by_volts = go_back(&self);
        for (size_t row = 0; row < block.rows; row++, by_volts += block.stride) {
            const size_t genome = (first + row) / batch->points;
            for (size_t i = 0; i < controls; i++) {
                gradients[genome * controls + i] += by_volts[batch->layout.controls[i]];
            }
        }
    }
}

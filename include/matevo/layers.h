/* A backend on an accelerator can take a whole network of devices forwards and backwards, so that
 * the signals stay in its memory between layers. docs/networks.md defines each layer's arithmetic.
 */
#ifndef MATEVO_LAYERS_H
#define MATEVO_LAYERS_H

#include <matevo/backend.h>

MV_BEGIN_DECLS

#define MV_BACKEND_LAYERS_EXTENSION "backend-layers/1"

/* A row's signals, channel by channel. Only an image has a height and a width. */
typedef struct mv_row_shape {
    size_t channels, height, width;
} mv_row_shape;

static inline size_t mv_row_size(mv_row_shape shape) {
    return shape.channels * (shape.height ? shape.height * shape.width : 1);
}

#define MV_NO_SIGNAL UINT32_MAX /* padding, which is 0 */

typedef struct mv_layer_plan {
    const char *kind; /* as in a config; "nodes" for dnpu and conv */
    mv_row_shape in, out;
    size_t offset; /* of its tensors among the values, which are in the manual's order */
    size_t block;  /* pool: its `size` */
    /* The rest is for nodes. A *use* is one evaluation of a node for a row. Each node has as many,
     * and they lie together. */
    size_t nodes, use_count, input_count;
    const size_t *electrodes; /* the inputs, then the controls */
    /* For each use: its node, the output that its first read-out adds to, and a signal for each
     * input. The outputs are in equal parts, one for each read-out. */
    const uint32_t *uses;
} mv_layer_plan;

typedef struct mv_layers_pass {
    size_t size;
    uint64_t network; /* above 0; while it stays the same, so do the layers and `value_count` */
    size_t depth, value_count, rows;
    const mv_layer_plan *layers;
    float *values;
    const mv_range *ranges; /* of each electrode */
    /* Each current gets Gaussian noise, a function of `noise_key` and its place, and is clipped. */
    double noise_std;
    uint64_t noise_key;
    mv_range clipping;
    /* Above 0, batch_norm takes the batch's statistics, and moves those in `values` by this share
     * of the way to them. */
    double learning;
    bool backward_follows;
} mv_layers_pass;

typedef struct mv_backend_layers_extension {
    /* If not, as for a kind of layer that it does not know, the host does the arithmetic and asks
     * only for currents and slopes. */
    bool (*accepts)(void *self, const mv_layers_pass *pass);
    /* `inputs` and `outputs` have a row of signals for each of the pass's rows. */
    mv_status (*forward)(void *self, const mv_layers_pass *pass, const float *inputs,
                         float *outputs, mv_error *error);
    /* Follows `forward` with the same pass. Writes a derivative for each value; 0 for statistics.
     */
    mv_status (*backward)(void *self, const mv_layers_pass *pass, const float *by_outputs,
                          float *gradient, mv_error *error);
} mv_backend_layers_extension;

MV_END_DECLS

#endif

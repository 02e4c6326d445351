/* What the layers of devices share. A *use* is one evaluation of a node for a row: it takes some of
 * the layer's signals to the node's input electrodes, and adds the current to an output. */
#ifndef MV_NETWORK_NODES_H
#define MV_NETWORK_NODES_H

#include "core/network/layer.h"

typedef struct mv_nodes {
    size_t input_count, control_count;
    size_t electrodes[MV_MAX_ELECTRODES]; /* the inputs, then the controls */
    size_t count;
    uint32_t *uses; /* as in mv_layer_plan */
    mv_buffer volts, currents, slopes, order;
} mv_nodes;

/* Makes the layer's state, with the electrodes that its options name. */
mv_status mv_nodes_open(mv_layer *layer, const mv_value *options, const mv_config *config,
                        mv_error *error);

/* Makes room for the uses, which the caller fills in, and adds the controls of `shape` nodes. */
mv_status mv_nodes_plan(mv_layer *layer, double uses, const size_t shape[3], mv_error *error);

void mv_nodes_initialise(mv_layer *layer, const mv_layer_start *start);
double mv_nodes_confine(mv_layer *layer, double step);
void mv_nodes_describe(const mv_layer *layer, json_t *object);
void mv_nodes_close(void *state);
void mv_nodes_draw_up(const mv_layer *layer, mv_layer_plan *plan);

/* nodes_pass.c */
mv_status mv_nodes_forward(mv_layer *layer, const mv_pass *pass, const float *inputs,
                           float *outputs, mv_error *error);
mv_status mv_nodes_backward(mv_layer *layer, const mv_pass *pass, const float *inputs,
                            const float *by_outputs, float *by_inputs, mv_error *error);

#define MV_NODES_SLOTS                                                                             \
    mv_nodes_initialise, mv_nodes_forward, mv_nodes_backward, mv_nodes_confine, mv_nodes_describe, \
        mv_nodes_close, mv_nodes_draw_up

#endif

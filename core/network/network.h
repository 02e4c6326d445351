/* A network of devices: layers that take rows of features to outputs, and gradients back. */
#ifndef MV_NETWORK_NETWORK_H
#define MV_NETWORK_NETWORK_H

#include "common/system/buffer.h"
#include "core/device/device.h"

/* "12", or "4 x 13 x 13". */
char *mv_row_shape_text(mv_row_shape shape);

typedef enum mv_parameter_role { MV_ON_CHIP, MV_DIGITAL, MV_STATISTIC, MV_ROLES } mv_parameter_role;

/* A tensor of parameters.safetensors. */
typedef struct mv_parameter {
    char name[32];
    mv_parameter_role role;
    size_t dimensions, shape[4];
    size_t offset, count; /* among the network's values */
} mv_parameter;

typedef struct mv_layer {
    const struct mv_layer_kind *kind;
    struct mv_network *network;
    size_t index;
    mv_row_shape in, out;
    size_t offset;      /* of its first value */
    size_t evaluations; /* of the device, for each row */
    void *state;
    mv_buffer outputs; /* of the latest pass */
} mv_layer;

typedef struct mv_network {
    mv_device *device; /* may be replaced by one with the same electrodes, read-outs and ranges */
    mv_range *ranges;  /* that signals map onto and controls stay in: the device's at first */
    double resolution; /* the first device's; a pass rounds each control to it */
    size_t depth;
    mv_layer *layers;
    GArray *parameters; /* of mv_parameter */
    size_t count, counts[MV_ROLES];
    size_t evaluations;
    float *storage;
    /* These two lie in `storage` at first, and may be pointed elsewhere. */
    float *values;   /* all the parameters */
    float *units;    /* the natural size of a step of each; 0 for a statistic */
    float *gradient; /* from mv_network_backward */
    mv_buffer slopes[2];
    /* For a backend that takes whole passes: each layer's plan, and a number that no other has. */
    mv_layer_plan *plans;
    uint64_t serial;
} mv_network;

extern const mv_option mv_layer_options[];

/* From a config's `network`. Touches no instrument, and leaves the values zero. */
mv_status mv_network_new(const mv_config *config, mv_device *device, mv_row_shape input,
                         mv_network **network, mv_error *error);
void mv_network_free(mv_network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_network, mv_network_free)

static inline size_t mv_network_width(const mv_network *network) {
    return mv_row_size(network->layers[network->depth - 1].out);
}

typedef struct mv_pass {
    size_t rows;
    uint64_t noise; /* keys a simulation's */
    /* Above 0 it is a training step: statistics are the batch's own, and the kept ones move this
     * share of the way to them. */
    double learning;
    bool forward_only; /* no backward pass will follow a training step */
    bool short_ramps;  /* hardware takes each node's rows in the order that is quickest */
    uint32_t kind;     /* MV_REQUEST_ flags */
} mv_pass;

/* `inputs` is rows x the input's size, and must last until any backward pass. The outputs, rows x
 * width, last until the next pass. */
mv_status mv_network_forward(mv_network *network, const mv_pass *pass, const float *inputs,
                             const float **outputs, mv_error *error);

/* Follows a training step's forward pass. Sets `gradient` from the derivatives by the outputs. */
mv_status mv_network_backward(mv_network *network, const mv_pass *pass, const float *inputs,
                              const float *by_outputs, mv_error *error);

/* The mean and the deviation that an output should start with. */
typedef struct mv_spread {
    double mean, deviation;
} mv_spread;

/* Draws new values and their units, sized to what each layer gets from these rows. `wanted` is NULL
 * or one for each output. */
mv_status mv_network_initialise(mv_network *network, const mv_pass *pass, const float *inputs,
                                const mv_spread *wanted, mv_random *random, mv_error *error);

/* Puts every control back within its range, and on a multiple of `step` unless that is 0. Returns
 * the furthest that one had to move, in volts. */
double mv_network_confine(mv_network *network, double step);

/* The most rows that a pass should take at once, to keep its memory small. */
size_t mv_network_piece(const mv_network *network);

/* Voltages that the first layer of devices might apply, for a bench check; others for each `index`.
 */
void mv_network_probe(const mv_network *network, size_t index, double *volts);

/* describe.c. A result's `network`; and each layer's shape, as YAML comments. */
json_t *mv_network_describe(const mv_network *network);
void mv_network_explain(const mv_network *network, GString *notes);

/* file.c */
#define MV_PARAMETERS_FILE "parameters.safetensors"
mv_status mv_network_save(const mv_network *network, const char *path, mv_error *error);
mv_status mv_network_load(mv_network *network, const char *path, mv_error *error);

#endif

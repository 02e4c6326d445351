/* The kinds of layer. A new one is a file here, a line in MV_LAYERS and its keys in keys.c. */
#ifndef MV_NETWORK_LAYER_H
#define MV_NETWORK_LAYER_H

#include "core/network/network.h"

#define MV_LAYERS(LAYER)                                                                           \
    LAYER(dnpu) LAYER(conv) LAYER(batch_norm) LAYER(scale) LAYER(linear) LAYER(pool) LAYER(relu)

/* What a layer may size its first values by. */
typedef struct mv_layer_start {
    mv_random *random;
    size_t rows;
    const float *inputs;
    const mv_spread
        *wanted; /* NULL unless it is the last layer, and its outputs are values to fit */
} mv_layer_start;

typedef struct mv_layer_kind {
    const char *name;
    /* Sets `out` from `in`, and adds the layer's parameters. A message need not name the layer. */
    mv_status (*open)(mv_layer *layer, const mv_value *options, const mv_config *config,
                      mv_error *error);
    void (*initialise)(mv_layer *layer, const mv_layer_start *start); /* optional */
    mv_status (*forward)(mv_layer *layer, const mv_pass *pass, const float *inputs, float *outputs,
                         mv_error *error);
    /* Writes its own part of the gradient, and `by_inputs` unless that is NULL. */
    mv_status (*backward)(mv_layer *layer, const mv_pass *pass, const float *inputs,
                          const float *by_outputs, float *by_inputs, mv_error *error);
    double (*confine)(mv_layer *layer, double step);             /* optional */
    void (*describe)(const mv_layer *layer, json_t *object);     /* optional */
    void (*close)(void *state);                                  /* optional */
    void (*draw_up)(const mv_layer *layer, mv_layer_plan *plan); /* optional: what only it knows */
} mv_layer_kind;

#define MV_DECLARE_LAYER(name) extern const mv_layer_kind mv_##name##_layer;
MV_LAYERS(MV_DECLARE_LAYER)

/* `shape` ends at the first 0. The values follow those that the layer added before. */
void mv_layer_add_parameter(mv_layer *layer, const char *name, mv_parameter_role role,
                            const size_t shape[4]);

static inline float *mv_layer_values(const mv_layer *layer) {
    return layer->network->values + layer->offset;
}

static inline float *mv_layer_units(const mv_layer *layer) {
    return layer->network->units + layer->offset;
}

static inline float *mv_layer_gradient(const mv_layer *layer) {
    return layer->network->gradient + layer->offset;
}

/* Refuses signals that are no image, or one that a window of `size` does not fit in. */
mv_status mv_layer_expect_image(const mv_layer *layer, size_t size, size_t padding,
                                mv_error *error);

#endif

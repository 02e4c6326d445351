/* A kernel: the arithmetic of a dense layer, for one instruction set.
 *
 * Vectors run along a layer's outputs, never across rows, and every sum adds its terms in one fixed
 * order. A term is left out only if it is zero. So a row's result cannot depend on its neighbours,
 * but for the sign of a zero. */
#ifndef MV_MLP_KERNEL_H
#define MV_MLP_KERNEL_H

#include <matevo/dense.h>

enum {
    MLP_COLUMN_MULTIPLE = 16, /* rows of values and of weights are padded to whole cache lines */
    MLP_ROW_MULTIPLE = 2,     /* a kernel may work on rows up to the next multiple of this */
    MLP_BLOCK_ROWS = 64       /* the most rows in one call */
};

typedef enum mlp_method {
    MLP_TILES, /* a few rows share each load of weights, and skip inputs that are zero in all */
    MLP_DOTS   /* a dot product an output, where there are too few to fill a vector */
} mlp_method;

/* For MLP_DOTS the weights are outputs x padded inputs. Otherwise they are a series of panels, each
 * inputs x the kernel's panel_columns; the last is narrower if the padded outputs end sooner. */
typedef struct mlp_layer {
    size_t inputs, outputs;
    mlp_method method;
    const float *weights, *bias;
    bool activated;
    mv_activation activation;
} mlp_layer;

/* Up to MLP_BLOCK_ROWS rows, `stride` floats apart and aligned like the weights. */
typedef struct mlp_block {
    size_t rows, stride;
} mlp_block;

typedef struct mlp_kernel {
    const char *name;
    size_t panel_columns;
    bool (*is_supported)(void);
    void (*apply)(const mlp_layer *layer, mlp_block block, const float *in, float *out);
    /* The activation alone, in place. */
    void (*activate)(const mlp_layer *layer, mlp_block block, float *values);
    /* Multiplies `deltas` by the slope of the layer's activation where it gave `outputs`. */
    void (*scale_by_slope)(const mlp_layer *layer, mlp_block block, const float *outputs,
                           float *deltas);
} mlp_kernel;

extern const mlp_kernel mlp_avx512, mlp_avx2; /* on x86-64 only */
extern const mlp_kernel mlp_portable;

/* Among those that this processor can run. The first gives NULL if `name` is not one of them. */
const mlp_kernel *mlp_kernel_named(const char *name);
const mlp_kernel *mlp_fastest_kernel(void);

static inline size_t mlp_padded(size_t columns) {
    return (columns + MLP_COLUMN_MULTIPLE - 1) / MLP_COLUMN_MULTIPLE * MLP_COLUMN_MULTIPLE;
}

#endif

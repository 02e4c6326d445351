/* A kernel: the arithmetic of dense layers, for one instruction set.
 *
 * Vectors run along a product's outputs, never across rows, and every sum adds its terms in one
 * fixed order. A term is left out only if it is zero. So a row's result cannot depend on its
 * neighbours, but for the sign of a zero.
 *
 * The kernels and the passes need only the C library, so that a test can cross-compile them. */
#ifndef MV_MLP_KERNEL_H
#define MV_MLP_KERNEL_H

#include <matevo/dense.h>
#include <sys/param.h>

enum {
    MLP_COLUMN_MULTIPLE = 16, /* every row starts a cache line, and is padded to the end of one */
    MLP_BLOCK_ROWS = 128      /* as many as stay in cache from one layer to the next */
};

/* out = start + in x weights, where `in` is rows x inputs and `weights` is inputs x outputs. Each
 * stride is the floats from one row to the next. What `out` gets in its padding is unspecified. */
typedef struct mlp_product {
    size_t rows, inputs, outputs;
    const float *in, *weights;
    const float *start; /* NULL for zeros; it may be `out` */
    float *out;
    size_t in_stride, weight_stride, start_stride, out_stride;
    bool sparse; /* so many inputs are zero that it pays to look for them */
    /* Then `out` goes through the activation, or is multiplied by the activation's slope where it
     * gave `activated`, which is laid out as `out` is; or neither. */
    bool activate;
    const float *activated;
    mv_activation activation;
} mlp_product;

typedef struct mlp_kernel {
    const char *name;
    bool (*is_supported)(void);
    void (*multiply)(const mlp_product *product);
    /* For a few outputs, with `weights` transposed and padded with zeros. It reads the padding of
     * `in`, needs one row of `start`, and knows no activation. */
    void (*multiply_dots)(const mlp_product *product);
} mlp_kernel;

extern const mlp_kernel mlp_avx512, mlp_avx2; /* on x86-64 only */
extern const mlp_kernel mlp_neon;             /* on AArch64 only */
extern const mlp_kernel mlp_portable;

/* Among those that this processor can run. The first gives NULL if `name` is not one of them. */
const mlp_kernel *mlp_kernel_named(const char *name);
const mlp_kernel *mlp_fastest_kernel(void);

static inline size_t mlp_padded(size_t columns) {
    return (columns + MLP_COLUMN_MULTIPLE - 1) / MLP_COLUMN_MULTIPLE * MLP_COLUMN_MULTIPLE;
}

/* For weights: keeps the same columns of many rows from falling into a few of a cache's sets. */
static inline size_t mlp_stride(size_t columns) {
    const size_t padded = mlp_padded(columns);
    return padded / MLP_COLUMN_MULTIPLE % 4 == 0 ? padded + MLP_COLUMN_MULTIPLE : padded;
}

#endif

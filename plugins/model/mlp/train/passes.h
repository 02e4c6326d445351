/* The forward and backward passes over a chunk of rows, as matrix products.
 *
 * A layer's parameters are a matrix of outputs x (inputs + 1), the last column being the biases.
 * Values are units x MLP_CHUNK_ROWS, with one more unit that is always 1. */
#ifndef MV_MLP_TRAIN_PASSES_H
#define MV_MLP_TRAIN_PASSES_H

#include "common/formats/surrogate.h"
#include "plugins/model/mlp/kernel.h"
#include "plugins/model/mlp/train/openblas.h"
#include <matevo/training.h>

/* Small enough to stay in cache, and for OpenBLAS to multiply without first copying. */
enum { MLP_CHUNK_ROWS = 64 };

typedef struct mlp_shape {
    size_t depth;
    size_t widths[MV_SURROGATE_MAX_DEPTH + 1]; /* electrodes first, read-outs last */
    size_t starts[MV_SURROGATE_MAX_DEPTH + 1]; /* of each layer's parameters; last, their count */
    mv_activation activation;
} mlp_shape;

/* One thread's working memory. */
typedef struct mlp_passes mlp_passes;

/* NULL if memory is short. The arguments must outlive the result. */
mlp_passes *mlp_passes_new(const mlp_shape *shape, const mlp_openblas *blas);
void mlp_passes_free(mlp_passes *passes); /* accepts NULL */

/* Writes count x readouts outputs. */
void mlp_passes_predict(mlp_passes *passes, const float *parameters, mv_training_rows rows,
                        float *outputs);

/* Returns the sum of squared errors, and writes its gradient times `weight`. */
double mlp_passes_gradient(mlp_passes *passes, const float *parameters, mv_training_rows rows,
                           float weight, float *gradient);

#endif

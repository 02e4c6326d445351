/* The forward and backward passes over chunks of rows, as the kernel's products. */
#ifndef MV_MLP_TRAIN_PASSES_H
#define MV_MLP_TRAIN_PASSES_H

#include "plugins/model/mlp/kernel.h"
#include "plugins/model/mlp/train/shape.h"
#include <matevo/training.h>

/* A chunk's derivatives stand in for weights in the gradient's product, so they must stay in cache.
 */
enum { MLP_CHUNK_ROWS = 64 };

/* One thread's working memory. */
typedef struct mlp_passes mlp_passes;

/* NULL if memory is short. `shape` must outlive the result. */
mlp_passes *mlp_passes_new(const mlp_shape *shape, const mlp_kernel *kernel);
void mlp_passes_free(mlp_passes *passes); /* accepts NULL */

/* Writes count x readouts outputs. */
void mlp_passes_predict(mlp_passes *passes, const float *forward, mv_training_rows rows,
                        float *outputs);

/* Returns the sum of squared errors, and writes its gradient times `weight`. */
double mlp_passes_gradient(mlp_passes *passes, const float *forward, const float *backward,
                           mv_training_rows rows, float weight, float *gradient);

#endif

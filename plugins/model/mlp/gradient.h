/* Derivatives of the currents by the control voltages, by back-propagation. */
#ifndef MV_MLP_GRADIENT_H
#define MV_MLP_GRADIENT_H

#include "plugins/model/mlp/network.h"

typedef struct mlp_gradient mlp_gradient;

/* NULL if memory is short. `forward` must outlive the result. */
mlp_gradient *mlp_gradient_new(const mlp_network *forward);
void mlp_gradient_free(mlp_gradient *gradient); /* accepts NULL */

/* As mv_model_gradient_extension.pull_back. */
void mlp_pull_back(mlp_gradient *gradient, const mv_batch *batch, const double *weights,
                   double *gradients);

#endif

/* Derivatives of the currents by the voltages, by back-propagation. */
#ifndef MV_MLP_GRADIENT_H
#define MV_MLP_GRADIENT_H

#include "plugins/model/mlp/network.h"

/* One network, packed in both directions. */
typedef struct mlp_gradient {
    const mlp_network *forward, *backward;
} mlp_gradient;

size_t mlp_gradient_workspace_size(const mlp_network *forward);

/* As mv_model_jacobian_extension.differentiate. */
void mlp_differentiate(mlp_gradient networks, const mv_batch *batch, size_t first, size_t count,
                       float *workspace, double *currents, float *slopes);

/* As mv_model_gradient_extension.pull_back. */
void mlp_pull_back(mlp_gradient networks, const mv_batch *batch, const double *weights,
                   float *workspace, double *gradients);

#endif

/* Adam (Kingma and Ba, 2015), with the paper's constants. */
#ifndef MV_MLP_TRAIN_ADAM_H
#define MV_MLP_TRAIN_ADAM_H

#include <matevo/api.h>

/* The running means of the gradient and of its square, one each a parameter. */
typedef struct mlp_moments {
    float *mean, *square;
} mlp_moments;

void mlp_add(size_t count, const float *restrict terms, float *restrict sums);

/* `step` counts from 1. */
void mlp_adam(uint64_t step, double rate, size_t count, const float *gradient, mlp_moments moments,
              float *parameters);

#endif

/* A network's parameters at the two ends of a training: the first guess, and the file. */
#ifndef MV_MLP_TRAIN_PARAMETERS_H
#define MV_MLP_TRAIN_PARAMETERS_H

#include "plugins/model/mlp/train/passes.h"

/* The shape that `train.hidden` and `train.activation` ask for, unless it is too large. */
mv_status mlp_shape_choose(const mv_training *training, mlp_shape *shape, mv_error *error);

void mlp_parameters_draw(const mv_training *training, const mlp_shape *shape, float *parameters);

/* Writes a surrogate that takes volts and gives nA. */
mv_status mlp_parameters_save(const mv_training *training, const mlp_shape *shape,
                              const float *parameters, const char *path, mv_error *error);

#endif

/* A network's plain parameters at the two ends of a training: the first guess, and the file. */
#ifndef MV_MLP_TRAIN_PARAMETERS_H
#define MV_MLP_TRAIN_PARAMETERS_H

#include "plugins/model/mlp/train/shape.h"
#include <matevo/training.h>

/* Those of the surrogate `start`; without one, random ones in the shape that `train.hidden` and
 * `train.activation` ask for. Release `*plain` with g_free, even after a failure. */
mv_status mlp_parameters_begin(const mv_training *training, mlp_shape *shape, float **plain,
                               mv_error *error);

/* Writes a surrogate that takes volts and gives nA. */
mv_status mlp_parameters_save(const mv_training *training, const mlp_shape *shape,
                              const float *plain, const char *path, mv_error *error);

#endif

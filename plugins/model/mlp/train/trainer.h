/* Fits a dense network with Adam. */
#ifndef MV_MLP_TRAIN_TRAINER_H
#define MV_MLP_TRAIN_TRAINER_H

#include <matevo/training.h>

extern const mv_training_extension mlp_training;

#endif

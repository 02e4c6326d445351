/* Refitting an existing surrogate. */
#ifndef MV_TRAIN_START_H
#define MV_TRAIN_START_H

#include "common/formats/surrogate.h"
#include "core/jobs/train/fit.h"

/* Reads the surrogate that a key names, and refuses one of another device. `activation` is NULL, or
 * the key that may name what the file does not. */
mv_status mv_start_load(const mv_value *file, const mv_value *activation, size_t electrodes,
                        size_t readouts, mv_surrogate **surrogate, mv_error *error);

/* Adds to the training rows what the trainer predicts now, at points far from every reading, so
 * that it does not forget them. */
mv_status mv_start_rehearse(mv_fit *fit, mv_error *error);

#endif

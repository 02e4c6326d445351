/* A batch's rows in single precision, as dense networks take them. */
#ifndef MV_PLUGIN_SUPPORT_VOLTS_H
#define MV_PLUGIN_SUPPORT_VOLTS_H

#include <matevo/batch.h>

/* Writes every electrode's voltage for `count` rows from `first`, `stride` floats apart. */
void mv_batch_floats(const mv_batch *batch, size_t first, size_t count, size_t stride,
                     float *volts);

#endif

/* What the readers of the surrogate formats share. Their messages do not name the file. */
#ifndef MV_COMMON_FORMATS_SURROGATE_READER_H
#define MV_COMMON_FORMATS_SURROGATE_READER_H

#include "common/formats/surrogate.h"

#define MV_SURROGATE_FORMAT "1"

/* Appends a layer, if it fits the one before. The caller fills in its zeroed arrays. */
mv_status mv_surrogate_add_layer(mv_surrogate *surrogate, size_t inputs, size_t outputs,
                                 float **weight, float **bias, mv_error *error);

/* These take flat arrays of doubles, once all layers are there. NULL means "not given". */
mv_status mv_surrogate_set_ranges(mv_surrogate *surrogate, const GArray *limits, mv_error *error);
mv_status mv_surrogate_set_clipping(mv_surrogate *surrogate, const GArray *limits, mv_error *error);
mv_status mv_surrogate_set_amplification(mv_surrogate *surrogate, const GArray *factors,
                                         mv_error *error);

bool mv_is_safetensors(const uint8_t *data, size_t size);
mv_status mv_read_safetensors(const uint8_t *data, size_t size, mv_surrogate *surrogate,
                              mv_error *error);
mv_status mv_read_checkpoint(const uint8_t *data, size_t size, mv_surrogate *surrogate,
                             mv_error *error);

#endif

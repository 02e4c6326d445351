#ifndef MV_MLP_TRAIN_TRANSPOSE_H
#define MV_MLP_TRAIN_TRANSPOSE_H

#include <stddef.h>

/* `from` is rows x columns. Each stride is the floats from one row to the next. */
void mlp_transpose(size_t rows, size_t columns, const float *from, size_t from_stride, float *to,
                   size_t to_stride);

#endif

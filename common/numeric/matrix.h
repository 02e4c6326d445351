/* The arithmetic of a network's digital layers, in single precision and in a fixed order. All
 * matrices are in C order. */
#ifndef MV_COMMON_NUMERIC_MATRIX_H
#define MV_COMMON_NUMERIC_MATRIX_H

#include <matevo/api.h>

/* product (rows x columns) = left (rows x depth) times the transpose of right (columns x depth).
 * A row of the product does not depend on the others. */
void mv_multiply_by_transposed(size_t rows, size_t columns, size_t depth, const float *left,
                               const float *right, float *product);

/* product (rows x columns) = left times right (depth x columns), where left's element (row, k) is
 * at row * row_stride + k * depth_stride. */
void mv_multiply(size_t rows, size_t columns, size_t depth, const float *left, size_t row_stride,
                 size_t depth_stride, const float *right, float *product);

/* Maps 0 to 255 onto -1 to 1. */
void mv_scale_bytes(const uint8_t *bytes, size_t count, float *values);

/* Step number `step`, from 1, of Adam (Kingma and Ba, 2015). Each value moves by about `rate` times
 * its unit. `means` and `squares` are its moments, zero at first. */
void mv_adam_step(size_t count, uint64_t step, double rate, const float *units,
                  const float *gradient, float *means, float *squares, float *values);

#endif

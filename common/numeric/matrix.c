#include "common/numeric/matrix.h"

#include <math.h>
#include <string.h>

enum { LANES = 8, TILE_ROWS = 4, TILE_COLUMNS = 3 };

static const double MOMENTUM = 0.9, MEMORY = 0.99;

typedef float lanes
    __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

/* Each function is built twice, and the loader picks the one that the processor can run. Such
 * a function is static, or it would be exported whatever its visibility. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif
#define INLINE static inline __attribute__((always_inline))

INLINE size_t least(size_t first, size_t second) {
    return first < second ? first : second;
}

/* A tile at the edge repeats its last row or column. */
INLINE void dot_tile(size_t rows, size_t columns, size_t depth, const float *left,
                     const float *right, float *product, size_t stride) {
    const float *a[TILE_ROWS], *b[TILE_COLUMNS];
    for (size_t i = 0; i < TILE_ROWS; i++) {
        a[i] = left + least(i, rows - 1) * depth;
        b[i % TILE_COLUMNS] = right + least(i % TILE_COLUMNS, columns - 1) * depth;
    }
    lanes sums[TILE_ROWS][TILE_COLUMNS] = {0};
    size_t k = 0;
    for (; k + LANES <= depth; k += LANES) {
        for (size_t i = 0; i < TILE_ROWS; i++) {
            for (size_t j = 0; j < TILE_COLUMNS; j++) {
                sums[i][j] += *(const lanes *)(a[i] + k) * *(const lanes *)(b[j] + k);
            }
        }
    }
    float parts[TILE_ROWS][TILE_COLUMNS][LANES];
    memcpy(parts, sums, sizeof parts);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            const float *part = parts[i][j];
            float sum = ((part[0] + part[4]) + (part[1] + part[5])) +
                        ((part[2] + part[6]) + (part[3] + part[7]));
            for (size_t rest = k; rest < depth; rest++) {
                sum += a[i][rest] * b[j][rest];
            }
            product[i * stride + j] = sum;
        }
    }
}

FOR_EACH_PROCESSOR
static void multiply_by_transposed(size_t rows, size_t columns, size_t depth, const float *left,
                                   const float *right, float *product) {
    for (size_t column = 0; column < columns; column += TILE_COLUMNS) {
        for (size_t row = 0; row < rows; row += TILE_ROWS) {
            dot_tile(least(TILE_ROWS, rows - row), least(TILE_COLUMNS, columns - column), depth,
                     left + row * depth, right + column * depth, product + row * columns + column,
                     columns);
        }
    }
}

void mv_multiply_by_transposed(size_t rows, size_t columns, size_t depth, const float *left,
                               const float *right, float *product) {
    multiply_by_transposed(rows, columns, depth, left, right, product);
}

INLINE void sum_tile(size_t rows, size_t vectors, size_t depth, const float *left,
                     size_t row_stride, size_t depth_stride, const float *right, float *product,
                     size_t stride) {
    const float *a[TILE_ROWS];
    for (size_t i = 0; i < TILE_ROWS; i++) {
        a[i] = left + least(i, rows - 1) * row_stride;
    }
    lanes sums[TILE_ROWS][TILE_COLUMNS] = {0};
    for (size_t k = 0; k < depth; k++) {
        for (size_t i = 0; i < TILE_ROWS; i++) {
            for (size_t j = 0; j < vectors; j++) {
                sums[i][j] +=
                    a[i][k * depth_stride] * *(const lanes *)(right + k * stride + j * LANES);
            }
        }
    }
    for (size_t i = 0; i < TILE_ROWS; i++) {
        for (size_t j = 0; i < rows && j < vectors; j++) {
            *(lanes *)(product + i * stride + j * LANES) = sums[i][j];
        }
    }
}

FOR_EACH_PROCESSOR
static void multiply(size_t rows, size_t columns, size_t depth, const float *left,
                     size_t row_stride, size_t depth_stride, const float *right, float *product) {
    size_t column = 0;
    for (; column + TILE_COLUMNS * LANES <= columns; column += TILE_COLUMNS * LANES) {
        for (size_t row = 0; row < rows; row += TILE_ROWS) {
            sum_tile(least(TILE_ROWS, rows - row), TILE_COLUMNS, depth, left + row * row_stride,
                     row_stride, depth_stride, right + column, product + row * columns + column,
                     columns);
        }
    }
    for (; column + LANES <= columns; column += LANES) {
        for (size_t row = 0; row < rows; row += TILE_ROWS) {
            sum_tile(least(TILE_ROWS, rows - row), 1, depth, left + row * row_stride, row_stride,
                     depth_stride, right + column, product + row * columns + column, columns);
        }
    }
    for (; column < columns; column++) {
        for (size_t row = 0; row < rows; row++) {
            float sum = 0;
            for (size_t k = 0; k < depth; k++) {
                sum += left[row * row_stride + k * depth_stride] * right[k * columns + column];
            }
            product[row * columns + column] = sum;
        }
    }
}

void mv_multiply(size_t rows, size_t columns, size_t depth, const float *left, size_t row_stride,
                 size_t depth_stride, const float *right, float *product) {
    multiply(rows, columns, depth, left, row_stride, depth_stride, right, product);
}

FOR_EACH_PROCESSOR
static void scale_bytes(const uint8_t *restrict bytes, size_t count, float *restrict values) {
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(2 * bytes[i] - UINT8_MAX) * (1.0F / UINT8_MAX);
    }
}

void mv_scale_bytes(const uint8_t *restrict bytes, size_t count, float *restrict values) {
    scale_bytes(bytes, count, values);
}

/* The floors keep a dead parameter's moments from decaying into slow subnormal numbers. */
FOR_EACH_PROCESSOR
static void adam_step(size_t count, uint64_t step, double rate, const float *restrict units,
                      const float *restrict gradient, float *restrict means,
                      float *restrict squares, float *restrict values) {
    const float size =
        (float)(rate * sqrt(1 - pow(MEMORY, (double)step)) / (1 - pow(MOMENTUM, (double)step)));
    for (size_t i = 0; i < count; i++) {
        const float slope = gradient[i] * units[i] + 1e-18F;
        means[i] += (float)(1 - MOMENTUM) * (slope - means[i]);
        squares[i] += (float)(1 - MEMORY) * (slope * slope + 1e-30F - squares[i]);
        values[i] -= size * units[i] * means[i] / (sqrtf(squares[i]) + 1e-10F);
    }
}

void mv_adam_step(size_t count, uint64_t step, double rate, const float *restrict units,
                  const float *restrict gradient, float *restrict means, float *restrict squares,
                  float *restrict values) {
    adam_step(count, step, rate, units, gradient, means, squares, values);
}

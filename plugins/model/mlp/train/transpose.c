#include "plugins/model/mlp/train/transpose.h"

enum { SIDE = 4 };
typedef float quad
    __attribute__((vector_size(SIDE * sizeof(float)), aligned(sizeof(float)), may_alias));

/* Each quad that it builds is one instruction. */
static inline void transpose_square(const float *from, size_t from_stride, float *to,
                                    size_t to_stride) {
    const quad a = *(const quad *)from, b = *(const quad *)(from + from_stride);
    const quad c = *(const quad *)(from + 2 * from_stride),
               d = *(const quad *)(from + 3 * from_stride);
    const quad ac_low = {a[0], c[0], a[1], c[1]}, ac_high = {a[2], c[2], a[3], c[3]};
    const quad bd_low = {b[0], d[0], b[1], d[1]}, bd_high = {b[2], d[2], b[3], d[3]};
    *(quad *)to = (quad){ac_low[0], bd_low[0], ac_low[1], bd_low[1]};
    *(quad *)(to + to_stride) = (quad){ac_low[2], bd_low[2], ac_low[3], bd_low[3]};
    *(quad *)(to + 2 * to_stride) = (quad){ac_high[0], bd_high[0], ac_high[1], bd_high[1]};
    *(quad *)(to + 3 * to_stride) = (quad){ac_high[2], bd_high[2], ac_high[3], bd_high[3]};
}

void mlp_transpose(size_t rows, size_t columns, const float *from, size_t from_stride, float *to,
                   size_t to_stride) {
    const size_t whole_rows = rows - rows % SIDE, whole_columns = columns - columns % SIDE;
    for (size_t column = 0; column < whole_columns; column += SIDE) {
        for (size_t row = 0; row < whole_rows; row += SIDE) {
            transpose_square(from + row * from_stride + column, from_stride,
                             to + column * to_stride + row, to_stride);
        }
    }
    for (size_t column = 0; column < columns; column++) {
        for (size_t row = column < whole_columns ? whole_rows : 0; row < rows; row++) {
            to[column * to_stride + row] = from[row * from_stride + column];
        }
    }
}

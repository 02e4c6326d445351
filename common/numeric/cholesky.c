#include "common/numeric/cholesky.h"
#include <math.h>

/* Column by column, because the rows of one column do not wait for each other. */
bool mv_cholesky_factor(double *matrix, size_t size) {
    for (size_t column = 0; column < size; column++) {
        double *pivot_row = matrix + column * size;
        const double square = pivot_row[column] - mv_dot(pivot_row, pivot_row, column);
        if (!isfinite(square) || square <= 0.0) {
            return false;
        }
        pivot_row[column] = sqrt(square);
        const double inverse = 1.0 / pivot_row[column];
        for (double *row = pivot_row + size; row < matrix + size * size; row += size) {
            row[column] = (row[column] - mv_dot(row, pivot_row, column)) * inverse;
        }
    }
    return true;
}

void mv_cholesky_forward(const double *factor, size_t size, double *vector) {
    for (size_t i = 0; i < size; i++) {
        const double *row = factor + i * size;
        vector[i] = (vector[i] - mv_dot(row, vector, i)) * (1.0 / row[i]);
    }
}

void mv_cholesky_backward(const double *factor, size_t size, double *vector) {
    for (size_t i = size; i-- > 0;) {
        const double *row = factor + i * size;
        const double solved = vector[i] *= 1.0 / row[i];
        for (size_t j = 0; j < i; j++) {
            vector[j] -= row[j] * solved;
        }
    }
}

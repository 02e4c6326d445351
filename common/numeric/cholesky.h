/* Symmetric positive definite systems of a few dozen unknowns, solved thousands of times a second.
 * At that size a LAPACK call gains nothing, and its results could vary with its threads. */
#ifndef MV_COMMON_NUMERIC_CHOLESKY_H
#define MV_COMMON_NUMERIC_CHOLESKY_H

#include <matevo/api.h>

static inline double mv_dot(const double *first, const double *second, size_t count) {
    double even = 0.0, odd = 0.0; /* two sums, so that additions overlap */
    size_t i = 0;
    for (; i + 1 < count; i += 2) {
        even += first[i] * second[i];
        odd += first[i + 1] * second[i + 1];
    }
    return even + odd + (i < count ? first[i] * second[i] : 0.0);
}

/* Replaces the lower triangle of a size x size matrix by L, where the matrix is L L'. Never reads
 * the upper triangle. False if the matrix is not positive definite. */
bool mv_cholesky_factor(double *matrix, size_t size);

/* Replace `vector` by x, where L x = vector and where L' x = vector. */
void mv_cholesky_forward(const double *factor, size_t size, double *vector);
void mv_cholesky_backward(const double *factor, size_t size, double *vector);

#endif

/* 16 registers of 8 floats. Its results equal the AVX-512 kernel's, bit for bit. */
#include "plugins/model/mlp/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define INLINE TARGET __attribute__((always_inline)) static inline

typedef __m256 vector;
enum { TILE_ROWS = 2, TILE_VECTORS = 6, ALONE_VECTORS = 12, ALONE_PERCENT = 120 };

static bool is_supported(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

INLINE vector splat(float x) {
    return _mm256_set1_ps(x);
}

INLINE vector fused(vector a, vector b, vector c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE vector at_least(vector low, vector x) {
    return _mm256_max_ps(low, x);
}

INLINE vector at_most(vector high, vector x) {
    return _mm256_min_ps(high, x);
}

INLINE unsigned nonzero_bits(vector x) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(x, _mm256_setzero_ps(), _CMP_NEQ_UQ));
}

#include "plugins/model/mlp/kernel_body.h"

const mlp_kernel mlp_avx2 = KERNEL("avx2");
#endif

/* 32 registers of 16 floats. */
#include "plugins/model/mlp/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,fma,bmi,bmi2,popcnt")))
#define INLINE TARGET __attribute__((always_inline)) static inline

typedef __m512 vector;
enum { TILE_ROWS = 2, TILE_VECTORS = 6, ALONE_VECTORS = 6, ALONE_PERCENT = 150 };

static bool is_supported(void) {
    return __builtin_cpu_supports("avx512f") && mlp_avx2.is_supported();
}

INLINE vector splat(float x) {
    return _mm512_set1_ps(x);
}

INLINE vector fused(vector a, vector b, vector c) {
    return _mm512_fmadd_ps(a, b, c);
}

INLINE vector at_least(vector low, vector x) {
    return _mm512_max_ps(low, x);
}

INLINE vector at_most(vector high, vector x) {
    return _mm512_min_ps(high, x);
}

INLINE unsigned nonzero_bits(vector x) {
    return _mm512_cmp_ps_mask(x, _mm512_setzero_ps(), _CMP_NEQ_UQ);
}

#include "plugins/model/mlp/kernel_body.h"

const mlp_kernel mlp_avx512 = KERNEL("avx512");
#endif

/* 32 registers of 4 floats. Its results equal the AVX2 kernel's, bit for bit. */
#include "plugins/model/mlp/kernel.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define TARGET
#define INLINE __attribute__((always_inline)) static inline

typedef float vector __attribute__((vector_size(16), may_alias));
enum { TILE_ROWS = 2, TILE_VECTORS = 12, ALONE_VECTORS = 24, ALONE_PERCENT = 150 };

static bool is_supported(void) {
    return true; /* it is part of AArch64 */
}

INLINE vector splat(float x) {
    return vdupq_n_f32(x);
}

INLINE vector fused(vector a, vector b, vector c) {
    return vfmaq_f32(c, a, b);
}

INLINE vector at_least(vector low, vector x) {
    return vmaxq_f32(low, x);
}

INLINE vector at_most(vector high, vector x) {
    return vminq_f32(high, x);
}

INLINE unsigned nonzero_bits(vector x) {
    return vaddvq_u32(vbicq_u32((uint32x4_t){1, 2, 4, 8}, vceqzq_f32(x)));
}

#include "plugins/model/mlp/kernel_body.h"

const mlp_kernel mlp_neon = KERNEL("neon");
#endif

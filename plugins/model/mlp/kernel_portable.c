/* Four floats at a time, in whatever instructions the compiler has for every such processor. It
 * rounds products before adding them, so its last digits differ from the other kernels'. */
#include "plugins/model/mlp/kernel.h"

#define TARGET
#define INLINE __attribute__((always_inline)) static inline

typedef float vector __attribute__((vector_size(16), may_alias));
typedef int32_t lane_flags __attribute__((vector_size(sizeof(vector))));
enum { TILE_ROWS = 1, TILE_VECTORS = 12, ALONE_VECTORS = 12, ALONE_PERCENT = 100 };

static bool is_supported(void) {
    return true;
}

INLINE vector splat(float x) {
    return (vector){x, x, x, x};
}

INLINE vector fused(vector a, vector b, vector c) {
    return a * b + c;
}

INLINE vector at_least(vector low, vector x) {
    const lane_flags below = x < low;
    return (vector)((below & (lane_flags)low) | (~below & (lane_flags)x));
}

INLINE vector at_most(vector high, vector x) {
    return -at_least(-high, -x);
}

INLINE unsigned nonzero_bits(vector x) {
    const lane_flags bits = (x != 0.0F) & (lane_flags){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}

#include "plugins/model/mlp/kernel_body.h"

const mlp_kernel mlp_portable = KERNEL("portable");

/* The activations and their slopes, on vectors. Part of kernel_body.h. All let NaN through. */

INLINE vector choose(integers condition, vector yes, vector no) {
    return (vector)((condition & (integers)yes) | (~condition & (integers)no));
}

INLINE vector clamp(vector x, float limit) {
    return at_most(splat(limit), at_least(splat(-limit), x));
}

/* e^x - 1, from x = n ln 2 + r and the Taylor series in r. */
INLINE vector exp_minus_one(vector x) {
    enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };
    static const float series[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2, 1.0F};
    const float saturated = 40.0F;   /* no activation changes beyond this */
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
    const float ln2_high = 0x1.62e4p-1F, ln2_low = (float)(M_LN2 - 0x1.62e4p-1);

    x = clamp(x, saturated);
    const vector shifted = fused(x, splat((float)M_LOG2E), splat(rounder));
    const vector n = shifted - rounder;
    const vector r = fused(n, splat(-ln2_low), fused(n, splat(-ln2_high), x));
    vector sum = splat(1.0F / 5040);
    UNROLL for (size_t i = 0; i < sizeof series / sizeof *series; i++) {
        sum = fused(sum, r, splat(series[i]));
    }
    const integers exponent = ((integers)shifted + EXPONENT_BIAS) & UINT8_MAX;
    const vector power = (vector)(exponent << MANTISSA_BITS);
    return fused(power, sum * r, power - 1.0F);
}

INLINE vector activate(mv_activation activation, vector x) {
    switch (activation) {
    case MV_ELU:
        return choose(x > 0.0F, x, exp_minus_one(x));
    case MV_TANH: {
        const vector grown = exp_minus_one(x + x);
        return grown / (grown + 2.0F);
    }
    case MV_SIGMOID:
        return 1.0F / (exp_minus_one(-x) + 2.0F);
    case MV_HARD_TANH:
        return clamp(x, 1.0F);
    default:
        return at_least(splat(0.0F), x);
    }
}

/* In terms of the activation's output. At a kink it is the flat side's, as in PyTorch. */
INLINE vector slope(mv_activation activation, vector y) {
    const vector zero = splat(0.0F), one = splat(1.0F);
    switch (activation) {
    case MV_ELU:
        return choose(y > zero, one, y + one);
    case MV_TANH:
        return one - y * y;
    case MV_SIGMOID:
        return y * (one - y);
    case MV_HARD_TANH:
        return choose((y > -one) & (y < one), one, zero);
    default:
        return choose(y > zero, one, zero);
    }
}

/* The activation or its slope, for a product whose sums are complete. */
TARGET static void finish_rows(const mlp_product *product) {
    const mlp_product all = *product;
    const size_t vectors = (all.outputs + LANES - 1) / LANES;
    for (size_t row = 0; row < all.rows; row++) {
        vector *x = (vector *)(all.out + row * all.out_stride);
        for (size_t i = 0; all.activate && i < vectors; i++) {
            x[i] = activate(all.activation, x[i]);
        }
        for (size_t i = 0; all.activated && i < vectors; i++) {
            x[i] *=
                slope(all.activation, ((const vector *)(all.activated + row * all.out_stride))[i]);
        }
    }
}

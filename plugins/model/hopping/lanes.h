/* Arithmetic on LANES doubles at once, in the vector extension of GCC and Clang. */
#ifndef MV_HOPPING_LANES_H
#define MV_HOPPING_LANES_H

#include <matevo/api.h>

typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));
/* What a comparison gives: all bits set in the lanes where it holds. */
typedef int64_t lane_mask __attribute__((vector_size(sizeof(lanes))));
typedef uint64_t lane_bits __attribute__((vector_size(sizeof(lanes))));

static inline lanes lanes_of(double value) {
    return value - (lanes){0};
}

static inline lanes lanes_choose(lane_mask mask, lanes where_set, lanes elsewhere) {
    return (lanes)(((lane_mask)where_set & mask) | ((lane_mask)elsewhere & ~mask));
}

/* Passes on a NaN in `value`. */
static inline lanes lanes_at_least(lanes value, lanes floor) {
    return lanes_choose(value < floor, floor, value);
}

static inline lanes lanes_abs(lanes value) {
    return (lanes)((lane_mask)value & INT64_MAX);
}

static inline bool lanes_any(lane_mask mask) {
    int64_t any = 0;
    for (int lane = 0; lane < LANES; lane++) {
        any |= mask[lane];
    }
    return any != 0;
}

/* exp(-x) for x >= 0, to about one part in 10^15; 0 where that would be subnormal. */
static inline lanes lanes_decay(lanes x) {
    const double largest = 708, log2_e = 0x1.71547652b82fep0;
    /* ln 2 in two parts, the first so short that its product with an exponent is exact. */
    const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
    /* Adding this rounds to an integer, and leaves that integer in the lowest bits. */
    const double rounder = 0x1.8p52;
    const int fraction_bits = 52;

    const lanes rounded = rounder - x * log2_e, exponent = rounded - rounder;
    const lanes r = (-x - exponent * ln2_high) - exponent * ln2_low;
    /* The Taylor series to r^12, grouped (Estrin) so that few operations wait on each other. */
    const lanes r2 = r * r, r4 = r2 * r2;
    const lanes low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
    const lanes middle = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
    const lanes high = (1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800 + r * (1. / 39916800));
    const lanes series = low + r4 * (middle + r4 * (high + r4 * (1. / 479001600)));
    const lanes result = (lanes)((lane_bits)series + ((lane_bits)rounded << fraction_bits));
    return lanes_choose(x < largest, result, lanes_of(0));
}

#endif

#include "common/numeric/element.h"

enum {
    SIGN = 0x8000,
    BFLOAT16_NAN = 0x7fc0,
    FLOAT16_NAN = 0x7e00,
    FLOAT16_INFINITY = 0x7c00,
    FLOAT16_FRACTION_BITS = 10,
    FLOAT16_MIN_EXPONENT = -14,
    FLOAT16_MAX_EXPONENT = 15
};

uint16_t mv_bfloat16_from(float value) {
    if (isnan(value)) {
        return BFLOAT16_NAN;
    }
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint32_t odd = (bits >> 16) & 1;
    return (uint16_t)((bits + UINT16_MAX / 2 + odd) >> 16);
}

float mv_bfloat16_value(uint16_t bits) {
    const uint32_t wide = (uint32_t)bits << 16;
    float value;
    memcpy(&value, &wide, sizeof value);
    return value;
}

uint16_t mv_float16_from(float value) {
    if (isnan(value)) {
        return FLOAT16_NAN;
    }
    const int sign = signbit(value) ? SIGN : 0;
    const int exponent = ilogbf(fmaxf(fabsf(value), ldexpf(1, FLOAT16_MIN_EXPONENT)));
    if (exponent > FLOAT16_MAX_EXPONENT) {
        return (uint16_t)(sign | FLOAT16_INFINITY);
    }
    /* The significand's leading bit, and any carry from rounding, add to the exponent field. */
    const int significand = (int)rintf(ldexpf(fabsf(value), FLOAT16_FRACTION_BITS - exponent));
    const int field = (exponent - FLOAT16_MIN_EXPONENT) << FLOAT16_FRACTION_BITS;
    return (uint16_t)(sign | (field + significand));
}

float mv_float16_value(uint16_t bits) {
    const int magnitude = bits & ~SIGN;
    const float sign = bits & SIGN ? -1.0f : 1.0f;
    if (magnitude >= FLOAT16_INFINITY) {
        return magnitude == FLOAT16_INFINITY ? sign * INFINITY : NAN;
    }
    const int field = magnitude >> FLOAT16_FRACTION_BITS;
    const int doublings = field > 0 ? field - 1 : 0;
    const int significand = magnitude - (doublings << FLOAT16_FRACTION_BITS);
    return sign *
           ldexpf((float)significand, FLOAT16_MIN_EXPONENT + doublings - FLOAT16_FRACTION_BITS);
}

double mv_element_real(const mv_rows *rows, size_t index) {
    switch (rows->element) {
    case MV_FLOAT64:
        return ((const double *)rows->data)[index];
    case MV_FLOAT32:
        return ((const float *)rows->data)[index];
    case MV_FLOAT16:
        return mv_float16_value(((const uint16_t *)rows->data)[index]);
    case MV_BFLOAT16:
        return mv_bfloat16_value(((const uint16_t *)rows->data)[index]);
    case MV_INT64:
        return (double)((const int64_t *)rows->data)[index];
    case MV_INT32:
        return ((const int32_t *)rows->data)[index];
    case MV_UINT8:
        return ((const uint8_t *)rows->data)[index];
    }
    return NAN;
}

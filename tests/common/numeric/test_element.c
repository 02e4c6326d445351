/* The 16-bit floating-point types, over all their values. */
#include "common/numeric/element.h"
#include "tests/support/support.h"

enum { SIGN = 0x8000 };

static void check_rounding(uint16_t (*from)(float), float (*value)(uint16_t), uint16_t infinity) {
    for (uint16_t bits = 0; bits < infinity; bits++) {
        const uint16_t next = bits + 1;
        /* Past the largest value, the spacing goes on as before it. */
        const double spacing = next < infinity ? (double)value(next) - value(bits)
                                               : (double)value(bits) - value(bits - 1);
        const float middle = (float)(value(bits) + spacing / 2);
        assert_true(spacing > 0);
        assert_int_equal(from(value(bits)), bits);
        assert_int_equal(from(-value(bits)), bits | SIGN);
        assert_true(value(bits | SIGN) == -value(bits));
        assert_int_equal(from(nextafterf(middle, 0)), bits);
        assert_int_equal(from(middle), bits % 2 ? next : bits);
        assert_int_equal(from(nextafterf(middle, INFINITY)), next);
    }
    assert_int_equal(from(INFINITY), infinity);
    assert_true(value(infinity | SIGN) == -INFINITY);
    assert_true(isnan(value(infinity + 1)) && isnan(value(from(NAN))));
}

static void float16_rounds_to_nearest_even(void **state) {
    assert_true(mv_float16_value(0x3c00) == 1 && mv_float16_value(0x7bff) == 65504);
    assert_true(mv_float16_value(1) == 0x1p-24f);
    check_rounding(mv_float16_from, mv_float16_value, 0x7c00);
}

static void bfloat16_rounds_to_nearest_even(void **state) {
    assert_true(mv_bfloat16_value(0x3f80) == 1 && mv_bfloat16_value(0xc049) == -3.140625f);
    check_rounding(mv_bfloat16_from, mv_bfloat16_value, 0x7f80);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(float16_rounds_to_nearest_even),
                                       cmocka_unit_test(bfloat16_rounds_to_nearest_even)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

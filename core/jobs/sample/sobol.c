#include "core/jobs/sample/sobol.h"

/* From Joe and Kuo (2008), for the second dimension onward: a primitive polynomial's degree, its
 * inner coefficients as bits, and the first direction numbers. */
static const struct polynomial {
    uint8_t degree, coefficients, first[7];
} POLYNOMIALS[MV_SOBOL_DIMENSIONS - 1] = {
    {1, 0, {1}},
    {2, 1, {1, 3}},
    {3, 1, {1, 3, 1}},
    {3, 2, {1, 1, 1}},
    {4, 1, {1, 1, 3, 3}},
    {4, 4, {1, 3, 5, 13}},
    {5, 2, {1, 1, 5, 5, 17}},
    {5, 4, {1, 1, 5, 5, 5}},
    {5, 7, {1, 1, 7, 11, 19}},
    {5, 11, {1, 1, 5, 1, 1}},
    {5, 13, {1, 1, 1, 3, 11}},
    {5, 14, {1, 3, 5, 5, 31}},
    {6, 1, {1, 3, 3, 9, 7, 49}},
    {6, 13, {1, 1, 1, 15, 21, 21}},
    {6, 16, {1, 3, 1, 13, 27, 49}},
    {6, 19, {1, 1, 1, 15, 7, 5}},
    {6, 22, {1, 3, 1, 15, 13, 25}},
    {6, 25, {1, 1, 5, 5, 19, 61}},
    {7, 1, {1, 3, 7, 11, 23, 15, 103}},
    {7, 4, {1, 3, 7, 13, 13, 15, 69}},
    {7, 7, {1, 1, 3, 13, 7, 35, 63}},
    {7, 8, {1, 3, 5, 9, 1, 25, 53}},
    {7, 14, {1, 3, 1, 13, 9, 35, 107}},
    {7, 19, {1, 3, 1, 5, 27, 61, 31}},
    {7, 21, {1, 1, 5, 11, 19, 41, 61}},
    {7, 28, {1, 3, 5, 3, 3, 13, 69}},
    {7, 31, {1, 1, 7, 13, 1, 19, 1}},
    {7, 32, {1, 3, 7, 5, 13, 19, 59}},
    {7, 37, {1, 1, 3, 9, 25, 29, 41}},
    {7, 41, {1, 3, 5, 13, 23, 1, 55}},
    {7, 42, {1, 3, 7, 3, 13, 59, 17}},
};

mv_sobol_axis mv_sobol_axis_of(size_t dimension) {
    mv_sobol_axis axis = {{0}};
    uint32_t *directions = axis.directions;
    const struct polynomial *polynomial = dimension > 0 ? &POLYNOMIALS[dimension - 1] : NULL;
    for (size_t bit = 0; bit < MV_SOBOL_BITS; bit++) {
        if (!polynomial || bit < polynomial->degree) {
            const uint32_t number = polynomial ? polynomial->first[bit] : 1;
            directions[bit] = number << (MV_SOBOL_BITS - 1 - bit);
            continue;
        }
        const size_t degree = polynomial->degree;
        directions[bit] = directions[bit - degree] ^ (directions[bit - degree] >> degree);
        for (size_t back = 1; back < degree; back++) {
            if ((polynomial->coefficients >> (degree - 1 - back)) & 1) {
                directions[bit] ^= directions[bit - back];
            }
        }
    }
    return axis;
}

uint32_t mv_sobol_coordinate(const mv_sobol_axis *axis, uint32_t index) {
    uint32_t coordinate = 0;
    for (uint32_t gray = index ^ (index >> 1); gray; gray &= gray - 1) {
        coordinate ^= axis->directions[__builtin_ctz(gray)];
    }
    return coordinate;
}

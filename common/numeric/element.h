/* Reading the element types of mv_rows, and rounding to the 16-bit ones. */
#ifndef MV_COMMON_NUMERIC_ELEMENT_H
#define MV_COMMON_NUMERIC_ELEMENT_H

#include <matevo/hasher.h>

/* Element `index` of all the rows, counted in C order. */
double mv_element_real(const mv_rows *rows, size_t index);

/* Both round to the nearest, ties to even, and overflow to infinity. */
uint16_t mv_bfloat16_from(float value);
uint16_t mv_float16_from(float value);

float mv_bfloat16_value(uint16_t bits);
float mv_float16_value(uint16_t bits);

#endif

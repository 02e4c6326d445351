/* Sorting for code that runs every iteration, where qsort would allocate. */
#ifndef MV_COMMON_NUMERIC_SORT_H
#define MV_COMMON_NUMERIC_SORT_H

#include <matevo/api.h>

typedef struct mv_keyed {
    double key; /* never NaN */
    size_t index;
} mv_keyed;

/* Lowest key first; of equal keys, lowest index first. */
void mv_sort_keyed(mv_keyed *items, size_t count);

/* Fills `items` with `values` and their positions, sorted. */
void mv_sort_values(const double *values, size_t count, mv_keyed *items);

/* Orders points of a plane, whose coordinates lie `stride` apart, along a short path: strips of x,
 * taken up and down y in turn. */
void mv_order_as_snake(const double *x, const double *y, size_t stride, size_t count,
                       mv_keyed *order);

#endif

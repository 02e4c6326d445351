#include "common/numeric/sort.h"

#include <math.h>
static bool comes_before(mv_keyed first, mv_keyed second) {
    return first.key < second.key || (first.key == second.key && first.index < second.index);
}

static void insertion_sort(mv_keyed *items, size_t count, size_t stride) {
    for (size_t i = stride; i < count; i++) {
        const mv_keyed item = items[i];
        size_t place = i;
        for (; place >= stride && comes_before(item, items[place - stride]); place -= stride) {
            items[place] = items[place - stride];
        }
        items[place] = item;
    }
}

/* Shell sort, with strides that shrink by about 2.2 (Gonnet and Baeza-Yates). */
void mv_sort_keyed(mv_keyed *items, size_t count) {
    for (size_t stride = count / 4; stride > 2; stride = (5 * stride - 1) / 11) {
        insertion_sort(items, count, stride);
    }
    insertion_sort(items, count, 1);
}

void mv_sort_values(const double *values, size_t count, mv_keyed *items) {
    for (size_t i = 0; i < count; i++) {
        items[i] = (mv_keyed){values[i], i};
    }
    mv_sort_keyed(items, count);
}

void mv_order_as_snake(const double *x, const double *y, size_t stride, size_t count,
                       mv_keyed *order) {
    for (size_t i = 0; i < count; i++) {
        order[i] = (mv_keyed){x[i * stride], i};
    }
    mv_sort_keyed(order, count);
    const size_t length = (size_t)ceil(sqrt(2 * (double)count));
    for (size_t first = 0; first < count; first += length) {
        const size_t end = first + length < count ? first + length : count;
        for (size_t i = first; i < end; i++) {
            order[i].key = (first / length % 2 ? -1 : 1) * y[order[i].index * stride];
        }
        mv_sort_keyed(order + first, end - first);
    }
}

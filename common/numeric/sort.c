#include "common/numeric/sort.h"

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

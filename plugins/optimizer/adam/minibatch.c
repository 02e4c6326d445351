#include "minibatch.h"

#include "common/numeric/statistics.h"
#include <glib.h>

void minibatch_init(minibatch *batch, const mv_problem *problem, size_t size) {
    *batch = (minibatch){0};
    if (size == 0 || size >= problem->points) {
        return;
    }
    batch->size = size;
    batch->subset = g_new(size_t, size);
    batch->swaps = g_new(size_t, size);
    batch->members[0] = g_new(size_t, problem->points);
    batch->members[1] = g_new(size_t, problem->points);
    for (size_t point = 0; point < problem->points; point++) {
        const size_t side = problem->two_classes ? mv_class(problem->targets[point]) : 0;
        batch->members[side][batch->counts[side]++] = point;
    }
    if (problem->two_classes) {
        const double share = (double)batch->counts[1] / (double)problem->points;
        const size_t fair = (size_t)round(share * (double)size);
        batch->shares[1] = CLAMP(fair, 1, size - 1);
    }
    batch->shares[0] = size - batch->shares[1];
}

void minibatch_clear(minibatch *batch) {
    g_free(batch->subset);
    g_free(batch->swaps);
    g_free(batch->members[0]);
    g_free(batch->members[1]);
}

static void swap(size_t *items, size_t first, size_t second) {
    const size_t kept = items[first];
    items[first] = items[second];
    items[second] = kept;
}

/* The start of a Fisher-Yates shuffle, which is then undone. */
void minibatch_draw(minibatch *batch, mv_random *random) {
    size_t *next = batch->subset;
    for (size_t side = 0; side < 2; side++) {
        size_t *members = batch->members[side];
        for (size_t i = 0; i < batch->shares[side]; i++) {
            batch->swaps[i] = i + mv_random_below(random, batch->counts[side] - i);
            swap(members, i, batch->swaps[i]);
            *next++ = members[i];
        }
        for (size_t i = batch->shares[side]; i-- > 0;) {
            swap(members, i, batch->swaps[i]);
        }
    }
}

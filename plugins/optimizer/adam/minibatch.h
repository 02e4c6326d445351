/* Subsets of the training points. Each class keeps its share, and at least one point. */
#ifndef MV_ADAM_MINIBATCH_H
#define MV_ADAM_MINIBATCH_H

#include <matevo/optimizer.h>

typedef struct minibatch {
    size_t size; /* 0 if every point is used */
    size_t *subset;
    size_t *members[2], counts[2], shares[2]; /* by class; one class, if the targets have none */
    size_t *swaps;
} minibatch;

/* `size` is at least 2, or 0 for all the points. */
void minibatch_init(minibatch *batch, const mv_problem *problem, size_t size);
void minibatch_clear(minibatch *batch);

/* Fills `subset` with different points. It depends on the stream alone, so there is no state. */
void minibatch_draw(minibatch *batch, mv_random *random);

#endif

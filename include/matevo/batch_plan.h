/* The batch plan: how threads, ranks and accelerators divide rows among themselves.
 *
 * Every device gets the same number of equal batches, in the rows' order, and padding fills the
 * end. Code that needs no equal sizes can ask for spans, which leave the padding out. */
#ifndef MATEVO_BATCH_PLAN_H
#define MATEVO_BATCH_PLAN_H

#include <matevo/status.h>
#include <string.h>

MV_BEGIN_DECLS

/* Rows are not spread over devices in batches smaller than this, unless the maximum is. */
#define MV_MIN_SHARED_BATCH 64

typedef struct mv_batch_plan {
    size_t rows, devices;
    size_t batch_size;
    size_t batches; /* for each device */
    size_t padding; /* rows + padding = devices x batches x batch_size */
} mv_batch_plan;

typedef struct mv_row_span {
    size_t first, count;
} mv_row_span;

static inline size_t mv_divide_up(size_t dividend, size_t divisor) {
    return dividend / divisor + (dividend % divisor != 0);
}

static inline mv_status mv_batch_plan_make(size_t rows, size_t max_batch_size, size_t devices,
                                           mv_batch_plan *plan, mv_error *error) {
    if (rows < 1 || max_batch_size < 1 || devices < 1) {
        return mv_fail(error, MV_BAD_INPUT,
                       "a batch plan needs rows, a batch size and devices of at least 1, "
                       "not %zu, %zu and %zu",
                       rows, max_batch_size, devices);
    }
    const size_t share = mv_divide_up(rows, devices);
    const size_t wanted = devices > 1 && share < MV_MIN_SHARED_BATCH ? MV_MIN_SHARED_BATCH : share;
    const size_t batch_size = wanted < max_batch_size ? wanted : max_batch_size;
    const size_t batches = mv_divide_up(share, batch_size);
    if (batches > (size_t)PTRDIFF_MAX / batch_size / devices) {
        return mv_fail(error, MV_BAD_INPUT, "%zu rows on %zu devices are too many to plan", rows,
                       devices);
    }
    plan->rows = rows;
    plan->devices = devices;
    plan->batch_size = batch_size;
    plan->batches = batches;
    plan->padding = devices * batches * batch_size - rows;
    return MV_OK;
}

/* The real rows among the `count` padded ones from `first`. */
static inline mv_row_span mv_batch_plan_trim(const mv_batch_plan *plan, size_t first,
                                             size_t count) {
    mv_row_span span;
    span.first = first < plan->rows ? first : plan->rows;
    span.count = count < plan->rows - span.first ? count : plan->rows - span.first;
    return span;
}

/* The real rows of one batch of one device; none if it is all padding. */
static inline mv_row_span mv_batch_plan_span(const mv_batch_plan *plan, size_t device,
                                             size_t batch) {
    return mv_batch_plan_trim(plan, (device * plan->batches + batch) * plan->batch_size,
                              plan->batch_size);
}

/* The real rows of all the batches of one device. */
static inline mv_row_span mv_batch_plan_share(const mv_batch_plan *plan, size_t device) {
    const size_t count = plan->batches * plan->batch_size;
    return mv_batch_plan_trim(plan, device * count, count);
}

/* Pads rows of `row_size` bytes with zero rows and splits them: `batched` becomes devices x
 * batches x batch_size rows. It may be `rows` itself, if that has room. */
static inline void mv_batch_plan_split(const mv_batch_plan *plan, size_t row_size, const void *rows,
                                       void *batched) {
    memmove(batched, rows, plan->rows * row_size);
    memset((char *)batched + plan->rows * row_size, 0, plan->padding * row_size);
}

/* The reverse: drops the padding and keeps the order. */
static inline void mv_batch_plan_unbatch(const mv_batch_plan *plan, size_t row_size,
                                         const void *batched, void *rows) {
    memmove(rows, batched, plan->rows * row_size);
}

MV_END_DECLS

#endif

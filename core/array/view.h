/* Arithmetic on boxes and views. */
#ifndef MV_ARRAY_VIEW_H
#define MV_ARRAY_VIEW_H

#include <matevo/view.h>

static inline uint64_t mv_box_length(const mv_box *box, size_t axis) {
    return box->stop[axis] - box->start[axis];
}

mv_box mv_box_of_shape(size_t axes, const uint64_t *shape);
/* The first cell of each row, where a row runs along the last axis. */
mv_box mv_box_row_starts(const mv_box *box);
/* Where part `index` begins when `length` is divided evenly, the first parts being the longer. */
uint64_t mv_even_start(uint64_t length, size_t parts, size_t index);
/* One of `parts` slabs of a box, cut along its first axis that is long enough. */
mv_box mv_box_share(const mv_box *box, size_t parts, size_t index);

/* Between an index and its number in C order. */
uint64_t mv_index_flatten(size_t axes, const uint64_t *shape, const uint64_t *index);
void mv_index_unflatten(size_t axes, const uint64_t *shape, uint64_t cell, uint64_t *index);

/* A plain C array with the shape of a box. */
mv_view mv_view_of_box(void *data, mv_dtype dtype, const mv_box *box);
/* The cells of `box`, from a view whose index 0 is the cell `origin`; NULL stands for zeros. */
mv_view mv_view_crop(const mv_view *view, const uint64_t *origin, const mv_box *box);

/* Rewrites two layouts of one shape with as few axes as keep both, and at least one. */
void mv_view_merge_axes(mv_view *view, size_t *other_strides);
/* Copies into `to` from elements of its shape, casting without a check. */
void mv_view_assign(const mv_view *to, const void *data, mv_dtype dtype, const size_t *strides);

/* The stretches of a box that are contiguous in the C order of its array. As halos end at the
 * array's edge, they are also contiguous in the memory of a locale that holds the box. */
typedef struct mv_stretches {
    mv_box starts;
    uint64_t length;
} mv_stretches;

mv_stretches mv_box_stretches(const mv_box *box, const uint64_t *shape);

#endif

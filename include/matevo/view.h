/* Views: N-dimensional, strided elements in this process's memory, and casts between types. */
#ifndef MATEVO_VIEW_H
#define MATEVO_VIEW_H

#include <matevo/status.h>

MV_BEGIN_DECLS

#define MV_MAX_AXES 32

typedef enum mv_dtype {
    MV_DTYPE_BOOL = 1, /* C's bool */
    MV_DTYPE_INT8,
    MV_DTYPE_INT16,
    MV_DTYPE_INT32,
    MV_DTYPE_INT64,
    MV_DTYPE_UINT8,
    MV_DTYPE_UINT16,
    MV_DTYPE_UINT32,
    MV_DTYPE_UINT64,
    MV_DTYPE_FLOAT32,
    MV_DTYPE_FLOAT64
} mv_dtype;

/* Which casts are allowed, as in NumPy's can_cast. A cast that is allowed gives NumPy's value. For
 * a float that its integer type cannot hold, where NumPy promises none, NaN gives 0 and any other
 * the nearest integer that fits. */
typedef enum mv_casting { MV_CAST_NO, MV_CAST_SAFE, MV_CAST_SAME_KIND, MV_CAST_UNSAFE } mv_casting;

MV_API size_t mv_dtype_size(mv_dtype dtype);      /* 0 if there is no such type */
MV_API const char *mv_dtype_name(mv_dtype dtype); /* NumPy's, such as "float32" */
MV_API bool mv_dtype_can_cast(mv_dtype from, mv_dtype to, mv_casting casting);

/* The cells from `start` up to, but not including, `stop`. */
typedef struct mv_box {
    size_t axes;
    uint64_t start[MV_MAX_AXES], stop[MV_MAX_AXES];
} mv_box;

MV_API uint64_t mv_box_cells(const mv_box *box);

/* Walks a box in C order:
 *     for (mv_cursor at = mv_box_first(&box); at.inside; mv_box_next(&box, &at)) */
typedef struct mv_cursor {
    bool inside;
    uint64_t index[MV_MAX_AXES];
} mv_cursor;

MV_API mv_cursor mv_box_first(const mv_box *box);
MV_API void mv_box_next(const mv_box *box, mv_cursor *cursor);

/* Owns nothing. With no axes it is one element. */
typedef struct mv_view {
    void *data;
    mv_dtype dtype;
    size_t axes;
    uint64_t shape[MV_MAX_AXES];
    size_t strides[MV_MAX_AXES]; /* in bytes */
} mv_view;

/* A plain C array. */
MV_API mv_view mv_view_of(void *data, mv_dtype dtype, size_t axes, const uint64_t *shape);
MV_API uint64_t mv_view_cells(const mv_view *view);

static inline void *mv_view_at(const mv_view *view, const uint64_t *index) {
    char *element = (char *)view->data;
    for (size_t axis = 0; axis < view->axes; axis++) {
        element += index[axis] * view->strides[axis];
    }
    return element;
}

MV_END_DECLS

#endif

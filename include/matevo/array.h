/* The distributed array: N-dimensional, in C order, spread over the locales of a team.
 *
 * A call that takes an mv_error is collective over the team, unless it says otherwise. It sees all
 * that any rank wrote before it, and every rank sees what it wrote. Between such calls, a rank must
 * not read or write a cell that another writes. Only mv_array_update refreshes halos. */
#ifndef MATEVO_ARRAY_H
#define MATEVO_ARRAY_H

#include <matevo/partition.h>
#include <matevo/team.h>

MV_BEGIN_DECLS

typedef struct mv_array mv_array;

/* What owns one extent. */
typedef enum mv_locale {
    MV_PROCESS_LOCALE,
    MV_NODE_LOCALE /* its ranks share the extent's memory, and each works on a part of it */
} mv_locale;

/* A new array holds zeros. */
MV_API mv_status mv_array_new(mv_team *team, mv_dtype dtype, const mv_partition *partition,
                              mv_locale locale, mv_array **array, mv_error *error);
/* Another like it, with the same values and halos. */
MV_API mv_status mv_array_copy(mv_array *array, mv_array **copy, mv_error *error);
/* Another with the same values in C order, and the shape and distribution of `partition`. */
MV_API mv_status mv_array_reshape(mv_array *array, const mv_partition *partition,
                                  mv_array **reshaped, mv_error *error);
/* Collective. Accepts NULL. */
MV_API void mv_array_free(mv_array *array);

MV_API mv_dtype mv_array_dtype(const mv_array *array);
MV_API const mv_partition *mv_array_partition(const mv_array *array); /* as planned */

typedef enum mv_region {
    MV_PART,  /* what this rank works on: its share of the extent */
    MV_OWNED, /* its locale's extent */
    MV_HELD   /* the extent and its halo */
} mv_region;

/* Where a region lies in the array, and its memory. Index 0 of the view is the box's start. */
MV_API mv_box mv_array_box(const mv_array *array, mv_region region);
MV_API mv_view mv_array_view(const mv_array *array, mv_region region);

/* Makes what each rank wrote visible to all. */
MV_API mv_status mv_array_sync(mv_array *array, mv_error *error);
/* Fills every halo, corners included, from the owners of its cells. */
MV_API mv_status mv_array_update(mv_array *array, mv_error *error);

/* `value` is one element of the array's type. */
MV_API mv_status mv_array_fill(mv_array *array, const void *value, bool with_halo, mv_error *error);
/* Copies between arrays of one team and shape, whatever their distributions. */
MV_API mv_status mv_array_copyto(mv_array *to, mv_array *from, mv_casting casting, mv_error *error);

/* One rank alone reads or writes any element, of the array's type. A write reaches every clone. */
MV_API mv_status mv_array_get(mv_array *array, const uint64_t *index, void *value, mv_error *error);
MV_API mv_status mv_array_set(mv_array *array, const uint64_t *index, const void *value,
                              mv_error *error);

/* Zeros are good defaults for all but `box`. */
typedef struct mv_selection {
    mv_box box;
    uint64_t step[MV_MAX_AXES]; /* takes every so-manieth cell; 0 means 1 */
    mv_halo halo[MV_MAX_AXES];  /* steps to add around the box, as far as the array goes */
    bool together; /* the locale's ranks all make the call, share the work and get one memory */
} mv_selection;

typedef struct mv_slice {
    mv_view view; /* the selected cells */
    mv_view held; /* the same with their halo */
    bool copied;  /* if not, the locale owns them all, and these are views of the array itself */
    void *storage;
} mv_slice;

/* One rank alone, or one locale together, fetches any cells. The other ranks need not take part. */
MV_API mv_status mv_array_fetch(mv_array *array, const mv_selection *selection, mv_slice *slice,
                                mv_error *error);
/* By the ranks that fetched it, and before the array is freed. */
MV_API void mv_slice_clear(mv_slice *slice);
/* One rank alone writes `values` into the box of their shape that begins at `start`. */
MV_API mv_status mv_array_put(mv_array *array, const uint64_t *start, const mv_view *values,
                              mv_casting casting, mv_error *error);

/* Computes `count` elements that follow each other along the last axis, from the cell `index`. Each
 * pointer has its own array's type. */
typedef void mv_map_function(void *context, const uint64_t *index, size_t count, void *out,
                             const void *const *in);

/* Sets `to`, element by element, from `count` arrays of its team and shape. `to` may be one of
 * them, and there may be none. */
MV_API mv_status mv_array_map(mv_array *to, mv_array *const *from, size_t count,
                              mv_map_function *function, void *context, mv_error *error);

typedef enum mv_reduction { MV_SUM, MV_PRODUCT, MV_MIN, MV_MAX, MV_ALL, MV_ANY } mv_reduction;

/* Reduces all cells, as NumPy does: NaN spreads, and integers wrap at 64 bits. Floats are summed in
 * double, in an order that depends on the distribution. Every rank receives the result, cast to one
 * element of `dtype`. An empty array has no minimum or maximum. */
MV_API mv_status mv_array_reduce(mv_array *array, mv_reduction reduction, mv_dtype dtype,
                                 void *result, mv_error *error);

/* NumPy's .npy files, on a file system that all ranks see: each writes or reads its own part.
 * Saving replaces the file atomically. Loading needs the array's type and shape, in C order. */
MV_API mv_status mv_array_save(mv_array *array, const char *path, mv_error *error);
MV_API mv_status mv_array_load(mv_array *array, const char *path, mv_error *error);

MV_END_DECLS

#endif

/* Element types, and runs of elements cast from one to another. */
#ifndef MV_ARRAY_DTYPE_H
#define MV_ARRAY_DTYPE_H

#include <matevo/view.h>

/* The 64-bit type of the same kind, which holds every value; a boolean counts as unsigned. */
mv_dtype mv_dtype_widest(mv_dtype dtype);
/* NumPy's letter for the kind: b, u, i or f. */
char mv_dtype_kind(mv_dtype dtype);
mv_status mv_dtype_check_cast(mv_dtype from, mv_dtype to, mv_casting casting, mv_error *error);

/* An element of a widest type. */
typedef union mv_wide {
    int64_t integer;
    uint64_t natural;
    double real;
} mv_wide;

/* How many elements are widened at a time: they stay in the first-level cache. */
#define MV_WIDE_BLOCK 512

typedef struct mv_strided {
    char *data;
    mv_dtype dtype;
    size_t stride;
} mv_strided;

void mv_dtype_widen(mv_wide *to, mv_strided from, size_t count);
/* Copies, and casts if the types differ. */
void mv_dtype_convert(mv_strided to, mv_strided from, size_t count);

#endif

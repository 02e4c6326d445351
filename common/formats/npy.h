/* The header of NumPy's .npy files, and the numbers that follow it. */
#ifndef MV_COMMON_FORMATS_NPY_H
#define MV_COMMON_FORMATS_NPY_H

#include <glib.h>
#include <matevo/status.h>

enum {
    MV_NPY_MAX_DIMENSIONS = 32,  /* as in NumPy 1 */
    MV_NPY_MAX_HEADER = 64 << 10 /* bytes; pass mv_npy_parse this many, or the whole file */
};

/* Where things are in the state of a pickled ndarray, and in that of its dtype. */
enum {
    MV_NUMPY_ARRAY_SHAPE = 1,
    MV_NUMPY_ARRAY_TYPE,
    MV_NUMPY_ARRAY_IS_FORTRAN,
    MV_NUMPY_ARRAY_BYTES
};
enum { MV_NUMPY_TYPE_BYTE_ORDER = 1 };

typedef struct mv_npy {
    char type[8]; /* such as "<f4": byte order, kind, bytes */
    bool fortran_order;
    size_t dimensions;
    size_t shape[MV_NPY_MAX_DIMENSIONS];
    size_t count;       /* the product of the shape; count x 16 does not overflow */
    size_t data_offset; /* where the elements start */
} mv_npy;

/* The bytes that precede the elements of an array in C order. Their number is a multiple of 64, and
 * is 128 for any array of up to two dimensions. */
GString *mv_npy_header(const char *type, size_t dimensions, const size_t *shape);

bool mv_npy_has_magic(const uint8_t *start, size_t size);
/* Reads the header from the first `size` bytes of a file. `name` stands for it in messages. */
mv_status mv_npy_parse(const uint8_t *start, size_t size, const char *name, mv_npy *npy,
                       mv_error *error);

/* The bytes in one element of `type`; 0 unless it is a little-endian f4, f8, integer or bool. */
size_t mv_npy_element_size(const char *type);
/* The element at `bytes`, which need not be aligned, of a type that has a size. */
double mv_npy_element(const char *type, const uint8_t *bytes);

#endif

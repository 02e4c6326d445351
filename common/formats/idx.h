/* The IDX files of MNIST: a big-endian header that gives the shape, then one byte an element. */
#ifndef MV_COMMON_FORMATS_IDX_H
#define MV_COMMON_FORMATS_IDX_H

#include <glib.h>
#include <matevo/status.h>

/* Appends the elements of a file of so many dimensions, which is gzipped if its name ends in .gz,
 * to
 * `*bytes`, which holds `*size` of them and is the caller's to free. */
mv_status mv_idx_append(const char *path, size_t dimensions, size_t *shape, uint8_t **bytes,
                        size_t *size, mv_error *error);

#endif

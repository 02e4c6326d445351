/* Hashers: a row of numbers to a 64-bit key. Equal keys never prove equal rows. */
#ifndef MATEVO_HASHER_H
#define MATEVO_HASHER_H

#include <matevo/plugin.h>

MV_BEGIN_DECLS

typedef enum mv_element {
    MV_FLOAT64,
    MV_FLOAT32,
    MV_FLOAT16,
    MV_BFLOAT16,
    MV_INT64,
    MV_INT32,
    MV_UINT8
} mv_element;

/* 0 if there is no such type. The distributed array's mv_dtype is another list. */
static inline size_t mv_element_size(mv_element element) {
    static const size_t sizes[] = {8, 4, 2, 2, 8, 4, 1};
    return (size_t)element < sizeof sizes / sizeof *sizes ? sizes[element] : 0;
}

typedef struct mv_rows {
    size_t size;
    mv_element element;
    size_t count, length;
    const void *data; /* count x length */
} mv_rows;

typedef struct mv_hasher_ops {
    size_t size;
    /* Writes one key a row. A key depends on its row and the options alone. It may refuse a
     * type or a length with MV_BAD_INPUT. */
    mv_status (*hash)(void *self, const mv_rows *rows, uint64_t *keys, mv_error *error);
} mv_hasher_ops;

static inline mv_status mv_hash(const mv_instance *hasher, const mv_rows *rows, uint64_t *keys,
                                mv_error *error) {
    return ((const mv_hasher_ops *)hasher->plugin->ops)->hash(hasher->self, rows, keys, error);
}

MV_END_DECLS

#endif

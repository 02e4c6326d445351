/* Surrogate files: a dense network, and the facts of the chip that it was fitted to. */
#ifndef MV_COMMON_SURROGATE_H
#define MV_COMMON_SURROGATE_H

#include <matevo/dense.h>

/* Owns all that it points to. */
typedef struct mv_surrogate {
    mv_dense_network network;
    mv_range *ranges;   /* one an electrode; NULL if the file gives none */
    mv_range *clipping; /* NULL for none */
} mv_surrogate;

/* Reads safetensors or a brains-py checkpoint, told apart by content. The layers' shapes fit
 * together and every number is finite. */
mv_status mv_surrogate_load(const char *path, mv_surrogate **surrogate, mv_error *error);
void mv_surrogate_free(mv_surrogate *surrogate);

#endif

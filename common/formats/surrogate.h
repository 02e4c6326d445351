/* Surrogate files: a dense network, and the facts of the chip that it was fitted to. */
#ifndef MV_COMMON_FORMATS_SURROGATE_H
#define MV_COMMON_FORMATS_SURROGATE_H

#include <glib.h>
#include <matevo/dense.h>

/* In the order of mv_activation. */
#define MV_ACTIVATION_CHOICES "relu|elu|tanh|sigmoid|hard_tanh"

enum {
    MV_SURROGATE_MAX_BYTES = 256 << 20,
    MV_SURROGATE_MAX_DEPTH = 256,
    MV_SURROGATE_MAX_WIDTH = 16384
};

/* Owns all that it points to. */
typedef struct mv_surrogate {
    mv_dense_network network;
    mv_range *ranges;        /* one an electrode; NULL if the file gives none */
    mv_range *clipping;      /* NULL for none */
    bool activation_unknown; /* it has hidden layers, and the file does not say what follows them */
} mv_surrogate;

/* Reads safetensors or a brains-py checkpoint, told apart by content. The layers' shapes fit
 * together, every number is finite, and there are at most MV_MAX_ELECTRODES and MV_MAX_READOUTS. */
mv_status mv_surrogate_load(const char *path, mv_surrogate **surrogate, mv_error *error);
/* The same from memory. `name` stands for the file in messages. */
mv_status mv_surrogate_parse(const uint8_t *data, size_t size, const char *name,
                             mv_surrogate **surrogate, mv_error *error);
void mv_surrogate_free(mv_surrogate *surrogate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_surrogate, mv_surrogate_free)

/* Writes safetensors atomically. `ranges` and `clipping` may be NULL. */
mv_status mv_surrogate_save(const char *path, const mv_dense_network *network,
                            const mv_range *ranges, const mv_range *clipping, mv_error *error);

const char *mv_activation_name(mv_activation activation);
mv_status mv_activation_parse(const char *name, mv_activation *activation, mv_error *error);

#endif

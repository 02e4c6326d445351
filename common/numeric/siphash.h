/* SipHash (Aumasson and Bernstein, 2012), for the hashers that are built on it. */
#ifndef MV_COMMON_NUMERIC_SIPHASH_H
#define MV_COMMON_NUMERIC_SIPHASH_H

#include <matevo/api.h>

typedef struct mv_siphash {
    uint64_t key[2];
    int word_rounds, final_rounds;
} mv_siphash;

#define MV_SIPHASH_1_3 ((mv_siphash){.word_rounds = 1, .final_rounds = 3})
#define MV_SIPHASH_2_4 ((mv_siphash){.word_rounds = 2, .final_rounds = 4})

/* No bytes give 0, as in CPython. */
uint64_t mv_siphash_bytes(const mv_siphash *variant, const void *data, size_t size);

/* Hashes a bfloat16 row as float16, which is TorchRL's key. A row with a value too large for
 * float16 is hashed as it is, so that such rows do not all collide. `scratch` has room for a row.
 */
uint64_t mv_siphash_bfloat16(const mv_siphash *variant, const uint16_t *row, size_t length,
                             uint16_t *scratch);

#endif

#include "common/numeric/siphash.h"

#include "common/numeric/element.h"
#include <glib.h>

static inline uint64_t rotate(uint64_t word, int bits) {
    return word << bits | word >> (64 - bits);
}

static inline void mix(uint64_t state[4], int rounds) {
    for (int round = 0; round < rounds; round++) {
        state[0] += state[1];
        state[2] += state[3];
        state[1] = rotate(state[1], 13) ^ state[0];
        state[3] = rotate(state[3], 16) ^ state[2];
        state[0] = rotate(state[0], 32) + state[3];
        state[2] += state[1];
        state[1] = rotate(state[1], 17) ^ state[2];
        state[3] = rotate(state[3], 21) ^ state[0];
        state[2] = rotate(state[2], 32);
    }
}

static inline void absorb(uint64_t state[4], uint64_t word, int rounds) {
    state[3] ^= word;
    mix(state, rounds);
    state[0] ^= word;
}

uint64_t mv_siphash_bytes(const mv_siphash *variant, const void *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    /* The constants spell "somepseudorandomlygeneratedbytes". */
    uint64_t state[4] = {variant->key[0] ^ UINT64_C(0x736f6d6570736575),
                         variant->key[1] ^ UINT64_C(0x646f72616e646f6d),
                         variant->key[0] ^ UINT64_C(0x6c7967656e657261),
                         variant->key[1] ^ UINT64_C(0x7465646279746573)};
    const uint8_t *bytes = data;
    const size_t whole = size - size % sizeof(uint64_t);
    for (size_t offset = 0; offset < whole; offset += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + offset, sizeof word);
        absorb(state, GUINT64_FROM_LE(word), variant->word_rounds);
    }
    uint64_t last = (uint64_t)size << 56;
    for (size_t offset = whole; offset < size; offset++) {
        last |= (uint64_t)bytes[offset] << 8 * (offset - whole);
    }
    absorb(state, last, variant->word_rounds);
    state[2] ^= UINT8_MAX;
    mix(state, variant->final_rounds);
    return state[0] ^ state[1] ^ state[2] ^ state[3];
}

uint64_t mv_siphash_bfloat16(const mv_siphash *variant, const uint16_t *row, size_t length,
                             uint16_t *scratch) {
    for (size_t i = 0; i < length; i++) {
        const float value = mv_bfloat16_value(row[i]);
        scratch[i] = mv_float16_from(value);
        if (isfinite(value) && isinf(mv_float16_value(scratch[i]))) {
            return mv_siphash_bytes(variant, row, length * sizeof *row);
        }
    }
    return mv_siphash_bytes(variant, scratch, length * sizeof *scratch);
}

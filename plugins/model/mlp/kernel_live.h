/* Finds the inputs that are not zero. Part of kernel_body.h. */

enum { WORD_BITS = 64, WORDS = (SLICE_INPUTS + WORD_BITS - 1) / WORD_BITS };

/* A bit for each input of a slice, set unless it is zero in all the rows of a tile. ReLU leaves
 * half or more of them zero, and mostly the same ones in the neighbouring rows of a genome. */
typedef struct live_inputs {
    uint64_t words[WORDS];
} live_inputs;

/* A bit for each of the inputs in one cache line, set unless it is zero in all the rows. */
INLINE unsigned live_bits(const float *in, size_t stride, size_t rows) {
    unsigned bits = 0;
    UNROLL for (size_t i = 0; i < LINE_VECTORS; i++) {
        integers any = {0};
        UNROLL for (size_t r = 0; r < rows; r++) {
            any |= (integers)((const vector *)(in + r * stride))[i];
        }
        bits |= nonzero_bits((vector)any) << i * LANES;
    }
    return bits;
}

INLINE live_inputs all_live(size_t inputs) {
    live_inputs live;
    UNROLL for (size_t word = 0; word < WORDS; word++) {
        const size_t used = MIN(inputs - MIN(inputs, word * WORD_BITS), WORD_BITS);
        live.words[word] = used ? UINT64_MAX >> (WORD_BITS - used) : 0;
    }
    return live;
}

INLINE live_inputs find_live(const float *in, size_t stride, size_t rows, size_t inputs) {
    const live_inputs all = all_live(inputs);
    live_inputs live = {0};
    UNROLL for (size_t first = 0; first < SLICE_INPUTS; first += MLP_COLUMN_MULTIPLE) {
        if (first < inputs) {
            live.words[first / WORD_BITS] |= (uint64_t)live_bits(in + first, stride, rows)
                                             << first % WORD_BITS;
        }
    }
    UNROLL for (size_t word = 0; word < WORDS; word++) {
        live.words[word] &= all.words[word];
    }
    return live;
}

/* Whether, by a few samples, neighbouring rows differ so much that each had better skip its own
 * zeros. That changes only the time. */
TARGET static bool are_unlike(const mlp_product *part) {
    enum { SAMPLES = 4 };
    const size_t tiles = part->rows / TILE_ROWS, step = MAX(tiles / SAMPLES, 1);
    int apart = 0, shared = 0;
    for (size_t tile = 0; tile < tiles; tile += step) {
        for (size_t first = 0; first + MLP_COLUMN_MULTIPLE <= part->inputs;
             first += MLP_COLUMN_MULTIPLE) {
            unsigned any = 0;
            UNROLL for (size_t r = 0; r < TILE_ROWS; r++) {
                const float *in = part->in + (tile * TILE_ROWS + r) * part->in_stride;
                const unsigned bits = live_bits(in + first, 0, 1);
                apart += __builtin_popcount(bits);
                any |= bits;
            }
            shared += TILE_ROWS * __builtin_popcount(any);
        }
    }
    return apart * ALONE_PERCENT < shared * 100;
}

/* The kernel, written once for any vector width. Each kernel_NAME.c includes it after defining:
 *
 *   TARGET, INLINE            attributes that select its instruction set; INLINE also inlines
 *   vector                    a GCC vector of floats that may alias them
 *   TILE_ROWS, TILE_VECTORS   the shape of the sums that it keeps in registers
 *   splat(x), fused(a, b, c) = a x b + c, at_least(low, x), which keeps a NaN in x,
 *   and nonzero_bits(x), a bit a lane.
 *
 * Functions whose `vectors` is a constant after inlining have their sums in registers. */
#include "plugins/model/mlp/kernel.h"
#include <glib.h>

#define UNROLL _Pragma("GCC unroll 16")

enum {
    LANES = sizeof(vector) / sizeof(float),
    LINE_VECTORS = MLP_COLUMN_MULTIPLE / LANES,
    PANEL_COLUMNS = TILE_VECTORS * LANES,
    /* A layer is taken in slices of its inputs, so that the weights in use stay in a 32 KiB cache.
     * After ReLU a third or more of them go unread, so a slice can be longer. */
    DENSE_SLICE_INPUTS = 64,
    SLICE_INPUTS = 96,
    WORD_BITS = 64,
    WORDS = (SLICE_INPUTS + WORD_BITS - 1) / WORD_BITS
};
_Static_assert(MLP_ROW_MULTIPLE % TILE_ROWS == 0, "a tile must not overrun a block's padding");

#include "plugins/model/mlp/kernel_activation.h"

/* A bit for each input of a slice, set unless it is zero in all the rows of a tile. ReLU leaves
 * half or more of them zero, and mostly the same ones in neighbouring rows. */
typedef struct live_inputs {
    uint64_t words[WORDS];
} live_inputs;

/* One slice's share of one panel's outputs, for every row of a block. */
typedef struct product {
    mlp_block block;
    const live_inputs *live; /* one a tile */
    const float *in, *weights;
    const float *start; /* what the sums start from: the bias, or the earlier slices' */
    size_t start_stride;
    float *out;
    bool rectify;
} product;

/* Done for all tiles before any sum, so that the processor knows each loop's end well ahead. */
TARGET static void find_live(mlp_block block, const float *in, size_t inputs, live_inputs *live) {
    for (size_t row = 0; row < block.rows; row += TILE_ROWS) {
        live_inputs bits = {0};
        UNROLL for (size_t i = 0; i < SLICE_INPUTS / LANES; i++) {
            if (i * LANES < inputs) {
                integers any = {0};
                UNROLL for (size_t r = 0; r < TILE_ROWS; r++) {
                    any |= (integers)((const vector *)(in + (row + r) * block.stride))[i];
                }
                bits.words[i * LANES / WORD_BITS] |= nonzero_bits((vector)any)
                                                     << (i * LANES % WORD_BITS);
            }
        }
        UNROLL for (size_t word = 0; word < WORDS; word++) {
            const size_t used = inputs - MIN(inputs, word * WORD_BITS);
            live->words[word] =
                bits.words[word] & (used < WORD_BITS ? (UINT64_C(1) << used) - 1 : UINT64_MAX);
        }
        live++;
    }
}

typedef vector tile[TILE_ROWS][TILE_VECTORS];

INLINE void load_sums(const product *part, size_t row, size_t vectors, tile sums) {
    UNROLL for (size_t r = 0; r < TILE_ROWS; r++) {
        const vector *start = (const vector *)(part->start + (row + r) * part->start_stride);
        UNROLL for (size_t i = 0; i < vectors; i++) {
            sums[r][i] = start[i];
        }
    }
}

INLINE void store_sums(const product *part, size_t row, size_t vectors, tile sums) {
    const vector least = splat(part->rectify ? 0.0F : -INFINITY);
    UNROLL for (size_t r = 0; r < TILE_ROWS; r++) {
        vector *out = (vector *)(part->out + (row + r) * part->block.stride);
        UNROLL for (size_t i = 0; i < vectors; i++) {
            out[i] = at_least(least, sums[r][i]);
        }
    }
}

/* Keeps the compiler from loading a weight again for each row, which makes loads the limit. */
INLINE vector in_register(vector x) {
#ifdef __x86_64__
    __asm__("" : "+v"(x));
#endif
    return x;
}

/* Keeps the compiler from working an address out again for each use. Its integer instructions
 * would take the ports of the multiply-adds. */
INLINE const float *computed_once(const float *address) {
    __asm__("" : "+r"(address));
    return address;
}

INLINE void add_input(const float *const in[TILE_ROWS], const float *panel, size_t input,
                      size_t vectors, tile sums) {
    const vector *weights = (const vector *)computed_once(panel + input * vectors * LANES);
    vector factors[TILE_ROWS];
    UNROLL for (size_t r = 0; r < TILE_ROWS; r++) {
        factors[r] = splat(in[r][input]);
    }
    UNROLL for (size_t i = 0; i < vectors; i++) {
        const vector weight = in_register(weights[i]);
        UNROLL for (size_t r = 0; r < TILE_ROWS; r++) {
            sums[r][i] = fused(factors[r], weight, sums[r][i]);
        }
    }
}

INLINE void sum_tiles(product part, size_t vectors) {
    for (size_t row = 0; row < part.block.rows; row += TILE_ROWS, part.live++) {
        const float *in[TILE_ROWS];
        UNROLL for (size_t r = 0; r < TILE_ROWS; r++) {
            in[r] = computed_once(part.in + (row + r) * part.block.stride);
        }
        tile sums;
        load_sums(&part, row, vectors, sums);
        UNROLL for (size_t word = 0; word < WORDS; word++) {
            for (uint64_t left = part.live->words[word]; left; left &= left - 1) {
                add_input(in, part.weights, word * WORD_BITS + (size_t)__builtin_ctzll(left),
                          vectors, sums);
            }
        }
        store_sums(&part, row, vectors, sums);
    }
}

/* The loop leaves a copy of sum_tiles for each width that a panel can have. */
TARGET static void multiply_panel(const product *part, size_t columns) {
    UNROLL for (size_t vectors = 1; vectors <= TILE_VECTORS; vectors++) {
        if (columns == vectors * LANES) {
            sum_tiles(*part, vectors);
        }
    }
}

TARGET static void multiply_panels(const mlp_layer *layer, mlp_block block, const float *in,
                                   float *out) {
    const size_t padded = mlp_padded(layer->outputs);
    const bool rectified = layer->activated && layer->activation == MV_RELU;
    const size_t slice = rectified ? SLICE_INPUTS : DENSE_SLICE_INPUTS;
    for (size_t input = 0; input < layer->inputs; input += slice) {
        live_inputs live[MLP_BLOCK_ROWS / TILE_ROWS];
        find_live(block, in + input, MIN(layer->inputs - input, slice), live);
        for (size_t column = 0; column < padded; column += PANEL_COLUMNS) {
            const size_t columns = MIN(padded - column, PANEL_COLUMNS);
            const product part = {.block = block,
                                  .live = live,
                                  .in = in + input,
                                  .weights =
                                      layer->weights + column * layer->inputs + input * columns,
                                  .start = (input == 0 ? layer->bias : out) + column,
                                  .start_stride = input == 0 ? 0 : block.stride,
                                  .out = out + column,
                                  .rectify = rectified && input + slice >= layer->inputs};
            multiply_panel(&part, columns);
        }
    }
    if (layer->activated && !rectified) {
        activate_block(layer, block, out);
    }
}

/* Sixteen partial sums whatever the vector width, so that kernels agree on the order. */
INLINE float dot(const vector *in, const vector *weights, size_t vectors) {
    typedef float quarter __attribute__((vector_size(4 * sizeof(float))));
    union {
        vector lines[LINE_VECTORS];
        quarter quarters[4];
    } sums = {0};
    for (size_t i = 0; i < vectors; i += LINE_VECTORS) {
        UNROLL for (size_t j = 0; j < LINE_VECTORS; j++) {
            sums.lines[j] = fused(in[i + j], weights[i + j], sums.lines[j]);
        }
    }
    const quarter sum =
        (sums.quarters[0] + sums.quarters[2]) + (sums.quarters[1] + sums.quarters[3]);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

TARGET static void multiply_dots(const mlp_layer *layer, mlp_block block, const float *in,
                                 float *out) {
    const size_t vectors = mlp_padded(layer->inputs) / LANES;
    for (size_t output = 0; output < layer->outputs; output++) {
        const vector *weights = (const vector *)layer->weights + output * vectors;
        for (size_t row = 0; row < block.rows; row++) {
            out[row * block.stride + output] =
                layer->bias[output] +
                dot((const vector *)(in + row * block.stride), weights, vectors);
        }
    }
}

TARGET static void apply(const mlp_layer *layer, mlp_block block, const float *in, float *out) {
    if (layer->method == MLP_DOTS) {
        multiply_dots(layer, block, in, out);
    } else {
        multiply_panels(layer, block, in, out);
    }
}

#define KERNEL(kernel_name)                                                                        \
    {                                                                                              \
        .name = (kernel_name), .panel_columns = PANEL_COLUMNS, .is_supported = is_supported,       \
        .apply = apply, .activate = activate_block, .scale_by_slope = scale_by_slope               \
    }

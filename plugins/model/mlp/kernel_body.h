/* The kernel, written once for any vector width. Each kernel_NAME.c includes it after defining:
 *
 *   TARGET, INLINE   attributes that select its instruction set; INLINE also forces inlining
 *   vector           a GCC vector of floats that may alias them
 *   PANEL_VECTORS    how many sums one row keeps in registers
 *   TILE_VECTORS     how many each of MLP_TILE_ROWS rows does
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
    PANEL_COLUMNS = PANEL_VECTORS * LANES,
    /* A whole 90 x 90 layer would not stay in a 32 KiB cache, so a panel is taken in slices of this
     * many inputs: 18 KiB at most. It must fit the bits of a uint64_t. */
    SLICE_INPUTS = 48
};

#include "plugins/model/mlp/kernel_activation.h"

/* Some inputs' share of some outputs, for every row of a block. */
typedef struct slice {
    mlp_block block;
    size_t inputs, columns;
    const float *in, *weights; /* the weights are inputs x columns */
    const float *start;        /* what the sums start from: the bias, or the earlier slices' */
    size_t start_stride;
    float *out;
    bool rectify;
} slice;

INLINE void load_sums(const slice *part, size_t row, size_t first, size_t vectors, vector *sums) {
    const vector *start = (const vector *)(part->start + row * part->start_stride) + first;
    UNROLL for (size_t i = 0; i < vectors; i++) {
        sums[i] = start[i];
    }
}

INLINE void store_sums(const slice *part, size_t row, size_t first, size_t vectors,
                       const vector *sums) {
    vector *out = (vector *)(part->out + row * part->block.stride) + first;
    if (part->rectify) {
        UNROLL for (size_t i = 0; i < vectors; i++) {
            out[i] = activate(MV_RELU, sums[i]);
        }
    } else {
        UNROLL for (size_t i = 0; i < vectors; i++) {
            out[i] = sums[i];
        }
    }
}

INLINE void add_input(float input, const vector *weights, size_t vectors, vector *sums) {
    const vector factor = splat(input);
    UNROLL for (size_t i = 0; i < vectors; i++) {
        sums[i] = fused(factor, weights[i], sums[i]);
    }
}

INLINE void sum_tiles(slice part, size_t first, size_t vectors) {
    for (size_t row = 0; row < part.block.rows; row += MLP_TILE_ROWS) {
        vector sums[MLP_TILE_ROWS][TILE_VECTORS];
        UNROLL for (size_t r = 0; r < MLP_TILE_ROWS; r++) {
            load_sums(&part, row + r, first, vectors, sums[r]);
        }
        const float *in = part.in + row * part.block.stride;
        for (size_t k = 0; k < part.inputs; k++) {
            const vector *weights = (const vector *)(part.weights + k * part.columns) + first;
            UNROLL for (size_t r = 0; r < MLP_TILE_ROWS; r++) {
                add_input(in[r * part.block.stride + k], weights, vectors, sums[r]);
            }
        }
        UNROLL for (size_t r = 0; r < MLP_TILE_ROWS; r++) {
            store_sums(&part, row + r, first, vectors, sums[r]);
        }
    }
}

TARGET static void multiply_tiles(const slice *part) {
    enum { HALF = (TILE_VECTORS + 1) / 2, THIRD = (TILE_VECTORS + 2) / 3 };
    const size_t vectors = part->columns / LANES;
    for (size_t first = 0; first < vectors;) {
        const size_t left = vectors - first;
        if (left >= TILE_VECTORS) {
            sum_tiles(*part, first, TILE_VECTORS);
            first += TILE_VECTORS;
        } else if (left >= HALF && left != THIRD + THIRD) {
            sum_tiles(*part, first, HALF);
            first += HALF;
        } else if (left >= THIRD) {
            sum_tiles(*part, first, THIRD);
            first += THIRD;
        } else {
            sum_tiles(*part, first, 1);
            first += 1;
        }
    }
}

/* Done for all rows before any sum, so that the processor knows each loop's end well ahead. */
TARGET static void find_nonzero(const slice *part, uint64_t *masks) {
    const size_t vectors = mlp_padded(part->inputs) / LANES;
    const uint64_t real = (UINT64_C(1) << part->inputs) - 1;
    for (size_t row = 0; row < part->block.rows; row++) {
        const vector *in = (const vector *)(part->in + row * part->block.stride);
        uint64_t mask = 0;
        UNROLL for (size_t i = 0; i < SLICE_INPUTS / LANES; i++) {
            mask |= i < vectors ? nonzero_bits(in[i]) << (i * LANES) : 0;
        }
        masks[row] = mask & real;
    }
}

INLINE void sum_nonzero(slice part, const uint64_t *masks, size_t vectors) {
    for (size_t row = 0; row < part.block.rows; row++) {
        const float *in = part.in + row * part.block.stride;
        vector sums[PANEL_VECTORS];
        load_sums(&part, row, 0, vectors, sums);
        for (uint64_t mask = masks[row]; mask; mask &= mask - 1) {
            const size_t k = (size_t)__builtin_ctzll(mask);
            add_input(in[k], (const vector *)part.weights + k * vectors, vectors, sums);
        }
        store_sums(&part, row, 0, vectors, sums);
    }
}

TARGET static void multiply_nonzero(const slice *part) {
    uint64_t masks[MLP_BLOCK_ROWS];
    find_nonzero(part, masks);
    UNROLL for (size_t lines = 1; lines <= PANEL_VECTORS / LINE_VECTORS; lines++) {
        if (part->columns == lines * MLP_COLUMN_MULTIPLE) {
            sum_nonzero(*part, masks, lines * LINE_VECTORS);
        }
    }
}

TARGET static void multiply_panels(const mlp_layer *layer, mlp_block block, const float *in,
                                   float *out) {
    const size_t padded = mlp_padded(layer->outputs);
    const bool rectified = layer->activated && layer->activation == MV_RELU;
    for (size_t column = 0; column < padded; column += PANEL_COLUMNS) {
        const size_t columns = MIN(padded - column, PANEL_COLUMNS);
        for (size_t input = 0; input < layer->inputs; input += SLICE_INPUTS) {
            const slice part = {.block = block,
                                .inputs = MIN(layer->inputs - input, SLICE_INPUTS),
                                .columns = columns,
                                .in = in + input,
                                .weights =
                                    layer->weights + column * layer->inputs + input * columns,
                                .start = (input == 0 ? layer->bias : out) + column,
                                .start_stride = input == 0 ? 0 : block.stride,
                                .out = out + column,
                                .rectify = rectified && input + SLICE_INPUTS >= layer->inputs};
            if (layer->method == MLP_SKIP_ZEROS) {
                multiply_nonzero(&part);
            } else {
                multiply_tiles(&part);
            }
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
        .apply = apply, .scale_by_slope = scale_by_slope                                           \
    }

/* The kernel, written once for any vector width. Each kernel_NAME.c includes it after defining:
 *
 *   TARGET, INLINE            attributes that select its instruction set; INLINE also inlines
 *   vector                    a GCC vector of floats that may alias them
 *   TILE_ROWS, TILE_VECTORS   the shape of the sums in registers, when rows share loads of weights
 *   ALONE_VECTORS             the same for a row that goes alone
 *   ALONE_PERCENT             the time that a term then takes, against one in a tile
 *   splat(x), fused(a, b, c) = a x b + c, at_least(low, x) and at_most(high, x), which keep a NaN
 *   in x, and nonzero_bits(x), a bit a lane.
 *
 * Functions whose shape is a constant after inlining have their sums in registers. */
#include "plugins/model/mlp/kernel.h"

#define UNROLL _Pragma("GCC unroll 24")

enum {
    LANES = sizeof(vector) / sizeof(float),
    LINE_VECTORS = MLP_COLUMN_MULTIPLE / LANES,
    /* With as few outputs as a chip has electrodes, it takes many rows to keep the adders busy. */
    NARROW_OUTPUTS = 8,
    NARROW_VECTORS = (NARROW_OUTPUTS + LANES - 1) / LANES,
    NARROW_ROWS = 8 / NARROW_VECTORS,
    MOST_LINES = 6,
    MOST_SUMS = 24,
    /* A product is taken in slices of its inputs, so that the weights in use stay in a 32 KiB
     * cache. After ReLU a third or more of them go unread, so a slice can be longer. */
    SLICE_INPUTS = 96,
    DENSE_SLICE_INPUTS = TILE_VECTORS * LANES > 64 ? 64 : SLICE_INPUTS
};
_Static_assert(TILE_ROWS *TILE_VECTORS <= MOST_SUMS && ALONE_VECTORS <= MOST_LINES * LINE_VECTORS,
               "the sums must fit");

typedef int32_t integers __attribute__((vector_size(sizeof(vector))));

#include "plugins/model/mlp/kernel_activation.h"
#include "plugins/model/mlp/kernel_live.h"

typedef struct shape {
    size_t rows, vectors;
} shape;

/* Keeps the compiler from loading a weight again for each row, which makes loads the limit. */
INLINE vector in_register(vector x) {
#ifdef __x86_64__
    __asm__("" : "+v"(x));
#endif
    return x;
}

/* Keeps the compiler from working an address out again for each use, or from giving each use a
 * register that the innermost loop needs. */
INLINE vector *row_at(const float *first, size_t row, size_t stride) {
    vector *address = (vector *)(first + row * stride);
    __asm__("" : "+r"(address));
    return address;
}

INLINE void load_sums(const mlp_product *panel, size_t row, shape tile, vector *sums) {
    UNROLL for (size_t r = 0; r < tile.rows; r++) {
        const vector *start = row_at(panel->start, row + r, panel->start_stride);
        UNROLL for (size_t i = 0; i < tile.vectors; i++) {
            *sums++ = start[i];
        }
    }
}

INLINE void add_input(const float *const *in, size_t input, const vector *weights, shape tile,
                      vector *sums) {
    UNROLL for (size_t i = 0; i < tile.vectors; i++) {
        const vector weight = tile.rows > 1 ? in_register(weights[i]) : weights[i];
        UNROLL for (size_t r = 0; r < tile.rows; r++) {
            vector *sum = &sums[r * tile.vectors + i];
            *sum = fused(splat(in[r][input]), weight, *sum);
        }
    }
}

INLINE void add_inputs(const mlp_product *panel, size_t row, shape tile, const live_inputs *live,
                       vector *sums) {
    const float *in[MOST_SUMS];
    UNROLL for (size_t r = 0; r < tile.rows; r++) {
        in[r] = (const float *)row_at(panel->in, row + r, panel->in_stride);
    }
    if (!panel->sparse) {
        for (size_t input = 0; input < panel->inputs; input++) {
            add_input(in, input, row_at(panel->weights, input, panel->weight_stride), tile, sums);
        }
        return;
    }
    UNROLL for (size_t word = 0; word < WORDS; word++) {
        for (uint64_t left = live->words[word]; left; left &= left - 1) {
            const size_t input = word * WORD_BITS + (size_t)__builtin_ctzll(left);
            add_input(in, input, row_at(panel->weights, input, panel->weight_stride), tile, sums);
        }
    }
}

/* What is done to sums in their registers; other activations take a pass of their own. */
typedef enum ending { PLAIN, RECTIFIED, CLAMPED, GATED } ending;

INLINE void store_sums(const mlp_product *panel, size_t row, shape tile, ending end,
                       const vector *sums) {
    const vector zero = splat(0.0F);
    UNROLL for (size_t r = 0; r < tile.rows; r++) {
        vector *out = row_at(panel->out, row + r, panel->out_stride);
        const vector *gates =
            end == GATED ? row_at(panel->activated, row + r, panel->out_stride) : out;
        UNROLL for (size_t i = 0; i < tile.vectors; i++, sums++) {
            out[i] = end == RECTIFIED ? activate(MV_RELU, *sums)
                     : end == CLAMPED ? activate(MV_HARD_TANH, *sums)
                     : end == GATED   ? choose(gates[i] > zero, *sums, zero)
                                      : *sums;
        }
    }
}

/* A panel is as many of a product's outputs as a tile is wide. If it is sparse, `live` has an entry
 * for each tile. */
typedef void panel_function(const mlp_product *panel, ending end, const live_inputs *live);

INLINE void sum_tiles(const mlp_product *panel, ending end, const live_inputs *live, shape tile) {
    for (size_t row = 0; row < panel->rows; row += tile.rows, live += panel->sparse) {
        vector sums[MOST_SUMS];
        load_sums(panel, row, tile, sums);
        add_inputs(panel, row, tile, live, sums);
        if (end == RECTIFIED) {
            store_sums(panel, row, tile, RECTIFIED, sums);
        } else if (end == GATED) {
            store_sums(panel, row, tile, GATED, sums);
        } else if (end == CLAMPED) {
            store_sums(panel, row, tile, CLAMPED, sums);
        } else {
            store_sums(panel, row, tile, PLAIN, sums);
        }
    }
}

/* A function for each shape: in a shared one, the compiler runs out of registers. */
#define PANEL(name, rows, vectors, most)                                                           \
    TARGET static void name(const mlp_product *panel, ending end, const live_inputs *live) {       \
        if ((vectors) <= (most)) {                                                                 \
            sum_tiles(panel, end, live, (shape){rows, vectors});                                   \
        }                                                                                          \
    }
#define PANELS(name, rows, most)                                                                   \
    PANEL(name##_1, rows, 1 * LINE_VECTORS, most)                                                  \
    PANEL(name##_2, rows, 2 * LINE_VECTORS, most)                                                  \
    PANEL(name##_3, rows, 3 * LINE_VECTORS, most)                                                  \
    PANEL(name##_4, rows, 4 * LINE_VECTORS, most)                                                  \
    PANEL(name##_5, rows, 5 * LINE_VECTORS, most)                                                  \
    PANEL(name##_6, rows, 6 * LINE_VECTORS, most)                                                  \
    static const tiling name = {rows,                                                              \
                                (most) / LINE_VECTORS,                                             \
                                {name##_1, name##_2, name##_3, name##_4, name##_5, name##_6}};

typedef struct tiling {
    size_t rows, lines;                 /* of a tile at its widest */
    panel_function *panels[MOST_LINES]; /* by their width in cache lines, less one */
} tiling;

PANELS(together, TILE_ROWS, TILE_VECTORS)
PANELS(alone, 1, ALONE_VECTORS)
PANEL(narrow_1, NARROW_ROWS, NARROW_VECTORS, MOST_SUMS)
static const tiling narrow = {NARROW_ROWS, 1, {narrow_1}};

/* At most a block of rows, in whole tiles, and a slice of inputs. */
INLINE void sum_panels(mlp_product part, const tiling *tiles, ending end) {
    static const vector zeros[MOST_SUMS];
    /* All are found before any sum, so that the processor knows each loop's end well ahead. */
    live_inputs live[MLP_BLOCK_ROWS];
    live[0] = (live_inputs){0};
    for (size_t row = 0; part.sparse && row < part.rows; row += tiles->rows) {
        live[row / tiles->rows] =
            find_live(part.in + row * part.in_stride, part.in_stride, tiles->rows, part.inputs);
    }
    const size_t lines = mlp_padded(part.outputs) / MLP_COLUMN_MULTIPLE;
    mlp_product panel = part;
    panel.start_stride = part.start ? part.start_stride : 0;
    for (size_t line = 0; line < lines; line += tiles->lines) {
        const size_t column = line * MLP_COLUMN_MULTIPLE;
        panel.weights = part.weights + column;
        panel.start = part.start ? part.start + column : (const float *)zeros;
        panel.out = part.out + column;
        panel.activated = end == GATED ? part.activated + column : NULL;
        tiles->panels[MIN(lines - line, tiles->lines) - 1](&panel, end, live);
    }
}

INLINE mlp_product rows_of(const mlp_product *whole, size_t first, size_t count) {
    mlp_product part = *whole;
    part.rows = count;
    part.in += first * part.in_stride;
    part.out += first * part.out_stride;
    part.start = part.start ? part.start + first * part.start_stride : NULL;
    part.activated = part.activated ? part.activated + first * part.out_stride : NULL;
    return part;
}

TARGET static void sum_slice(const mlp_product *slice, ending end) {
    size_t tiled = 0;
    if (slice->outputs <= NARROW_OUTPUTS) {
        tiled = slice->rows - slice->rows % NARROW_ROWS;
        mlp_product part = rows_of(slice, 0, tiled);
        part.sparse = false;
        sum_panels(part, &narrow, end);
    } else if (!slice->sparse || !are_unlike(slice)) {
        tiled = slice->rows - slice->rows % TILE_ROWS;
        sum_panels(rows_of(slice, 0, tiled), &together, end);
    }
    if (tiled < slice->rows) {
        sum_panels(rows_of(slice, tiled, slice->rows - tiled), &alone, end);
    }
}

static ending ending_of(const mlp_product *product) {
    if (product->activation == MV_RELU) {
        return product->activate ? RECTIFIED : product->activated ? GATED : PLAIN;
    }
    return product->activate && product->activation == MV_HARD_TANH ? CLAMPED : PLAIN;
}

TARGET static void multiply(const mlp_product *product) {
    const size_t most = product->sparse ? SLICE_INPUTS : DENSE_SLICE_INPUTS;
    const ending end = ending_of(product);
    for (size_t row = 0; row < product->rows; row += MLP_BLOCK_ROWS) {
        mlp_product slice = rows_of(product, row, MIN(product->rows - row, MLP_BLOCK_ROWS));
        const float *in = slice.in;
        for (size_t input = 0; input < product->inputs; input += most) {
            slice.inputs = MIN(product->inputs - input, most);
            slice.in = in + input;
            slice.weights = product->weights + input * slice.weight_stride;
            sum_slice(&slice, input + most >= product->inputs ? end : PLAIN);
            slice.start = slice.out;
            slice.start_stride = slice.out_stride;
        }
        if (end == PLAIN && (slice.activate || slice.activated)) {
            finish_rows(&slice);
        }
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

TARGET static void multiply_dots(const mlp_product *product) {
    const mlp_product all = *product;
    const size_t vectors = mlp_padded(all.inputs) / LANES;
    for (size_t output = 0; output < all.outputs; output++) {
        const vector *weights = (const vector *)(all.weights + output * all.weight_stride);
        for (size_t row = 0; row < all.rows; row++) {
            all.out[row * all.out_stride + output] =
                all.start[output] +
                dot((const vector *)(all.in + row * all.in_stride), weights, vectors);
        }
    }
}

#define KERNEL(kernel_name)                                                                        \
    {                                                                                              \
        .name = (kernel_name), .is_supported = is_supported, .multiply = multiply,                 \
        .multiply_dots = multiply_dots                                                             \
    }

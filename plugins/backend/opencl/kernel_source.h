/* The fused network, in OpenCL C. It is quoted by the preprocessor so that the plugin needs no
 * build step and no file beside it.
 *
 * A work-group takes a tile of rows through all the layers. Its first dimension divides the tile
 * into vectors of LANES rows, and its second divides each layer into blocks of BLOCK outputs.
 * Activations lie unit by unit in SPACE: local memory, or global memory for a network too wide.
 * The host also defines `lanes` as the vector type, SLOPES, and the activations' numbers. */
#ifndef MV_OPENCL_KERNEL_SOURCE_H
#define MV_OPENCL_KERNEL_SOURCE_H

#include "driver.h"

// clang-format off
static const char opencl_kernel_source[] = OPENCL_C(

typedef struct {
    uint count, head, points, inputs, controls;
} opencl_rows;

lanes activate(lanes x, uint activation) {
    const lanes zero = 0.0f, one = 1.0f;
    switch (activation) {
    case RELU:
        return x < zero ? zero : x;
    case ELU:
        return x < zero ? exp(x) - one : x;
    case TANH:
        return tanh(x);
    case SIGMOID:
        return one / (one + exp(-x));
    default:
        return x < -one ? -one : x > one ? one : x;
    }
}

/* In terms of the activation's output. At a kink it is the flat side's, as in the mlp model. */
lanes slope(lanes y, uint activation) {
    const lanes zero = 0.0f, one = 1.0f;
    switch (activation) {
    case RELU:
        return y > zero ? one : zero;
    case ELU:
        return y > zero ? one : y + one;
    case TANH:
        return one - y * y;
    case SIGMOID:
        return y * (one - y);
    default:
        return fabs(y) < one ? one : zero;
    }
}

/* Expands genomes and points into voltages. Rows past the end repeat the last. */
void load_tile(global const float *upload, opencl_rows rows, uint first, uint tile_rows,
               SPACE float *volts) {
    global const float *points = upload + rows.inputs + rows.controls;
    global const float *genomes = points + (size_t)rows.points * rows.inputs;
    const uint item = get_local_id(1) * get_local_size(0) + get_local_id(0);
    for (uint place = item; place < tile_rows; place += get_local_size(0) * get_local_size(1)) {
        const uint row = min(first + place, rows.count - 1);
        const size_t point = row % rows.points;
        const size_t genome = row < rows.head ? 0 : 1 + (row - rows.head) / rows.points;
        for (uint i = 0; i < rows.inputs; i++) {
            volts[(uint)upload[i] * tile_rows + place] = points[point * rows.inputs + i];
        }
        for (uint i = 0; i < rows.controls; i++) {
            const uint electrode = (uint)upload[rows.inputs + i];
            volts[electrode * tile_rows + place] = genomes[genome * rows.controls + i];
        }
    }
}

/* What is done to a layer's sums. The slope is the activation's where it gave `activated`. */
enum { AS_IT_IS, ACTIVATED, BY_SLOPE };

void apply_layer(global const float *restrict weights, uint inputs, uint outputs, uint ending,
                 uint activation, SPACE const lanes *from, SPACE const lanes *activated,
                 SPACE lanes *to) {
    const uint vectors = get_local_size(0), vector = get_local_id(0);
    for (uint first = get_local_id(1) * BLOCK; first < outputs;
         first += get_local_size(1) * BLOCK) {
        global const float *block = weights + (size_t)first * (inputs + 1);
        lanes sums[BLOCK];
        _Pragma("unroll") for (uint i = 0; i < BLOCK; i++) {
            sums[i] = block[i];
        }
        for (uint input = 0; input < inputs; input++) {
            const lanes x = from[input * vectors + vector];
            block += BLOCK;
            _Pragma("unroll") for (uint i = 0; i < BLOCK; i++) {
                sums[i] += block[i] * x;
            }
        }
        _Pragma("unroll") for (uint i = 0; i < BLOCK; i++) {
            to[(first + i) * vectors + vector] = sums[i];
        }
        for (uint unit = first; ending != AS_IT_IS && unit < first + BLOCK; unit++) {
            const uint at = unit * vectors + vector;
            to[at] = ending == ACTIVATED ? activate(to[at], activation)
                                         : to[at] * slope(activated[at], activation);
        }
    }
}

/* Writes `units` results of each of `count` rows, whose places in `outputs` are `stride` apart. */
void store_tile(SPACE const lanes *tile, uint units, uint count, uint stride,
                global float *outputs) {
    const uint tile_rows = get_local_size(0) * LANES;
    const uint item = get_local_id(1) * get_local_size(0) + get_local_id(0);
    for (uint i = item; i < count * units; i += get_local_size(0) * get_local_size(1)) {
        outputs[(size_t)(i / units) * stride + i % units] =
            ((SPACE const float *)tile)[i % units * tile_rows + i / units];
    }
}

size_t packed_count(uint inputs, uint outputs) {
    return (size_t)(outputs + BLOCK - 1) / BLOCK * BLOCK * (inputs + 1);
}

/* Takes one read-out's derivatives back through the layers, to the first of `deltas`' two tiles.
 * `values` are the layers' inputs. */
void go_back(global const float *restrict layer, global const uint *restrict widths, uint depth,
             uint activation, uint readout, uint tile_size, SPACE const lanes *values,
             SPACE lanes *deltas) {
    const uint vectors = get_local_size(0), vector = get_local_id(0);
    for (uint unit = get_local_id(1); unit < widths[depth]; unit += get_local_size(1)) {
        deltas[depth % 2 * tile_size + unit * vectors + vector] = unit == readout ? 1.0f : 0.0f;
    }
    barrier(FENCE);
    for (uint i = depth; i-- > 0;) {
        apply_layer(layer, widths[i + 1], widths[i], i > 0 ? BY_SLOPE : AS_IT_IS, activation,
                    deltas + (i + 1) % 2 * tile_size, values + i * tile_size,
                    deltas + i % 2 * tile_size);
        layer += packed_count(widths[i + 1], widths[i]);
        barrier(FENCE);
    }
}

/* `scratch` holds tiles of `width` units: one set in local memory, or a set for each group. Two are
 * used in turn; for SLOPES, one for each layer's inputs comes before them. */
kernel void network(global const float *restrict weights, global const uint *restrict widths,
                    uint depth, uint activation, uint width, SPACE lanes *scratch,
                    global const float *restrict upload, global float *restrict outputs,
                    opencl_rows rows) {
    const uint tile_rows = get_local_size(0) * LANES, tile_size = width * get_local_size(0);
    const uint tiles = SLOPES ? depth + 2 : 2, electrodes = widths[0], readouts = widths[depth];
    const uint stride = SLOPES ? readouts * (1 + electrodes) : readouts;
    scratch += IN_LOCAL_MEMORY ? 0 : (size_t)get_group_id(0) * tiles * tile_size;
    for (uint first = get_group_id(0) * tile_rows; first < rows.count;
         first += get_num_groups(0) * tile_rows) {
        load_tile(upload, rows, first, tile_rows, (SPACE float *)scratch);
        barrier(FENCE);
        global const float *layer = weights;
        for (uint i = 0; i < depth; i++) {
            apply_layer(layer, widths[i], widths[i + 1], i + 1 < depth ? ACTIVATED : AS_IT_IS,
                        activation, scratch + i % tiles * tile_size, scratch,
                        scratch + (i + 1) % tiles * tile_size);
            layer += packed_count(widths[i], widths[i + 1]);
            barrier(FENCE);
        }
        const uint count = min(tile_rows, rows.count - first);
        global float *results = outputs + (size_t)first * stride;
        SPACE lanes *last = scratch + depth % tiles * tile_size;
        store_tile(last, readouts, count, stride, results);
        barrier(FENCE);
        for (uint readout = 0; SLOPES && readout < readouts; readout++) {
            go_back(layer, widths, depth, activation, readout, tile_size, scratch, last);
            store_tile(last, electrodes, count, stride, results + readouts + readout * electrodes);
            barrier(FENCE);
        }
    }
}

);
// clang-format on

#endif

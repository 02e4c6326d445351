/* The fused network, in OpenCL C. It is quoted by the preprocessor so that the plugin needs no
 * build step and no file beside it.
 *
 * A work-group takes a tile of rows through all the layers. Its first dimension divides the tile
 * into vectors of LANES rows, and its second divides each layer into blocks of BLOCK outputs.
 * Activations lie unit by unit in SPACE: local memory, or global memory for a network too wide.
 * The host also defines `lanes` as the vector type, and the activations' numbers. */
#ifndef MV_OPENCL_KERNEL_SOURCE_H
#define MV_OPENCL_KERNEL_SOURCE_H

#define OPENCL_C(...) #__VA_ARGS__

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

void apply_layer(global const float *restrict weights, uint inputs, uint outputs, bool hidden,
                 uint activation, SPACE const lanes *from, SPACE lanes *to) {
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
        for (uint unit = first; hidden && unit < first + BLOCK; unit++) {
            to[unit * vectors + vector] = activate(to[unit * vectors + vector], activation);
        }
    }
}

void store_tile(SPACE const float *results, uint readouts, uint first, uint count, uint tile_rows,
                global float *outputs) {
    const uint item = get_local_id(1) * get_local_size(0) + get_local_id(0);
    for (uint i = item; i < count * readouts; i += get_local_size(0) * get_local_size(1)) {
        outputs[(size_t)first * readouts + i] = results[i % readouts * tile_rows + i / readouts];
    }
}

/* `scratch` holds two tiles of `width` units: one pair in local memory, or a pair for each group. */
kernel void network(global const float *restrict weights, global const uint *restrict widths,
                    uint depth, uint activation, uint width, SPACE lanes *scratch,
                    global const float *restrict upload, global float *restrict outputs,
                    opencl_rows rows) {
    const uint tile_rows = get_local_size(0) * LANES, tile_size = width * get_local_size(0);
    scratch += IN_LOCAL_MEMORY ? 0 : get_group_id(0) * 2 * tile_size;
    for (uint first = get_group_id(0) * tile_rows; first < rows.count;
         first += get_num_groups(0) * tile_rows) {
        load_tile(upload, rows, first, tile_rows, (SPACE float *)scratch);
        barrier(FENCE);
        global const float *layer = weights;
        for (uint i = 0; i < depth; i++) {
            apply_layer(layer, widths[i], widths[i + 1], i + 1 < depth, activation,
                        scratch + i % 2 * tile_size, scratch + (i + 1) % 2 * tile_size);
            layer += (size_t)(widths[i + 1] + BLOCK - 1) / BLOCK * BLOCK * (widths[i] + 1);
            barrier(FENCE);
        }
        store_tile((SPACE const float *)(scratch + depth % 2 * tile_size), widths[depth], first,
                   min(tile_rows, rows.count - first), tile_rows, outputs);
        barrier(FENCE);
    }
}

);
// clang-format on

#endif

/* The layers of a network of devices, in OpenCL C.
 *
 * All kernels take the same arguments. One has a work-item for each number that it writes or, where
 * that is a sum over all rows, a work-group. `values` is followed by each electrode's range and
 * each read-out's amplification. The host defines ELECTRODES, READOUTS, RESULTS and GROUP. */
#ifndef MV_OPENCL_LAYER_SOURCE_H
#define MV_OPENCL_LAYER_SOURCE_H

#include "driver.h"

#define OPENCL_EXPANDED(...) OPENCL_C(__VA_ARGS__)

/* What a kernel knows of its layer and its pass. `count` is its work-items or groups, and a piece
 * of a layer of nodes is `rows` rows from `first_row`. */
#define OPENCL_LAYER_FACTS                                                                         \
    struct {                                                                                       \
        cl_uint count, rows, first_row, offset, constants;                                         \
        cl_uint in, out, channels, height, width, block;                                           \
        cl_uint nodes, uses, inputs, by_output, by_signal;                                         \
        cl_uint key_low, key_high;                                                                 \
        float noise, lowest, highest, learning;                                                    \
    }

/* `kept` lasts from the forward pass to the backward one. */
#define KERNEL(name)                                                                               \
    kernel void name(facts of, global float *values, global float *gradient,                       \
                     global const float *inputs, global float *outputs,                            \
                     global const float *by_outputs, global float *by_inputs, global float *kept,  \
                     global const uint *wiring, global float *volts)

#define ITEM(i)                                                                                    \
    const uint i = get_global_id(0);                                                               \
    if ((i) >= of.count) {                                                                         \
        return;                                                                                    \
    }

#define IN_GROUP(i, total) for (uint i = get_local_id(0); (i) < (total); (i) += get_local_size(0))

// clang-format off
static const char opencl_layer_source[] = OPENCL_EXPANDED(

typedef uint cl_uint;
typedef OPENCL_LAYER_FACTS facts;

float group_sum(float part, local float *parts) {
    parts[get_local_id(0)] = part;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (uint i = 0; i < get_local_size(0); i++) {
        sum += parts[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

float inner(global const float *left, uint left_stride, global const float *right,
            uint right_stride, uint count) {
    float4 sums = 0;
    for (; count >= 4; count -= 4, left += 4 * left_stride, right += 4 * right_stride) {
        sums += (float4)(left[0], left[left_stride], left[2 * left_stride], left[3 * left_stride]) *
                (float4)(right[0], right[right_stride], right[2 * right_stride], right[3 * right_stride]);
    }
    for (uint i = 0; i < count; i++) {
        sums.x += left[i * left_stride] * right[i * right_stride];
    }
    return sums.x + sums.y + sums.z + sums.w;
}

float column_sum(facts of, global const float *column) {
    float sum = 0;
    for (uint row = 0; row < of.rows; row++) {
        sum += column[row * of.out];
    }
    return sum;
}

KERNEL(linear_forward) {
    ITEM(i)
    global const float *weights = values + of.offset;
    outputs[i] = inner(inputs + i / of.out * of.in, 1, weights + i % of.out * of.in, 1, of.in) +
                 weights[of.out * of.in + i % of.out];
}

KERNEL(linear_gradient) {
    ITEM(i)
    gradient[of.offset + i] = i < of.out * of.in
        ? inner(by_outputs + i / of.in, of.out, inputs + i % of.in, of.in, of.rows)
        : column_sum(of, by_outputs + (i - of.out * of.in));
}

KERNEL(linear_backward) {
    ITEM(i)
    by_inputs[i] = inner(by_outputs + i / of.in * of.out, 1, values + of.offset + i % of.in, of.in, of.out);
}

KERNEL(scale_forward) {
    ITEM(i)
    outputs[i] = inputs[i] * values[of.offset + i % of.in] + values[of.offset + of.in + i % of.in];
}

KERNEL(scale_gradient) {
    ITEM(i)
    gradient[of.offset + i] = inner(by_outputs + i, of.in, inputs + i, of.in, of.rows);
    gradient[of.offset + of.in + i] = column_sum(of, by_outputs + i);
}

KERNEL(scale_backward) {
    ITEM(i)
    by_inputs[i] = by_outputs[i] * values[of.offset + i % of.in];
}

KERNEL(relu_forward) {
    ITEM(i)
    outputs[i] = inputs[i] < 0 ? 0 : inputs[i];
}

KERNEL(relu_backward) {
    ITEM(i)
    by_inputs[i] = inputs[i] > 0 ? by_outputs[i] : 0;
}

/* The place of the largest signal of a block, in the images of all rows and channels. */
uint largest(facts of, global const float *inputs, uint image, uint y, uint x) {
    const uint corner = (image * of.height + y * of.block) * of.width + x * of.block;
    uint best = corner;
    for (uint cell = 1; cell < of.block * of.block; cell++) {
        const uint at = corner + cell / of.block * of.width + cell % of.block;
        best = inputs[at] > inputs[best] ? at : best;
    }
    return best;
}

KERNEL(pool_forward) {
    ITEM(i)
    const uint high = of.height / of.block, wide = of.width / of.block;
    outputs[i] = inputs[largest(of, inputs, i / wide / high, i / wide % high, i % wide)];
}

KERNEL(pool_backward) {
    ITEM(i)
    const uint high = of.height / of.block, wide = of.width / of.block;
    const uint image = i / of.width / of.height, y = i / of.width % of.height / of.block, x = i % of.width / of.block;
    by_inputs[i] = y < high && x < wide && largest(of, inputs, image, y, x) == i
        ? by_outputs[(image * high + y) * wide + x] : 0;
}

/* The place of a channel's signal, counted through all rows. */
uint of_channel(facts of, uint channel, uint signal) {
    const uint area = of.in / of.channels;
    return signal / area * of.in + channel * area + signal % area;
}

/* Keeps each channel's mean and 1 / deviation. */
KERNEL(norm_statistics) {
    local float parts[GROUP];
    const uint channel = get_group_id(0), total = of.learning > 0 ? of.in / of.channels * of.rows : 0;
    float mean = 0, variance = 0;
    IN_GROUP(i, total) {
        mean += inputs[of_channel(of, channel, i)];
    }
    mean = group_sum(mean, parts) / total;
    IN_GROUP(i, total) {
        const float off = inputs[of_channel(of, channel, i)] - mean;
        variance += off * off;
    }
    variance = group_sum(variance, parts) / total;
    if (get_local_id(0) == 0) {
        global float *old_mean = values + of.offset + channel, *old_variance = old_mean + of.channels;
        kept[2 * channel] = total ? mean : *old_mean;
        kept[2 * channel + 1] = 1 / sqrt((total ? variance : *old_variance) + 1e-5f);
        if (total) {
            *old_mean += of.learning * (mean - *old_mean);
            *old_variance += of.learning * (variance - *old_variance);
        }
    }
}

float standardised(global const float *kept, uint channel, float signal) {
    return (signal - kept[2 * channel]) * kept[2 * channel + 1];
}

KERNEL(norm_forward) {
    ITEM(i)
    const uint channel = i % of.in / (of.in / of.channels), weight = of.offset + 2 * of.channels + channel;
    outputs[i] = standardised(kept, channel, inputs[i]) * values[weight] + values[weight + of.channels];
}

KERNEL(norm_gradient) {
    local float parts[GROUP];
    const uint channel = get_group_id(0), weight = of.offset + 2 * of.channels + channel;
    float by_weight = 0, by_bias = 0;
    IN_GROUP(i, of.in / of.channels * of.rows) {
        const uint at = of_channel(of, channel, i);
        by_weight += by_outputs[at] * standardised(kept, channel, inputs[at]);
        by_bias += by_outputs[at];
    }
    by_weight = group_sum(by_weight, parts);
    by_bias = group_sum(by_bias, parts);
    if (get_local_id(0) == 0) {
        gradient[weight] = by_weight;
        gradient[weight + of.channels] = by_bias;
    }
}

KERNEL(norm_backward) {
    ITEM(i)
    const uint area = of.in / of.channels, channel = i % of.in / area, weight = of.offset + 2 * of.channels + channel;
    const float shared = gradient[weight + of.channels] + gradient[weight] * standardised(kept, channel, inputs[i]);
    by_inputs[i] = values[weight] * kept[2 * channel + 1] * (by_outputs[i] - shared / (area * of.rows));
}

global const uint *use_of(facts of, global const uint *wiring, uint use) {
    return wiring + ELECTRODES + use * (2 + of.inputs);
}

float2 range_of(facts of, global const float *values, uint electrode) {
    return vload2(electrode, values + of.constants);
}

/* The table that the model's kernel reads: a row for each row and use. */
KERNEL(nodes_volts) {
    ITEM(i)
    const uint role = i % ELECTRODES, row = of.first_row + i / ELECTRODES / of.uses;
    global const uint *use = use_of(of, wiring, i / ELECTRODES % of.uses);
    const float2 range = range_of(of, values, wiring[role]) / 2;
    const float wanted = role >= of.inputs
        ? values[of.offset + use[0] * (ELECTRODES - of.inputs) + role - of.inputs]
        : range.x + range.y + (range.y - range.x) * (use[2 + role] == UINT_MAX ? 0 : inputs[row * of.in + use[2 + role]]);
    volts[ELECTRODES + i] = fmin(fmax(wanted, 2 * range.x), 2 * range.y);
    if (i < ELECTRODES) {
        volts[i] = wiring[i];
    }
}

/* SplitMix64's mixer, and Box and Muller's transform. */
ulong mixed(ulong bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
    return bits ^ bits >> 31;
}

float normal(facts of, ulong place) {
    const ulong bits = mixed(mixed(upsample(of.key_high, of.key_low)) + (place + 1) * 0x9e3779b97f4a7c15UL);
    return sqrt(-2 * log(((uint)bits + 0.5f) * 0x1p-32f)) * cospi((uint)(bits >> 32) * 0x1p-31f);
}

/* `kept` has the model's results. Each current in it becomes the factor of its slopes: the
 * amplification, or 0 if it is clipped. */
KERNEL(nodes_forward) {
    ITEM(i)
    const uint row = i / of.out, part = of.out / READOUTS, readout = i % of.out / part;
    const float gain = values[of.constants + 2 * ELECTRODES + readout];
    global const uint *list = wiring + of.by_output + i % part;
    float sum = 0;
    for (uint at = list[0]; at < list[1]; at++) {
        global float *result = kept + ((size_t)row * of.uses + wiring[at]) * RESULTS + readout;
        float current = *result * gain;
        if (of.noise > 0) {
            current += of.noise * normal(of, ((ulong)(of.first_row + row) * of.uses + wiring[at]) * READOUTS + readout);
        }
        *result = current < of.lowest || current > of.highest ? 0 : gain;
        sum += current < of.lowest ? of.lowest : current > of.highest ? of.highest : current;
    }
    outputs[of.first_row * of.out + i] = sum;
}

/* The derivative by the voltage of one electrode, in one use for one row of the piece. */
float by_volts(facts of, global const float *by_outputs, global const float *kept,
               global const uint *wiring, uint row, uint use, uint role) {
    global const float *results = kept + ((size_t)row * of.uses + use) * RESULTS;
    by_outputs += (of.first_row + row) * of.out + use_of(of, wiring, use)[1];
    float sum = 0;
    for (uint i = 0; i < READOUTS; i++) {
        sum += by_outputs[i * (of.out / READOUTS)] * results[i] * results[READOUTS + i * ELECTRODES + wiring[role]];
    }
    return sum;
}

KERNEL(nodes_gradient) {
    local float parts[GROUP];
    const uint value = get_group_id(0), controls = ELECTRODES - of.inputs, each = of.uses / of.nodes;
    float sum = 0;
    IN_GROUP(i, of.rows * each) {
        sum += by_volts(of, by_outputs, kept, wiring, i / each, value / controls * each + i % each, of.inputs + value % controls);
    }
    sum = group_sum(sum, parts);
    if (get_local_id(0) == 0) {
        gradient[of.offset + value] += sum;
    }
}

KERNEL(nodes_backward) {
    ITEM(i)
    global const uint *list = wiring + of.by_signal + i % of.in;
    float sum = 0;
    for (uint at = list[0]; at < list[1]; at++) {
        const uint role = wiring[at] % of.inputs;
        const float2 range = range_of(of, values, wiring[role]) / 2;
        sum += (range.y - range.x) * by_volts(of, by_outputs, kept, wiring, i / of.in, wiring[at] / of.inputs, role);
    }
    const uint place = of.first_row * of.in + i;
    by_inputs[place] = fabs(inputs[place]) <= 1 ? sum : 0;
}

);
// clang-format on

#undef KERNEL
#undef ITEM
#undef IN_GROUP

#endif

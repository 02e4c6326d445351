#include "packing.h"

#include <stdlib.h>

static size_t whole_blocks(size_t width) {
    return mv_divide_up(width, OPENCL_BLOCK) * OPENCL_BLOCK;
}

static size_t packed_count(size_t inputs, size_t outputs) {
    return whole_blocks(outputs) * (inputs + 1);
}

/* Returns the end of what it wrote. */
static float *pack_layer(const mv_dense_layer *layer, bool transposed, float *packed) {
    const size_t inputs = transposed ? layer->outputs : layer->inputs;
    const size_t outputs = transposed ? layer->inputs : layer->outputs;
    for (size_t output = 0; output < outputs; output++) {
        const size_t place = output % OPENCL_BLOCK;
        float *column = packed + (output - place) * (inputs + 1) + place;
        column[0] = transposed ? 0 : layer->bias[output];
        for (size_t input = 0; input < inputs; input++) {
            column[(input + 1) * OPENCL_BLOCK] =
                layer->weight[transposed ? input * outputs + output : output * inputs + input];
        }
    }
    return packed + packed_count(inputs, outputs);
}

mv_status opencl_pack_network(const mv_dense_network *source, bool slopes, opencl_network *network,
                              mv_error *error) {
    const size_t electrodes = source->layers[0].inputs,
                 readouts = source->layers[source->depth - 1].outputs;
    *network = (opencl_network){.source = source,
                                .slopes = slopes,
                                .electrodes = electrodes,
                                .readouts = readouts,
                                .results = readouts * (slopes ? 1 + electrodes : 1),
                                .width = whole_blocks(electrodes)};
    for (const mv_dense_layer *layer = source->layers; layer < source->layers + source->depth;
         layer++) {
        const size_t width = whole_blocks(layer->outputs);
        network->width = width > network->width ? width : network->width;
        network->weights_size += packed_count(layer->inputs, layer->outputs) * sizeof(float);
        network->weights_size +=
            slopes ? packed_count(layer->outputs, layer->inputs) * sizeof(float) : 0;
    }
    network->widths = calloc(source->depth + 1, sizeof *network->widths);
    network->weights = calloc(network->weights_size, 1);
    if (!network->widths || !network->weights) {
        return mv_fail_memory(error);
    }
    network->widths[0] = (cl_uint)electrodes;
    float *packed = network->weights;
    for (size_t i = 0; i < source->depth; i++) {
        network->widths[i + 1] = (cl_uint)source->layers[i].outputs;
        packed = pack_layer(&source->layers[i], false, packed);
    }
    for (size_t i = source->depth; slopes && i-- > 0;) {
        packed = pack_layer(&source->layers[i], true, packed);
    }
    return MV_OK;
}

void opencl_network_clear(opencl_network *network) {
    free(network->widths);
    free(network->weights);
}

static size_t smaller(size_t first, size_t second) {
    return first < second ? first : second;
}

/* Appends `count` rows of a table from row `first`, and returns the new end. */
static float *append_rows(float *end, const double *table, size_t columns, size_t first,
                          size_t count) {
    for (size_t i = first * columns; i < (first + count) * columns; i++) {
        *end++ = (float)table[i];
    }
    return end;
}

size_t opencl_pack_rows(const mv_batch *batch, mv_row_span span, opencl_rows *rows, float *upload) {
    const mv_layout *layout = &batch->layout;
    const size_t first_genome = span.first / batch->points,
                 first_point = span.first % batch->points;
    const size_t genomes = (span.first + span.count - 1) / batch->points + 1 - first_genome;
    const size_t points = smaller(span.count, batch->points);
    const size_t head = smaller(span.count, batch->points - first_point);
    *rows = (opencl_rows){.count = (cl_uint)span.count,
                          .head = (cl_uint)head,
                          .points = (cl_uint)points,
                          .inputs = (cl_uint)layout->input_count,
                          .controls = (cl_uint)layout->control_count};
    /* Floats hold the electrodes' numbers exactly, and one transfer then carries everything. */
    float *end = upload;
    for (size_t i = 0; i < layout->input_count; i++) {
        *end++ = (float)layout->inputs[i];
    }
    for (size_t i = 0; i < layout->control_count; i++) {
        *end++ = (float)layout->controls[i];
    }
    end = append_rows(end, batch->inputs, layout->input_count, first_point, head);
    end = append_rows(end, batch->inputs, layout->input_count, 0, points - head);
    end = append_rows(end, batch->controls, layout->control_count, first_genome, genomes);
    return (size_t)(end - upload) * sizeof *upload;
}

void opencl_unpack(const opencl_network *network, const float *outputs, size_t rows,
                   opencl_results results) {
    const double *amplification = network->source->amplification;
    for (size_t row = 0; row < rows; row++) {
        for (size_t readout = 0; readout < network->readouts; readout++) {
            *results.currents++ = *outputs++ * amplification[readout];
        }
        for (size_t readout = 0; network->slopes && readout < network->readouts; readout++) {
            for (size_t i = 0; i < network->electrodes; i++) {
                *results.slopes++ = (float)(*outputs++ * amplification[readout]);
            }
        }
    }
}

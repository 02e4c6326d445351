#include "packing.h"

#include <stdlib.h>

static size_t whole_blocks(size_t width) {
    return mv_divide_up(width, OPENCL_BLOCK) * OPENCL_BLOCK;
}

static size_t packed_count(const mv_dense_layer *layer) {
    return whole_blocks(layer->outputs) * (layer->inputs + 1);
}

static void pack_layer(const mv_dense_layer *layer, float *packed) {
    for (size_t output = 0; output < layer->outputs; output++) {
        const size_t place = output % OPENCL_BLOCK;
        float *column = packed + (output - place) * (layer->inputs + 1) + place;
        column[0] = layer->bias[output];
        for (size_t input = 0; input < layer->inputs; input++) {
            column[(input + 1) * OPENCL_BLOCK] = layer->weight[output * layer->inputs + input];
        }
    }
}

mv_status opencl_pack_network(const mv_dense_network *source, opencl_network *network,
                              mv_error *error) {
    *network = (opencl_network){.source = source,
                                .electrodes = source->layers[0].inputs,
                                .readouts = source->layers[source->depth - 1].outputs,
                                .width = whole_blocks(source->layers[0].inputs)};
    for (size_t i = 0; i < source->depth; i++) {
        const size_t width = whole_blocks(source->layers[i].outputs);
        network->width = width > network->width ? width : network->width;
        network->weights_size += packed_count(&source->layers[i]) * sizeof(float);
    }
    network->widths = calloc(source->depth + 1, sizeof *network->widths);
    network->weights = calloc(network->weights_size, 1);
    if (!network->widths || !network->weights) {
        return mv_fail_memory(error);
    }
    network->widths[0] = (cl_uint)network->electrodes;
    float *packed = network->weights;
    for (size_t i = 0; i < source->depth; i++) {
        network->widths[i + 1] = (cl_uint)source->layers[i].outputs;
        pack_layer(&source->layers[i], packed);
        packed += packed_count(&source->layers[i]);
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

void opencl_unpack_currents(const opencl_network *network, const float *outputs, size_t rows,
                            double *currents) {
    for (size_t row = 0; row < rows; row++) {
        for (size_t readout = 0; readout < network->readouts; readout++) {
            *currents++ = *outputs++ * network->source->amplification[readout];
        }
    }
}

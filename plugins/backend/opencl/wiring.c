#include "wiring.h"

#include <stdlib.h>

/* Sorts some columns of the uses into `lists` lists, by counting. Returns where they end. */
static size_t invert(const mv_layer_plan *layer, size_t first_column, size_t columns, size_t lists,
                     cl_uint *numbers, size_t at) {
    const size_t entries = layer->use_count * columns, stride = 2 + layer->input_count;
    const uint32_t *keys = layer->uses + first_column;
    cl_uint *places = numbers + at;
    for (size_t i = 0; i < entries; i++) {
        const uint32_t key = keys[i / columns * stride + i % columns];
        if (key != MV_NO_SIGNAL) {
            places[key]++;
        }
    }
    /* Each place starts at the end of its list, and moves to its beginning as the list fills. */
    cl_uint end = (cl_uint)(at + lists + 1);
    for (size_t list = 0; list <= lists; list++) {
        places[list] = end += places[list];
    }
    for (size_t i = entries; i-- > 0;) {
        const uint32_t key = keys[i / columns * stride + i % columns];
        if (key != MV_NO_SIGNAL) {
            numbers[--places[key]] = (cl_uint)i;
        }
    }
    return end;
}

mv_status opencl_wire(const mv_layer_plan *layer, const opencl_network *model,
                      opencl_wiring *wiring, mv_error *error) {
    const size_t listed = layer->use_count * (2 + layer->input_count);
    const size_t outputs = mv_row_size(layer->out) / model->readouts,
                 signals = mv_row_size(layer->in);
    cl_uint *numbers =
        calloc(model->electrodes + 2 * listed + outputs + signals + 2, sizeof *numbers);
    if (!numbers) {
        return mv_fail_memory(error);
    }
    for (size_t i = 0; i < model->electrodes; i++) {
        numbers[i] = (cl_uint)layer->electrodes[i];
    }
    memcpy(numbers + model->electrodes, layer->uses, listed * sizeof *numbers);
    *wiring = (opencl_wiring){numbers, .by_output = model->electrodes + listed};
    wiring->by_signal = invert(layer, 1, 1, outputs, numbers, wiring->by_output);
    wiring->count = invert(layer, 2, layer->input_count, signals, numbers, wiring->by_signal);
    return MV_OK;
}

#include "common/plugin_support/volts.h"

void mv_batch_floats(const mv_batch *batch, size_t first, size_t count, size_t stride,
                     float *volts) {
    const mv_layout layout = batch->layout;
    size_t genome = first / batch->points, point = first % batch->points;
    for (size_t row = 0; row < count; row++, volts += stride) {
        for (size_t i = 0; i < layout.control_count; i++) {
            volts[layout.controls[i]] = (float)batch->controls[genome * layout.control_count + i];
        }
        for (size_t i = 0; i < layout.input_count; i++) {
            volts[layout.inputs[i]] = (float)batch->inputs[point * layout.input_count + i];
        }
        if (++point == batch->points) {
            point = 0;
            genome++;
        }
    }
}

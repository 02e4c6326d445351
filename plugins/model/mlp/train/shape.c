#include "plugins/model/mlp/train/shape.h"

#include "plugins/model/mlp/kernel.h"
#include "plugins/model/mlp/train/transpose.h"

void mlp_shape_measure(mlp_shape *shape) {
    mlp_offsets next = shape->starts[0] = (mlp_offsets){0};
    for (size_t k = 0; k < shape->depth; k++) {
        const size_t inputs = shape->widths[k], outputs = shape->widths[k + 1];
        next.plain += outputs * (inputs + 1);
        next.forward += (inputs + 1) * mlp_stride(outputs);
        next.backward += k > 0 ? outputs * mlp_stride(inputs) : 0;
        shape->starts[k + 1] = next;
    }
}

void mlp_plain_to_forward(const mlp_shape *shape, const float *plain, float *forward) {
    for (size_t k = 0; k < shape->depth; k++) {
        const size_t terms = shape->widths[k] + 1, outputs = shape->widths[k + 1];
        mlp_transpose(outputs, terms, plain + shape->starts[k].plain, terms,
                      forward + shape->starts[k].forward, mlp_stride(outputs));
    }
}

void mlp_forward_to_plain(const mlp_shape *shape, const float *forward, float *plain) {
    for (size_t k = 0; k < shape->depth; k++) {
        const size_t terms = shape->widths[k] + 1, outputs = shape->widths[k + 1];
        mlp_transpose(terms, outputs, forward + shape->starts[k].forward, mlp_stride(outputs),
                      plain + shape->starts[k].plain, terms);
    }
}

void mlp_forward_to_backward(const mlp_shape *shape, size_t layer, const float *forward,
                             float *backward) {
    const size_t inputs = shape->widths[layer], outputs = shape->widths[layer + 1];
    if (layer > 0) {
        mlp_transpose(inputs, outputs, forward + shape->starts[layer].forward, mlp_stride(outputs),
                      backward + shape->starts[layer].backward, mlp_stride(inputs));
    }
}

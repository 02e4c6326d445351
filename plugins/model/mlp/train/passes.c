#include "plugins/model/mlp/train/passes.h"

#include "plugins/model/mlp/network.h"
#include "plugins/model/mlp/train/transpose.h"
#include <stdlib.h>

/* Values and their derivatives have a row of mlp_stride for each reading. */
struct mlp_passes {
    const mlp_shape *shape;
    const mlp_kernel *kernel;
    float *by_unit;   /* one layer's inputs, transposed, and a row of ones; it starts the storage */
    float *deltas[2]; /* of neighbouring layers, in turn */
    float *values[MLP_MOST_LAYERS + 1];
};

mlp_passes *mlp_passes_new(const mlp_shape *shape, const mlp_kernel *kernel) {
    size_t units = 0, widest = 0;
    for (size_t k = 0; k <= shape->depth; k++) {
        units += mlp_stride(shape->widths[k]);
        widest = MAX(widest, mlp_stride(shape->widths[k] + 1));
    }
    mlp_passes *passes = malloc(sizeof *passes);
    float *next = passes ? mlp_allocate((3 * widest + units) * MLP_CHUNK_ROWS) : NULL;
    if (!next) {
        free(passes);
        return NULL;
    }
    const size_t block = widest * MLP_CHUNK_ROWS;
    *passes = (mlp_passes){.shape = shape,
                           .kernel = kernel,
                           .by_unit = next,
                           .deltas = {next + block, next + 2 * block}};
    next += 3 * block;
    for (size_t k = 0; k <= shape->depth; k++) {
        passes->values[k] = next;
        next += mlp_stride(shape->widths[k]) * MLP_CHUNK_ROWS;
    }
    return passes;
}

void mlp_passes_free(mlp_passes *passes) {
    if (passes) {
        free(passes->by_unit);
        free(passes);
    }
}

static mv_training_rows chunk_at(mv_training_rows rows, size_t first) {
    return (mv_training_rows){rows.table, rows.picks + first,
                              MIN(rows.count - first, MLP_CHUNK_ROWS)};
}

static const float *row_of(const mlp_shape *shape, mv_training_rows rows, size_t row) {
    return rows.table + rows.picks[row] * (shape->widths[0] + shape->widths[shape->depth]);
}

/* Whether many of the values between layers k - 1 and k are zero, and so of their derivatives. */
static bool is_sparse(const mlp_shape *shape, size_t k) {
    return shape->activation == MV_RELU && k > 0 && k < shape->depth;
}

/* Rows of `inputs` through a matrix to rows of `outputs`. */
static mlp_product product_of(size_t rows, size_t inputs, size_t outputs, const float *in,
                              const float *weights, float *out) {
    return (mlp_product){.rows = rows,
                         .inputs = inputs,
                         .outputs = outputs,
                         .in = in,
                         .weights = weights,
                         .out = out,
                         .in_stride = mlp_stride(inputs),
                         .weight_stride = mlp_stride(outputs),
                         .out_stride = mlp_stride(outputs)};
}

static void go_forward(mlp_passes *passes, const float *forward, mv_training_rows chunk) {
    const mlp_shape *shape = passes->shape;
    for (size_t row = 0; row < chunk.count; row++) {
        memcpy(passes->values[0] + row * mlp_stride(shape->widths[0]), row_of(shape, chunk, row),
               shape->widths[0] * sizeof(float));
    }
    for (size_t k = 0; k < shape->depth; k++) {
        mlp_product layer =
            product_of(chunk.count, shape->widths[k], shape->widths[k + 1], passes->values[k],
                       forward + shape->starts[k].forward, passes->values[k + 1]);
        layer.start = layer.weights + layer.inputs * layer.weight_stride;
        layer.sparse = is_sparse(shape, k);
        layer.activate = k + 1 < shape->depth;
        layer.activation = shape->activation;
        passes->kernel->multiply(&layer);
    }
}

void mlp_passes_predict(mlp_passes *passes, const float *forward, mv_training_rows rows,
                        float *outputs) {
    const mlp_shape *shape = passes->shape;
    const size_t readouts = shape->widths[shape->depth];
    for (size_t first = 0; first < rows.count; first += MLP_CHUNK_ROWS) {
        const mv_training_rows chunk = chunk_at(rows, first);
        go_forward(passes, forward, chunk);
        for (size_t row = 0; row < chunk.count; row++, outputs += readouts) {
            memcpy(outputs, passes->values[shape->depth] + row * mlp_stride(readouts),
                   readouts * sizeof *outputs);
        }
    }
}

/* Starts the backward pass, and returns the sum of squared errors. */
static double compare(mlp_passes *passes, mv_training_rows chunk, float weight) {
    const mlp_shape *shape = passes->shape;
    const size_t readouts = shape->widths[shape->depth], stride = mlp_stride(readouts);
    float *deltas =
        memset(passes->deltas[shape->depth % 2], 0, chunk.count * stride * sizeof(float));
    double squares = 0;
    for (size_t row = 0; row < chunk.count; row++) {
        const float *currents = row_of(shape, chunk, row) + shape->widths[0];
        for (size_t i = 0; i < readouts; i++) {
            const float miss = passes->values[shape->depth][row * stride + i] - currents[i];
            deltas[row * stride + i] = 2.0F * weight * miss;
            squares += (double)miss * miss;
        }
    }
    return squares;
}

/* Each input's weights get the sum, over the readings where it is not zero, of it times the
 * derivatives. */
static void add_gradient(mlp_passes *passes, size_t k, size_t rows, bool adding, float *gradient) {
    const mlp_shape *shape = passes->shape;
    const size_t inputs = shape->widths[k];
    mlp_transpose(rows, inputs, passes->values[k], mlp_stride(inputs), passes->by_unit,
                  MLP_CHUNK_ROWS);
    for (size_t row = 0; row < rows; row++) {
        passes->by_unit[inputs * MLP_CHUNK_ROWS + row] = 1.0F;
    }
    mlp_product sums = product_of(inputs + 1, rows, shape->widths[k + 1], passes->by_unit,
                                  passes->deltas[(k + 1) % 2], gradient + shape->starts[k].forward);
    sums.in_stride = MLP_CHUNK_ROWS;
    sums.start = adding ? sums.out : NULL;
    sums.start_stride = sums.out_stride;
    sums.sparse = is_sparse(shape, k);
    passes->kernel->multiply(&sums);
}

static void go_back(mlp_passes *passes, size_t k, size_t rows, const float *backward) {
    const mlp_shape *shape = passes->shape;
    mlp_product layer =
        product_of(rows, shape->widths[k + 1], shape->widths[k], passes->deltas[(k + 1) % 2],
                   backward + shape->starts[k].backward, passes->deltas[k % 2]);
    layer.sparse = is_sparse(shape, k + 1);
    layer.activated = passes->values[k];
    layer.activation = shape->activation;
    passes->kernel->multiply(&layer);
}

double mlp_passes_gradient(mlp_passes *passes, const float *forward, const float *backward,
                           mv_training_rows rows, float weight, float *gradient) {
    double squares = 0;
    for (size_t first = 0; first < rows.count; first += MLP_CHUNK_ROWS) {
        const mv_training_rows chunk = chunk_at(rows, first);
        go_forward(passes, forward, chunk);
        squares += compare(passes, chunk, weight);
        for (size_t k = passes->shape->depth; k-- > 0;) {
            add_gradient(passes, k, chunk.count, first > 0, gradient);
            if (k > 0) {
                go_back(passes, k, chunk.count, backward);
            }
        }
    }
    return squares;
}

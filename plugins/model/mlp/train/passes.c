#include "plugins/model/mlp/train/passes.h"

#include "plugins/model/mlp/network.h"

struct mlp_passes {
    const mlp_shape *shape;
    const mlp_openblas *blas;
    const mlp_kernel *kernel;
    float *storage;
    float *deltas[2]; /* of neighbouring layers, in turn */
    float *values[MV_SURROGATE_MAX_DEPTH + 1];
};

mlp_passes *mlp_passes_new(const mlp_shape *shape, const mlp_openblas *blas) {
    size_t units = 0, widest = 0;
    for (size_t k = 0; k <= shape->depth; k++) {
        units += shape->widths[k] + 1;
        widest = MAX(widest, shape->widths[k]);
    }
    float *next = mlp_allocate((units + 2 * widest) * MLP_CHUNK_ROWS);
    if (!next) {
        return NULL;
    }
    mlp_passes *passes = g_new(mlp_passes, 1);
    *passes =
        (mlp_passes){.shape = shape, .blas = blas, .kernel = mlp_fastest_kernel(), .storage = next};
    for (size_t k = 0; k <= shape->depth; k++) {
        passes->values[k] = next;
        next += shape->widths[k] * MLP_CHUNK_ROWS;
        for (size_t row = 0; row < MLP_CHUNK_ROWS; row++) {
            *next++ = 1.0F;
        }
    }
    passes->deltas[0] = next;
    passes->deltas[1] = next + widest * MLP_CHUNK_ROWS;
    return passes;
}

void mlp_passes_free(mlp_passes *passes) {
    if (passes) {
        free(passes->storage);
        g_free(passes);
    }
}

static mv_training_rows chunk_at(mv_training_rows rows, size_t first) {
    return (mv_training_rows){rows.table, rows.picks + first,
                              MIN(rows.count - first, MLP_CHUNK_ROWS)};
}

static const float *row_of(const mlp_shape *shape, mv_training_rows rows, size_t row) {
    return rows.table + rows.picks[row] * (shape->widths[0] + shape->widths[shape->depth]);
}

/* To the kernels' element-wise functions, each unit is a row of MLP_CHUNK_ROWS numbers. */
static mlp_layer kernel_layer(const mlp_shape *shape) {
    return (mlp_layer){.outputs = MLP_CHUNK_ROWS, .activation = shape->activation};
}

static void forward(mlp_passes *passes, const float *parameters, mv_training_rows chunk) {
    const mlp_shape *shape = passes->shape;
    const mlp_layer layer = kernel_layer(shape);
    for (size_t row = 0; row < chunk.count; row++) {
        const float *volts = row_of(shape, chunk, row);
        for (size_t i = 0; i < shape->widths[0]; i++) {
            passes->values[0][i * MLP_CHUNK_ROWS + row] = volts[i];
        }
    }
    for (size_t k = 0; k < shape->depth; k++) {
        const blasint columns = (blasint)shape->widths[k] + 1;
        passes->blas->sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans,
                            (blasint)shape->widths[k + 1], (blasint)chunk.count, columns, 1.0F,
                            parameters + shape->starts[k], columns, passes->values[k],
                            MLP_CHUNK_ROWS, 0.0F, passes->values[k + 1], MLP_CHUNK_ROWS);
        if (k + 1 < shape->depth) {
            passes->kernel->activate(&layer, (mlp_block){shape->widths[k + 1], MLP_CHUNK_ROWS},
                                     passes->values[k + 1]);
        }
    }
}

void mlp_passes_predict(mlp_passes *passes, const float *parameters, mv_training_rows rows,
                        float *outputs) {
    const mlp_shape *shape = passes->shape;
    for (size_t first = 0; first < rows.count; first += MLP_CHUNK_ROWS) {
        const mv_training_rows chunk = chunk_at(rows, first);
        forward(passes, parameters, chunk);
        for (size_t row = 0; row < chunk.count; row++) {
            for (size_t i = 0; i < shape->widths[shape->depth]; i++) {
                *outputs++ = passes->values[shape->depth][i * MLP_CHUNK_ROWS + row];
            }
        }
    }
}

/* Starts the backward pass, and returns the sum of squared errors. */
static double compare(mlp_passes *passes, mv_training_rows chunk, float weight) {
    const mlp_shape *shape = passes->shape;
    double squares = 0;
    for (size_t row = 0; row < chunk.count; row++) {
        const float *currents = row_of(shape, chunk, row) + shape->widths[0];
        for (size_t i = 0; i < shape->widths[shape->depth]; i++) {
            const size_t at = i * MLP_CHUNK_ROWS + row;
            const float miss = passes->values[shape->depth][at] - currents[i];
            passes->deltas[shape->depth % 2][at] = 2.0F * weight * miss;
            squares += (double)miss * miss;
        }
    }
    return squares;
}

static void backward(mlp_passes *passes, const float *parameters, blasint rows, bool adding,
                     float *gradient) {
    const mlp_shape *shape = passes->shape;
    const mlp_layer layer = kernel_layer(shape);
    for (size_t k = shape->depth; k-- > 0;) {
        const blasint inputs = (blasint)shape->widths[k], outputs = (blasint)shape->widths[k + 1];
        const float *above = passes->deltas[(k + 1) % 2];
        passes->blas->sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, outputs, inputs + 1, rows,
                            1.0F, above, MLP_CHUNK_ROWS, passes->values[k], MLP_CHUNK_ROWS,
                            adding ? 1.0F : 0.0F, gradient + shape->starts[k], inputs + 1);
        if (k > 0) {
            float *below = passes->deltas[k % 2];
            passes->blas->sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, inputs, rows, outputs,
                                1.0F, parameters + shape->starts[k], inputs + 1, above,
                                MLP_CHUNK_ROWS, 0.0F, below, MLP_CHUNK_ROWS);
            passes->kernel->scale_by_slope(&layer, (mlp_block){shape->widths[k], MLP_CHUNK_ROWS},
                                           passes->values[k], below);
        }
    }
}

double mlp_passes_gradient(mlp_passes *passes, const float *parameters, mv_training_rows rows,
                           float weight, float *gradient) {
    double squares = 0;
    for (size_t first = 0; first < rows.count; first += MLP_CHUNK_ROWS) {
        const mv_training_rows chunk = chunk_at(rows, first);
        forward(passes, parameters, chunk);
        squares += compare(passes, chunk, weight);
        backward(passes, parameters, (blasint)chunk.count, first > 0, gradient);
    }
    return squares;
}

/* check_kernel NAME: compares a kernel's currents, slopes and weight gradients on random networks
 * with plain double arithmetic, and prints a digest of their bits. It needs only the C library.
 * The status is 1 for a wrong number, and 2 if the processor lacks the kernel. */
#include "plugins/model/mlp/gradient.h"
#include "plugins/model/mlp/train/passes.h"
#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 30, ACTIVATIONS = 5, DEPTH = 4, WIDTH = 130, ENDS = 9, ROWS = 150 };
enum { PARAMETERS = DEPTH * WIDTH * (WIDTH + 1) };

typedef struct trial {
    mlp_shape shape;
    size_t rows;
    float plain[PARAMETERS], weights[PARAMETERS], biases[DEPTH][WIDTH], table[ROWS * 2 * ENDS];
    double volts[ROWS * ENDS], amplification[ENDS];
    mv_dense_layer layers[DEPTH];
    mv_dense_network network;
} trial;

static uint64_t digest;

static size_t below(size_t limit) {
    return (size_t)lrand48() % limit;
}

static float within(double limit) {
    return (float)(limit * (2 * drand48() - 1));
}

static void draw_network(trial *it, mv_activation activation) {
    static const size_t widths[] = {1, 4, 7, 8, 9, 16, 17, 33, 48, 64, 65, 80, 90, 96, 97, WIDTH};
    mlp_shape *shape = &it->shape;
    *shape = (mlp_shape){.depth = 1 + below(DEPTH), .activation = activation};
    for (size_t k = 0; k <= shape->depth; k++) {
        shape->widths[k] =
            k % shape->depth == 0 ? 1 + below(ENDS) : widths[below(sizeof widths / sizeof *widths)];
    }
    mlp_shape_measure(shape);
    float *plain = it->plain, *weight = it->weights;
    for (size_t k = 0; k < shape->depth; k++) {
        it->layers[k] =
            (mv_dense_layer){shape->widths[k], shape->widths[k + 1], weight, it->biases[k]};
        for (size_t output = 0; output < shape->widths[k + 1]; output++) {
            for (size_t i = 0; i < shape->widths[k]; i++) {
                *plain++ = *weight++ = within(sqrt(6.0 / (double)shape->widths[k]));
            }
            *plain++ = it->biases[k][output] = within(0.5);
        }
    }
    for (size_t i = 0; i < ENDS; i++) {
        it->amplification[i] = 2.0 + within(1);
    }
    it->network = (mv_dense_network){shape->depth, it->layers, activation, it->amplification};
}

/* Rows that are close together take other tiles than rows that are far apart. */
static void draw_rows(trial *it, double spread) {
    const size_t electrodes = it->shape.widths[0],
                 columns = electrodes + it->shape.widths[it->shape.depth];
    it->rows = 1 + below(ROWS);
    for (size_t i = 0; i < it->rows * columns; i++) {
        it->table[i] = within(i % columns < electrodes ? spread : 1);
        if (i % columns < electrodes) {
            it->volts[i / columns * electrodes + i % columns] = it->table[i];
        }
    }
}

static double activate(mv_activation activation, double x) {
    return activation == MV_RELU      ? fmax(x, 0)
           : activation == MV_ELU     ? (x < 0 ? expm1(x) : x)
           : activation == MV_TANH    ? tanh(x)
           : activation == MV_SIGMOID ? 1 / (1 + exp(-x))
                                      : fmin(fmax(x, -1), 1);
}

typedef struct pass {
    double values[DEPTH + 1][WIDTH], slopes[DEPTH + 1][WIDTH], deltas[DEPTH + 1][WIDTH];
} pass;

static void go_forward(const trial *it, size_t row, pass *at) {
    const double step = 1e-9;
    memcpy(at->values[0], it->volts + row * it->shape.widths[0],
           it->shape.widths[0] * sizeof(double));
    for (size_t k = 0; k < it->shape.depth; k++) {
        const mv_dense_layer *layer = &it->layers[k];
        for (size_t output = 0; output < layer->outputs; output++) {
            double sum = layer->bias[output];
            for (size_t i = 0; i < layer->inputs; i++) {
                sum += at->values[k][i] * layer->weight[output * layer->inputs + i];
            }
            const double activated = activate(it->shape.activation, sum);
            at->values[k + 1][output] = k + 1 < it->shape.depth ? activated : sum;
            at->slopes[k + 1][output] =
                (activate(it->shape.activation, sum + step) - activated) / step;
        }
    }
}

static void go_back(const trial *it, pass *at) {
    for (size_t k = it->shape.depth; k-- > 0;) {
        const mv_dense_layer *layer = &it->layers[k];
        for (size_t i = 0; i < layer->inputs; i++) {
            double sum = 0;
            for (size_t output = 0; output < layer->outputs; output++) {
                sum += at->deltas[k + 1][output] * layer->weight[output * layer->inputs + i];
            }
            at->deltas[k][i] = k > 0 ? sum * at->slopes[k][i] : sum;
        }
    }
}

static void expect(const char *what, double found, double expected) {
    if (!(fabs(found - expected) <= 1e-4 * (1 + fabs(expected)))) {
        printf("%s is %.9g, not %.9g\n", what, found, expected);
        exit(1);
    }
    uint64_t bits;
    memcpy(&bits, &(double){found + 0.0}, sizeof bits);
    digest = (digest ^ bits ^ digest >> 29) * UINT64_C(0x9E3779B97F4A7C15);
}

static void check_slopes(const trial *it, const mlp_kernel *kernel) {
    static const size_t in_order[ENDS] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    static double currents[ROWS * ENDS];
    static float slopes[ROWS * ENDS * ENDS];
    const size_t depth = it->shape.depth, electrodes = it->shape.widths[0],
                 readouts = it->shape.widths[depth];
    mlp_network *forward = mlp_network_pack(&it->network, kernel, MLP_FORWARD);
    mlp_network *backward = mlp_network_pack(&it->network, kernel, MLP_BACKWARD);
    const size_t bytes = mlp_gradient_workspace_size(forward);
    float *workspace = memset(mlp_allocate(bytes / sizeof(float)), UINT8_MAX, bytes); /* NaN */
    const mv_batch batch = {.size = sizeof batch,
                            .layout = {.control_count = electrodes, .controls = in_order},
                            .genomes = it->rows,
                            .points = 1,
                            .controls = it->volts};
    mlp_differentiate((mlp_gradient){forward, backward}, &batch, 0, it->rows, workspace, currents,
                      slopes);
    static pass at;
    for (size_t row = 0; row < it->rows; row++) {
        go_forward(it, row, &at);
        for (size_t readout = 0; readout < readouts; readout++) {
            expect("a current", currents[row * readouts + readout],
                   at.values[depth][readout] * it->amplification[readout]);
            for (size_t i = 0; i < readouts; i++) {
                at.deltas[depth][i] = i == readout ? it->amplification[i] : 0;
            }
            go_back(it, &at);
            for (size_t i = 0; i < electrodes; i++) {
                expect("a slope", slopes[(row * readouts + readout) * electrodes + i],
                       at.deltas[0][i]);
            }
        }
    }
    free(workspace);
    mlp_network_free(forward);
    mlp_network_free(backward);
}

/* Adds to `gradient`, which is plain, and returns the row's squared error. */
static double add_gradient(const trial *it, size_t row, double weight, double *gradient) {
    const size_t *widths = it->shape.widths, depth = it->shape.depth;
    static pass at;
    go_forward(it, row, &at);
    double squares = 0;
    for (size_t i = 0; i < widths[depth]; i++) {
        const double miss =
            at.values[depth][i] - it->table[row * (widths[0] + widths[depth]) + widths[0] + i];
        at.deltas[depth][i] = 2 * weight * miss;
        squares += miss * miss;
    }
    go_back(it, &at);
    for (size_t k = 0; k < depth; k++) {
        for (size_t output = 0; output < widths[k + 1]; output++) {
            for (size_t i = 0; i <= widths[k]; i++) {
                *gradient++ += at.deltas[k + 1][output] * (i < widths[k] ? at.values[k][i] : 1);
            }
        }
    }
    return squares;
}

static void check_training(const trial *it, const mlp_kernel *kernel) {
    const mlp_shape *shape = &it->shape;
    const mlp_offsets ends = shape->starts[shape->depth];
    float *forward = mlp_allocate(2 * ends.forward + ends.backward);
    float *gradient = forward + ends.forward, *backward = gradient + ends.forward;
    mlp_plain_to_forward(shape, it->plain, forward);
    for (size_t k = 0; k < shape->depth; k++) {
        mlp_forward_to_backward(shape, k, forward, backward);
    }
    static double expected[PARAMETERS];
    static float found[PARAMETERS];
    memset(expected, 0, ends.plain * sizeof *expected);
    const float weight = 1.0F / (float)it->rows;
    uint32_t picks[ROWS];
    double squares = 0;
    for (size_t row = 0; row < it->rows; row++) {
        picks[row] = (uint32_t)(it->rows - 1 - row);
        squares += add_gradient(it, row, weight, expected);
    }
    mlp_passes *passes = mlp_passes_new(shape, kernel);
    for (int call = 0; call < 2; call++) { /* the second must not add to the first */
        expect("the error",
               mlp_passes_gradient(passes, forward, backward,
                                   (mv_training_rows){it->table, picks, it->rows}, weight,
                                   gradient),
               squares);
    }
    mlp_forward_to_plain(shape, gradient, found);
    for (size_t i = 0; i < ends.plain; i++) {
        expect("a weight's gradient", found[i], expected[i]);
    }
    mlp_passes_free(passes);
    free(forward);
}

int main(int count, char **words) {
    const mlp_kernel *kernel = count > 1 ? mlp_kernel_named(words[1]) : NULL;
    if (!kernel) {
        return 2;
    }
    srand48(1);
    static trial it;
    for (size_t i = 0; i < TRIALS; i++) {
        draw_network(&it, i % 2 ? MV_RELU : (mv_activation)(i / 2 % ACTIVATIONS));
        draw_rows(&it, i % 4 < 2 ? 1 : 0.05);
        check_slopes(&it, kernel);
        check_training(&it, kernel);
    }
    printf("%016jx\n", (uintmax_t)digest);
    return 0;
}

/* Every layer's gradient against finite differences, on a smooth device of two read-outs. */
#include "tests/support/support.h"

#include "common/formats/surrogate.h"
#include "common/numeric/matrix.h"
#include "core/network/network.h"

enum { ELECTRODES = 5, HIDDEN = 6, READOUTS = 2, ROWS = 6 };

static mv_error error;

static void fill(mv_random *random, float *values, size_t count, double reach) {
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)mv_random_between(random, -reach, reach);
    }
}

static const char *smooth_model(void) {
    mv_random random = test_random("model");
    float numbers[(ELECTRODES + 1) * HIDDEN + (HIDDEN + 1) * READOUTS];
    fill(&random, numbers, G_N_ELEMENTS(numbers), 1);
    const float *second = numbers + (ELECTRODES + 1) * HIDDEN;
    const mv_dense_layer layers[] = {{ELECTRODES, HIDDEN, numbers, numbers + ELECTRODES * HIDDEN},
                                     {HIDDEN, READOUTS, second, second + HIDDEN * READOUTS}};
    const mv_range ranges[ELECTRODES] = {{-1, 1}, {-1.2, 0.6}, {-0.7, 0.3}, {0, 1}, {-1, 1}};
    const char *path = test_file("model.safetensors", "", -1);
    assert_ok(mv_surrogate_save(path, &(mv_dense_network){2, layers, MV_TANH, (double[]){1, 2}},
                                ranges, NULL, &error));
    return path;
}

static double weighted_sum(mv_network *network, const mv_pass *pass, const float *inputs,
                           const float *weights) {
    const float *outputs;
    assert_ok(mv_network_forward(network, pass, inputs, &outputs, &error));
    double sum = 0;
    for (size_t i = 0; i < pass->rows * mv_network_width(network); i++) {
        sum += (double)outputs[i] * weights[i];
    }
    return sum;
}

/* The layer under test stands after a `scale`, whose gradient shows what it passes back. A kink, as
 * of a clamp or a maximum, may lie within a step of a few values. */
static void check_gradient(const char *layers, mv_row_shape shape, size_t rows, size_t stride) {
    g_autofree char *yaml = g_strdup_printf(
        "{model: {plugin: mlp, file: '%s'}, network: [scale, %s]}", smooth_model(), layers);
    g_autoptr(mv_config) config = NULL;
    g_autoptr(mv_device) device = NULL;
    g_autoptr(mv_network) network = NULL;
    assert_ok(mv_config_parse(test_runtime(), yaml, NULL, &config, &error));
    assert_ok(mv_device_open(test_runtime(), config, &device, &error));
    assert_ok(mv_network_new(config, device, shape, &network, &error));
    mv_random random = test_random(layers);
    g_autofree float *inputs = g_new(float, rows *mv_row_size(shape)),
                     *weights = g_new(float, rows *mv_network_width(network));
    fill(&random, inputs, rows * mv_row_size(shape), rows > ROWS ? 0.9 : 1.2);
    fill(&random, weights, rows * mv_network_width(network), 1);
    const mv_pass pass = {.rows = rows, .learning = 0.5};
    assert_ok(mv_network_initialise(network, &pass, inputs, NULL, &random, &error));
    weighted_sum(network, &pass, inputs, weights);
    assert_ok(mv_network_backward(network, &pass, inputs, weights, &error));
    size_t checked = 0, wrong = 0, moving = 0;
    for (size_t i = 0; i < network->count; i += stride) {
        const float value = network->values[i], step = 2e-3F;
        network->values[i] = value + step;
        const double above = weighted_sum(network, &pass, inputs, weights);
        network->values[i] = value - step;
        const double slope = (above - weighted_sum(network, &pass, inputs, weights)) / (2 * step);
        network->values[i] = value;
        wrong += fabs(slope - network->gradient[i]) > 1e-3 * (double)rows + 0.01 * fabs(slope);
        moving += fabs(slope) > 0.01;
        checked++;
    }
    if (wrong > checked / 20 || moving < checked / 3) {
        fail_msg("%s: %zu of %zu derivatives are wrong, and %zu are not 0", layers, wrong, checked,
                 moving);
    }
}

static void flat_layers(void **state) {
    static const char *const layers[] = {
        "{layer: dnpu, nodes: 3}",
        "{layer: dnpu, nodes: 2, inputs: [4, 0, 2]}",
        "batch_norm",
        "scale",
        "relu",
        "{layer: linear, outputs: 29}, {layer: linear, outputs: 3}",
        "{layer: linear, outputs: 2}, {layer: dnpu, nodes: 2}, scale, {layer: dnpu, nodes: 2}"};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        check_gradient(layers[i], (mv_row_shape){.channels = 6}, ROWS, 1);
    }
}

static void layers_of_images(void **state) {
    static const char *const layers[] = {
        "{layer: conv, channels: 2, kernel: 2}",
        "{layer: conv, channels: 1, kernel: 3, stride: 2, padding: 1, inputs: [0, 1, 3]}",
        "batch_norm", "{layer: pool, size: 2}", "{layer: linear, outputs: 2}"};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        check_gradient(layers[i], (mv_row_shape){2, 4, 5}, ROWS, 1);
    }
}

static void a_layer_with_too_many_slopes_to_keep(void **state) {
    check_gradient("{layer: conv, channels: 4, kernel: 2}", (mv_row_shape){1, 20, 20}, 160, 37);
}

static float *floats_at(const json_t *object, const char *key, size_t *count) {
    const json_t *list = json_object_get(object, key);
    float *values = g_new(float, *count = json_array_size(list));
    for (size_t i = 0; i < *count; i++) {
        values[i] = (float)json_number_value(json_array_get(list, i));
    }
    return values;
}

static const char *model_of(const json_t *model) {
    size_t count;
    g_autofree float *numbers = floats_at(model, "parameters", &count);
    const float *second = numbers + (ELECTRODES + 1) * HIDDEN;
    const mv_dense_layer layers[] = {{ELECTRODES, HIDDEN, numbers, numbers + ELECTRODES * HIDDEN},
                                     {HIDDEN, 1, second, second + HIDDEN}};
    mv_range ranges[ELECTRODES];
    for (size_t i = 0; i < ELECTRODES; i++) {
        ranges[i] = (mv_range){mv_real_in(mv_json_at(model, "ranges"), 2 * i),
                               mv_real_in(mv_json_at(model, "ranges"), 2 * i + 1)};
    }
    const char *path = test_file("made-up.safetensors", "", -1);
    assert_ok(mv_surrogate_save(
        path,
        &(mv_dense_network){2, layers, MV_RELU, (double[]){mv_real_at(model, "amplification")}},
        ranges, NULL, &error));
    return path;
}

static void nodes_agree_with_brains_py(void **state) {
    g_autoptr(json_t) vectors = test_vectors("layers");
    size_t index, count;
    const json_t *each;
    json_array_foreach(mv_json_at(vectors, "cases"), index, each) {
        g_autofree char *yaml =
            g_strdup_printf("{model: {plugin: mlp, file: '%s'}, network: [%s]}",
                            model_of(mv_json_at(vectors, "model")), mv_text_at(each, "layer"));
        const json_t *shape = mv_json_at(each, "shape");
        g_autoptr(mv_config) config = NULL;
        g_autoptr(mv_device) device = NULL;
        g_autoptr(mv_network) network = NULL;
        assert_ok(mv_config_parse(test_runtime(), yaml, NULL, &config, &error));
        assert_ok(mv_device_open(test_runtime(), config, &device, &error));
        assert_ok(mv_network_new(
            config, device,
            (mv_row_shape){mv_size_in(shape, 0), mv_size_in(shape, 1), mv_size_in(shape, 2)},
            &network, &error));
        g_autofree float *inputs = floats_at(each, "inputs", &count),
                         *weights = floats_at(each, "weights", &count);
        const mv_pass pass = {.rows = mv_size_at(each, "rows"), .learning = 1};
        assert_int_equal(count, pass.rows * mv_network_width(network));
        g_autofree float *controls = floats_at(each, "controls", &count);
        assert_int_equal(count, network->count);
        memcpy(network->values, controls, count * sizeof *controls);
        const float *outputs;
        assert_ok(mv_network_forward(network, &pass, inputs, &outputs, &error));
        for (size_t i = 0; i < pass.rows * mv_network_width(network); i++) {
            assert_close(outputs[i], mv_real_in(mv_json_at(each, "outputs"), i), 1e-4);
        }
        assert_ok(mv_network_backward(network, &pass, inputs, weights, &error));
        for (size_t i = 0; i < count; i++) {
            assert_close(network->gradient[i], mv_real_in(mv_json_at(each, "by_controls"), i),
                         1e-4);
        }
    }
    assert_int_equal(index, 2);
}

static void products_of_any_shape(void **state) {
    mv_random random = test_random("products");
    for (size_t trial = 0; trial < 200; trial++) {
        const size_t rows = 1 + mv_random_below(&random, 9),
                     columns = 1 + mv_random_below(&random, 60),
                     depth = 1 + mv_random_below(&random, 30);
        g_autofree float *left = g_new(float, rows *depth), *right = g_new(float, depth *columns);
        g_autofree float *plain = g_new(float, rows *columns),
                         *transposed = g_new(float, rows *columns);
        fill(&random, left, rows * depth, 1);
        fill(&random, right, depth * columns, 1);
        mv_multiply(rows, columns, depth, left, 1, rows, right, plain);
        mv_multiply_by_transposed(rows, columns, depth, left, right, transposed);
        for (size_t i = 0; i < rows * columns; i++) {
            double sums[2] = {0};
            for (size_t k = 0; k < depth; k++) {
                sums[0] += (double)left[k * rows + i / columns] * right[k * columns + i % columns];
                sums[1] += (double)left[i / columns * depth + k] * right[i % columns * depth + k];
            }
            assert_close(plain[i], sums[0], 1e-5);
            assert_close(transposed[i], sums[1], 1e-5);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_layers), cmocka_unit_test(layers_of_images),
        cmocka_unit_test(a_layer_with_too_many_slopes_to_keep),
        cmocka_unit_test(nodes_agree_with_brains_py), cmocka_unit_test(products_of_any_shape)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

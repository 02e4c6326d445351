/* Whole passes of networks on a PoCL device, against the host's own layers. */
#include "spy.h"
#include "tests/support/networks.h"

#include "common/numeric/moments.h"
#include "core/network/network.h"

enum { ROWS = 11 };

static mv_error error;

typedef struct rig {
    mv_config *config;
    mv_device *device;
    mv_network *network;
    float *inputs, *by_outputs;
    const float *outputs;
    mv_pass pass;
} rig;

static void rig_clear(rig *self) {
    mv_network_free(self->network);
    mv_device_free(self->device);
    mv_config_free(self->config);
    g_free(self->inputs);
    g_free(self->by_outputs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rig, rig_clear)

static float *random_floats(mv_random *random, size_t count) {
    float *numbers = g_new(float, count);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (float)mv_random_between(random, -1.2, 1.2);
    }
    return numbers;
}

/* A device of two read-outs with uneven ranges. Whatever the backend, the numbers are the same. */
static rig open_rig(const char *backend, const char *model, const char *layers, mv_row_shape shape,
                    size_t rows) {
    mv_random random = test_random(layers);
    g_autofree char *yaml = g_strdup_printf(
        "{model: {plugin: mlp, file: '%s', %s}, backend: {plugin: %s}, network: [%s], device: "
        "{ranges: [[-1, 1], [-0.9, 0.6], [-0.7, 0.3], [0, 1], [-1, 1]]}}",
        test_network_file(&random, 2, (size_t[]){5, 9, 2}, MV_TANH), model, backend, layers);
    rig made = {.pass = {.rows = rows, .learning = 0.25}};
    assert_ok(mv_config_parse(test_runtime(), yaml, NULL, &made.config, &error));
    assert_ok(mv_device_open(test_runtime(), made.config, &made.device, &error));
    assert_ok(mv_network_new(made.config, made.device, shape, &made.network, &error));
    made.inputs = random_floats(&random, rows * mv_row_size(shape));
    made.by_outputs = random_floats(&random, rows * mv_network_width(made.network));
    assert_ok(mv_network_initialise(made.network, &made.pass, made.inputs, NULL, &random, &error));
    return made;
}

static mv_status step(rig *self) {
    MV_TRY(mv_network_forward(self->network, &self->pass, self->inputs, &self->outputs, &error));
    return self->pass.learning > 0 ? mv_network_backward(self->network, &self->pass, self->inputs,
                                                         self->by_outputs, &error)
                                   : MV_OK;
}

static void assert_alike(const char *what, const float *expected, const float *got, size_t count) {
    float largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmaxf(largest, fabsf(expected[i]));
    }
    assert_true(largest > 0);
    for (size_t i = 0; i < count; i++) {
        if (!(fabsf(expected[i] - got[i]) <= 2e-4F * largest)) {
            fail_msg("%s: number %zu is %g, not %g", what, i, got[i], expected[i]);
        }
    }
}

static void assert_same_steps(rig *host, rig *card, const char *what) {
    const size_t count = host->network->count;
    memcpy(card->network->values, host->network->values, count * sizeof(float));
    for (int learning = 1; learning >= 0; learning--) {
        host->pass.learning = card->pass.learning = learning * 0.25;
        assert_ok(step(host));
        assert_ok(step(card));
        assert_alike(what, host->outputs, card->outputs,
                     host->pass.rows * mv_network_width(host->network));
        assert_alike(what, host->network->values, card->network->values, count);
        assert_alike(what, host->network->gradient, card->network->gradient, count);
    }
}

#define FLAT                                                                                       \
    "scale, {layer: linear, outputs: 9}, batch_norm, {layer: dnpu, nodes: 3, inputs: [4, 0, 2]}, " \
    "relu, "                                                                                       \
    "{layer: linear, outputs: 2}, {layer: dnpu, nodes: 3}, batch_norm"
#define IMAGE                                                                                      \
    "scale, {layer: conv, kernel: 3, channels: 2, inputs: [2, 3, 4], padding: 1}, batch_norm, "    \
    "{layer: pool, size: 2}, {layer: conv, kernel: 2, stride: 2, channels: 3}, {layer: linear, "   \
    "outputs: 3}"

static void every_layer_matches_the_host(void **state) {
    static const char *const backends[] = {
        "opencl", "opencl, tuning: gpu", "opencl, max_batch_size: 10",
        "opencl, max_batch_size: 3000", "opencl, devices: [0, 1]"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(backends); i++) {
        const char *layers = i % 2 ? IMAGE : FLAT,
                   *model = i / 2 % 2 ? "clipping: [-0.4, 0.5]" : "";
        const mv_row_shape shape = i % 2 ? (mv_row_shape){2, 7, 9} : (mv_row_shape){.channels = 6};
        g_auto(rig) host = open_rig("cpu", model, layers, shape, ROWS);
        g_auto(rig) card = open_rig(backends[i / 2], model, layers, shape, ROWS);
        assert_same_steps(&host, &card, backends[i / 2]);
    }
}

static void no_signal_between_layers_crosses_to_the_host(void **state) {
    const mv_row_shape shape = {2, 7, 9};
    g_auto(rig) card = open_rig("opencl", "", IMAGE, shape, ROWS);
    assert_ok(step(&card));
    spy_reset(NULL);
    assert_ok(step(&card));
    const mv_network *network = card.network;
    const size_t both_ways = network->count + ROWS * mv_network_width(network),
                 constants = 2 * 5 + 2;
    assert_int_equal(spy.bytes_sent / sizeof(float),
                     both_ways + constants + ROWS * mv_row_size(shape));
    assert_int_equal(spy.bytes_returned[0] / sizeof(float),
                     both_ways + network->counts[MV_STATISTIC]);
    assert_int_equal(spy.buffers_made, 0);
}

static void noise_is_gaussian_and_follows_its_key_whatever_the_pieces(void **state) {
    enum { MANY = 5000, OUTPUTS = 4 * MANY };
    const char *layers = "{layer: dnpu, nodes: 2}";
    const mv_row_shape shape = {.channels = 2};
    g_auto(rig) quiet = open_rig("opencl", "", layers, shape, MANY);
    g_auto(rig) whole = open_rig("opencl", "noise_std: 3", layers, shape, MANY);
    g_auto(rig) pieces =
        open_rig("opencl, max_batch_size: 999", "noise_std: 3", layers, shape, MANY);
    assert_ok(step(&quiet));
    assert_ok(step(&whole));
    assert_ok(step(&pieces));
    assert_memory_equal(whole.outputs, pieces.outputs, OUTPUTS * sizeof(float));
    pieces.pass.noise++;
    assert_ok(step(&pieces));
    mv_moments noise = {0};
    double tails = 0, with_next = 0, with_other_key = 0, before = 0;
    for (size_t i = 0; i < OUTPUTS; i++) {
        const double drawn = (whole.outputs[i] - quiet.outputs[i]) / 3;
        mv_moments_add(&noise, drawn);
        tails += fabs(drawn) > 1.96;
        with_next += drawn * before;
        with_other_key += drawn * (pieces.outputs[i] - quiet.outputs[i]) / 3;
        before = drawn;
    }
    assert_float_equal(noise.mean, 0, 0.03);
    assert_float_equal(mv_moments_variance(&noise), 1, 0.04);
    assert_float_equal(tails / OUTPUTS, 0.05, 0.006);
    assert_float_equal(with_next / OUTPUTS, 0, 0.03);
    assert_float_equal(with_other_key / OUTPUTS, 0, 0.03);
}

static void works_again_after_a_failure_anywhere(void **state) {
    const mv_row_shape shape = {.channels = 6};
    g_auto(rig) host = open_rig("cpu", "", FLAT, shape, ROWS);
    g_auto(rig) card = open_rig("opencl", "", FLAT, shape, ROWS);
    size_t *const faults[] = {&spy.failing_buffer, &spy.failing_launch};
    for (size_t fault = 0; fault < 2; fault++) {
        size_t failures = 0;
        for (bool failed = true; failed; failures += failed) {
            spy_reset(NULL);
            *faults[fault] = failures + 1;
            failed = step(&card) != MV_OK;
            assert_true(!failed || strstr(error.message, "too little memory is free"));
        }
        assert_true(failures > 5);
    }
    spy_reset(NULL);
    assert_same_steps(&host, &card, "after failures");
}

int main(void) {
    spy_on_two_pocl_devices();
    const struct CMUnitTest tests[] = {
        SPIED(every_layer_matches_the_host), SPIED(no_signal_between_layers_crosses_to_the_host),
        SPIED(noise_is_gaussian_and_follows_its_key_whatever_the_pieces),
        SPIED(works_again_after_a_failure_anywhere)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

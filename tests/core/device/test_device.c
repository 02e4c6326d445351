#include "tests/support/networks.h"

#include "core/device/device.h"

enum { GENOMES = 12, POINTS = 3, CONTROLS = 5 };
static const double inputs[POINTS][2] = {{-1, 1}, {0.5, 0.2}, {1, -1}};
static mv_error error;

typedef struct bench {
    mv_config *config;
    mv_device *device;
    mv_layout layout;
} bench;

static bench open_bench(const char *override) {
    bench made;
    assert_ok(mv_config_parse(test_runtime(), "model: {plugin: hopping, acceptors: 8}",
                              (const char *[]){override, NULL}, &made.config, &error));
    assert_ok(mv_device_open(test_runtime(), made.config, &made.device, &error));
    assert_ok(mv_device_layout(made.device, &made.layout, &error));
    return made;
}

static void close_bench(bench *it) {
    mv_device_free(it->device);
    mv_config_free(it->config);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bench, close_bench)

static mv_request request_of(const bench *it, const double *controls, size_t first, size_t count,
                             double *currents) {
    return (mv_request){.batch = {sizeof(mv_batch), it->layout, count, POINTS,
                                  controls + first * CONTROLS, *inputs, first},
                        .seed = 5,
                        .currents = currents + first * POINTS};
}

/* The binary hasher gives most of these genomes the same key. */
static void no_hasher_or_cache_size_changes_an_output(void **state) {
    static const char *const hashers[] = {"siphash", "{plugin: binary, num_bits: 5}"};
    g_auto(bench) plain = open_bench(NULL);
    mv_random random = test_random("cache");
    for (size_t round = 0; round < 4; round++) {
        g_auto(bench) cached = open_bench(round < 2 ? "cache.entries=3" : NULL);
        g_autoptr(mv_instance) hasher = NULL;
        assert_ok(
            mv_instance_open(test_runtime(), MV_HASHER, hashers[round % 2], NULL, &hasher, &error));
        mv_device_cache(cached.device, hasher, *inputs, POINTS, CONTROLS);
        for (size_t batch = 0; batch < 20; batch++) {
            double controls[GENOMES * CONTROLS], expected[GENOMES * POINTS], got[GENOMES * POINTS];
            for (size_t i = 0; i < G_N_ELEMENTS(controls); i++) {
                controls[i] = i % CONTROLS < 2 ? 0.3 * (double)mv_random_below(&random, 3) : 0.1;
            }
            const mv_request whole = request_of(&plain, controls, 0, GENOMES, expected);
            const mv_request parts[] = {request_of(&cached, controls, 0, 5, got),
                                        request_of(&cached, controls, 5, GENOMES - 5, got)};
            assert_ok(mv_device_evaluate(plain.device, &whole, 1, &error));
            assert_ok(mv_device_evaluate(cached.device, parts, 2, &error));
            assert_memory_equal(got, expected, sizeof got);
        }
        const mv_device_counts counts = mv_device_count(cached.device);
        assert_true(counts.cache_hits > 0);
        assert_int_equal(counts.measurements + counts.cache_hits * POINTS, 20 * GENOMES * POINTS);
    }
}

static void noise_depends_on_the_evaluation_and_not_on_the_batch(void **state) {
    enum { MANY = 1000 };
    static double controls[MANY * CONTROLS], together[MANY * POINTS], apart[MANY * POINTS];
    g_auto(bench) noisy = open_bench("model.noise_std=0.5");
    const mv_request whole = request_of(&noisy, controls, 0, MANY, together);
    assert_ok(mv_device_evaluate(noisy.device, &whole, 1, &error));
    for (size_t first = 0; first < MANY; first += 125) {
        const mv_request part = request_of(&noisy, controls, first, 125, apart);
        assert_ok(mv_device_evaluate(noisy.device, &part, 1, &error));
    }
    assert_memory_equal(together, apart, sizeof apart);
    double squares = 0;
    for (size_t i = POINTS; i < G_N_ELEMENTS(apart); i++) {
        squares += pow(apart[i] - apart[i - POINTS], 2);
    }
    assert_close(sqrt(squares / 2 / (MANY - 1) / POINTS), 0.5, 0.03);
}

static void slopes_are_zero_where_clipped_and_noise_is_as_usual(void **state) {
    enum { ROWS = 200, ELECTRODES = 3 };
    mv_random random = test_random("slopes");
    g_autofree char *yaml =
        g_strdup_printf("model: {plugin: mlp, file: '%s', noise_std: 0.01}",
                        test_network_file(&random, 2, (size_t[]){ELECTRODES, 20, 1}, MV_TANH));
    g_autofree mv_batch *batch = test_random_batch(&random, ELECTRODES, 0, ROWS, 1);
    double plain[ROWS], currents[ROWS];
    float slopes[2][ROWS][ELECTRODES];
    g_autofree char *clipping = NULL;
    size_t clipped = 0;
    for (size_t round = 0; round < 2; round++) {
        g_auto(bench) it = {0};
        assert_ok(mv_config_parse(test_runtime(), yaml, (const char *[]){clipping, NULL},
                                  &it.config, &error));
        assert_ok(mv_device_open(test_runtime(), it.config, &it.device, &error));
        assert_true(mv_device_has_slopes(it.device));
        const mv_request requests[] = {
            {.batch = *batch, .currents = plain},
            {.batch = *batch, .currents = currents, .slopes = *slopes[round]}};
        assert_ok(mv_device_evaluate(it.device, requests, 2, &error));
        assert_memory_equal(currents, plain, sizeof plain);
        if (round == 0) {
            clipping = g_strdup_printf("device.clipping=[-1000, %.17g]", (plain[0] + plain[1]) / 2);
            continue;
        }
        for (size_t row = 0; row < ROWS; row++) {
            const bool flat = currents[row] == mv_device_describe(it.device)->clipping->high;
            clipped += flat;
            for (size_t i = 0; i < ELECTRODES; i++) {
                assert_true(slopes[0][row][i] != 0);
                assert_close(slopes[1][row][i], flat ? 0 : slopes[0][row][i], 0);
            }
        }
    }
    assert_in_range(clipped, 1, ROWS - 1);
    g_auto(bench) hopping = open_bench(NULL);
    assert_false(mv_device_has_slopes(hopping.device));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_hasher_or_cache_size_changes_an_output),
        cmocka_unit_test(noise_depends_on_the_evaluation_and_not_on_the_batch),
        cmocka_unit_test(slopes_are_zero_where_clipped_and_noise_is_as_usual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/support/support.h"

#include <matevo/ask_tell.h>
#include <matevo/device.h>

#define SURROGATE "model: {plugin: mlp, file: '" SOURCE_DIR "/configs/hopping.safetensors'}\n"

static mv_error error;

/* The lowest fitness of any genome asked for, by mv_ask_tell_score. */
static double iterate(mv_ask_tell *search, mv_device *device, bool by_fitness) {
    const mv_ask_tell_shape shape = mv_ask_tell_shape_of(search);
    size_t genomes;
    const double *controls;
    assert_ok(mv_ask_tell_ask(search, &genomes, &controls, &error));
    const size_t rows = genomes * shape.points;
    g_autofree double *volts = g_new(double, (rows * shape.electrodes));
    g_autofree double *outputs = g_new(double, rows), *fitness = g_new(double, genomes);
    mv_ask_tell_volts(search, genomes, controls, volts);
    assert_ok(mv_device_measure(device, rows, volts, outputs, &error));
    assert_ok(mv_ask_tell_score(search, genomes, controls, outputs, fitness, &error));
    assert_ok(
        mv_ask_tell_tell(search, by_fitness ? NULL : outputs, by_fitness ? fitness : NULL, &error));
    assert_refused(mv_ask_tell_tell(search, outputs, NULL, &error), "ask first");
    double lowest = INFINITY;
    for (size_t i = 0; i < genomes; i++) {
        lowest = fmin(lowest, fitness[i]);
    }
    return lowest;
}

static void assert_improves(const char *optimizer, bool by_fitness) {
    mv_config *config;
    mv_device *device;
    mv_ask_tell *search;
    assert_ok(mv_config_parse(test_runtime(),
                              SURROGATE "task: {kind: ring, samples: 20}\ncriterion: mse",
                              (const char *[]){optimizer, NULL}, &config, &error));
    assert_ok(mv_device_open(test_runtime(), config, &device, &error));
    assert_ok(mv_ask_tell_open(test_runtime(), config, &search, &error));
    const double first = iterate(search, device, by_fitness);
    double lowest = first;
    for (size_t i = 1; i < 12; i++) {
        lowest = fmin(lowest, iterate(search, device, by_fitness));
    }
    g_autofree char *text = mv_ask_tell_describe(search);
    json_t *result = json_loads(text, 0, NULL);
    const double best =
        json_real_value(json_object_get(json_object_get(result, "best"), "fitness"));
    assert_int_equal(json_integer_value(json_object_get(result, "iterations")), 12);
    assert_true(lowest < first && best >= lowest && (best == lowest || !by_fitness));
    json_decref(result);
    mv_ask_tell_free(search);
    mv_device_free(device);
    mv_config_free(config);
}

static void a_loss_falls_when_it_is_told_as_fitness(G_GNUC_UNUSED void **state) {
    assert_improves("optimizer=cmaes", true);
}

static void a_loss_falls_along_gradients_on_subsets(G_GNUC_UNUSED void **state) {
    assert_improves("optimizer={plugin: adam, batch_size: 6}", false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loss_falls_when_it_is_told_as_fitness),
        cmocka_unit_test(a_loss_falls_along_gradients_on_subsets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What holds for every optimizer. The driver checks each voltage against its range. */
#include "driver.h"

static const double targets[] = {0, 1, 0, 0, 1, 1, 0};

typedef struct variant {
    const char *yaml;
    double labelling_gap, goal_gap, noise;
    bool scored;
    const mv_range *clipping;
} variant;

#define LEAN_BAYES "{plugin: bayes, memory: 16, candidates: 64, patience: 30}"

/* Every optimizer with its default options is added to these. */
static variant variants[64] = {
    {"{plugin: cmaes, tolerance: 1}"}, /* restarts soon */
    {"{plugin: adam, starts: 3, patience: 2}"},
    {"{plugin: adam, starts: 2, gradient: perturbation, batch_size: 4}"},
    {"{plugin: atlas, hasher: {plugin: projection, components: 3, resolution: 5}}"},
    {"atlas", .labelling_gap = 1},
    {"atlas", .labelling_gap = 1, .noise = 0.3, .clipping = &(const mv_range){-5, 5}},
    {LEAN_BAYES, .scored = true},
    {LEAN_BAYES, .scored = true, .goal_gap = 20},
    {LEAN_BAYES, .scored = true, .goal_gap = 1, .noise = 0.3, .clipping = &(const mv_range){-5, 5}},
};

static int add_every_optimizer(void **state) {
    variant *next = variants;
    while (next->yaml) {
        next++;
    }
    for (const char *const *name = mv_plugin_names(test_runtime(), MV_OPTIMIZER); *name; name++) {
        next++->yaml = *name;
    }
    return 0;
}

static void open_variant(driver *search, const variant *kind, test_device *device,
                         size_t controls) {
    *search = (driver){.device = device,
                       .problem = {.control_count = controls,
                                   .points = G_N_ELEMENTS(targets),
                                   .targets = kind->labelling_gap > 0 ? NULL : targets,
                                   .two_classes = true,
                                   .labelling_gap = kind->labelling_gap,
                                   .gradients = true,
                                   .clipping = kind->clipping},
                       .range = {-0.7, 1.3},
                       .noise = kind->noise};
    if (kind->scored) {
        driver_aim(search, targets, kind->goal_gap);
    }
    driver_open(search, kind->yaml);
}

static void a_search_loaded_at_every_step_asks_for_the_same_genomes(void **state) {
    for (size_t i = 0; variants[i].yaml; i++) {
        driver straight, resumed;
        open_variant(&straight, &variants[i], waves, 2);
        open_variant(&resumed, &variants[i], waves, 2);
        for (size_t step = 0; step < 40; step++) {
            g_autoptr(GBytes) saved = driver_save(&resumed);
            const driver before = resumed;
            driver_close(&resumed);
            open_variant(&resumed, &variants[i], waves, 2);
            assert_true(driver_load(&resumed, saved));
            resumed.random = before.random;
            resumed.digest = before.digest;
            assert_true(driver_step(&straight) && driver_step(&resumed));
            assert_int_equal(resumed.digest, straight.digest);
        }
        driver_close(&straight);
        driver_close(&resumed);
    }
}

static void a_state_that_is_cut_short_is_refused(void **state) {
    mv_random random = test_random("cuts");
    for (size_t i = 0; variants[i].yaml; i++) {
        driver search;
        open_variant(&search, &variants[i], waves, 3);
        driver_reach(&search, INFINITY, 100);
        g_autoptr(GBytes) saved = driver_save(&search);
        driver_close(&search);
        for (size_t round = 0; round < 20; round++) {
            const size_t size = mv_random_below(&random, g_bytes_get_size(saved));
            g_autoptr(GBytes) cut = g_bytes_new_from_bytes(saved, 0, size);
            open_variant(&search, &variants[i], waves, 3);
            assert_false(driver_load(&search, cut));
            driver_close(&search);
        }
    }
}

static double never_usable(driver *search, const double *controls, double *outputs,
                           double *gradient) {
    outputs[0] = gradient[0] = NAN;
    return NAN;
}

static double flat(driver *search, const double *controls, double *outputs, double *gradient) {
    outputs[0] = 1;
    return 0;
}

static double enormous(driver *search, const double *controls, double *outputs, double *gradient) {
    waves(search, controls, outputs, gradient);
    outputs[1] *= 1e300;
    gradient[0] = controls[0] > 0 ? INFINITY : NAN;
    return outputs[1];
}

static void hostile_devices_never_push_a_voltage_out_of_range(void **state) {
    test_device *const devices[] = {never_usable, flat, enormous};
    for (size_t i = 0; variants[i].yaml; i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(devices); k++) {
            driver search;
            open_variant(&search, &variants[i], devices[k], k == 1 ? 1 : 3);
            assert_false(driver_reach(&search, INFINITY, 150));
            assert_true(search.evaluations >= 150);
            driver_close(&search);
        }
    }
}

static double partly_usable(driver *search, const double *controls, double *outputs,
                            double *gradient) {
    return controls[0] < 0.5 ? NAN : sphere(search, controls, outputs, gradient);
}

static void unusable_genomes_do_not_mislead(void **state) {
    for (size_t i = 0; variants[i].yaml; i++) {
        if (variants[i].labelling_gap > 0 || variants[i].scored ||
            strcmp(variants[i].yaml, "random") == 0) {
            continue;
        }
        driver search;
        open_variant(&search, &variants[i], partly_usable, 4);
        assert_true(driver_reach(&search, -0.01, 4000)); /* random search needs about 30,000 */
        driver_close(&search);
    }
}

static void random_search_is_uniform(void **state) {
    driver search;
    open_variant(&search, &(variant){"random"}, flat, 1);
    size_t quarters[4] = {0};
    while (search.evaluations < 8000 && driver_step(&search)) {
        for (size_t i = 0; i < search.ask.genomes; i++) {
            quarters[(size_t)((search.ask.controls[i] + 0.7) * 2)]++;
        }
    }
    for (size_t i = 0; i < 4; i++) {
        assert_in_range(quarters[i], 1850, 2150);
    }
    driver_close(&search);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_loaded_at_every_step_asks_for_the_same_genomes),
        cmocka_unit_test(a_state_that_is_cut_short_is_refused),
        cmocka_unit_test(hostile_devices_never_push_a_voltage_out_of_range),
        cmocka_unit_test(unusable_genomes_do_not_mislead),
        cmocka_unit_test(random_search_is_uniform),
    };
    return cmocka_run_group_tests(tests, add_every_optimizer, NULL);
}

/* The numerical parts of atlas, each against a plain reference. */
#include "plugins/optimizer/atlas/outputs.h"
#include "plugins/optimizer/atlas/planner.h"
#include "tests/support/support.h"

enum { CONTROLS = 3, POINTS = 3 };

static const mv_problem small = {
    .control_count = CONTROLS, .points = POINTS, .readouts = 1, .labelling_gap = 1};

static void draw(mv_random *random, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        values[i] = mv_random_uniform(random);
    }
}

static void near_labellings_include_all_that_the_outputs_realise(void **state) {
    mv_random random = test_random("near");
    g_autoptr(mv_instance) hasher = NULL;
    mv_error error;
    assert_ok(mv_instance_open(test_runtime(), MV_HASHER, "binary", NULL, &hasher, &error));
    for (size_t points = 2; points <= MAX_POINTS; points++) {
        const mv_problem problem = {.points = points, .readouts = 1};
        double outputs[MAX_POINTS];
        draw(&random, points, outputs);
        near_labellings near;
        assert_ok(labellings_near(&problem, hasher, outputs, &near, &error));
        size_t realised = 0, listed = 0;
        for (uint64_t labelling = 1; labelling <= labelling_count(&problem); labelling++) {
            realised += labelling_gap(&problem, labelling, outputs) > 0;
        }
        for (size_t i = 0; i < near.count; i++) {
            listed += labelling_gap(&problem, near.keys[i], outputs) > 0;
        }
        assert_int_equal(realised, points - 1);
        assert_int_equal(listed, realised);
        assert_true(near.count <= 5 * points);
    }
}

static void the_nearest_samples_are_those_of_a_full_sort_of_the_latest(void **state) {
    mv_random random = test_random("nearest");
    atlas_samples samples;
    samples_init(&samples, CONTROLS, 1);
    const double stretch[CONTROLS] = {1, 0.5, 2};
    double position[CONTROLS], center[CONTROLS];
    const size_t total = samples.allocated + 100;
    for (size_t i = 0; i < total; i++) {
        draw(&random, CONTROLS, position);
        samples_add(&samples, position, &(double){(double)i}, 1);
    }
    draw(&random, CONTROLS, center);
    g_autofree mv_keyed *all = g_new0(mv_keyed, samples.allocated);
    for (size_t i = 0; i < samples_count(&samples); i++) {
        assert_true(*samples_outputs(&samples, i) >= 100);
        samples_position(&samples, i, position);
        all[i].index = i;
        for (size_t k = 0; k < CONTROLS; k++) {
            all[i].key += pow(stretch[k] * (position[k] - center[k]), 2);
        }
    }
    mv_sort_keyed(all, samples.allocated);
    mv_keyed nearest[30];
    assert_int_equal(samples_nearest(&samples, center, stretch, 30, nearest), 30);
    for (size_t i = 0; i < 30; i++) {
        assert_int_equal(nearest[i].index, all[i].index);
    }
    samples_clear(&samples);
}

/* The last control does nothing. */
static void tilted(const double *position, double *centered) {
    const double outputs[POINTS] = {10 * position[0], 10 * position[1] * position[1], 4};
    outputs_center(&small, outputs, centered);
}

typedef struct fixture {
    mv_random random;
    atlas_samples samples;
    atlas_planner planner;
} fixture;

static int fill_samples(void **state) {
    fixture *with = *state = g_new(fixture, 1);
    with->random = test_random("model");
    samples_init(&with->samples, CONTROLS, POINTS);
    planner_init(&with->planner, &small);
    for (size_t i = 0; i < 200; i++) {
        double position[CONTROLS], centered[POINTS];
        draw(&with->random, CONTROLS, position);
        tilted(position, centered);
        samples_add(&with->samples, position, centered, 1);
    }
    return 0;
}

static int free_samples(void **state) {
    fixture *with = *state;
    samples_clear(&with->samples);
    planner_clear(&with->planner);
    g_free(with);
    return 0;
}

static void the_model_passes_through_its_samples_unless_they_are_noisy(void **state) {
    fixture *with = *state;
    local_model *model = &with->planner.model;
    for (size_t i = 0; i < 20; i++) {
        double position[CONTROLS];
        samples_position(&with->samples, i, position);
        assert_true(local_model_fit(model, &with->samples, position, 1, 0));
        local_model_predict(model, position);
        assert_true(model->uncertainty < 0.01);
        for (size_t point = 0; point < POINTS; point++) { /* the last channel is 1 nA, scaled */
            assert_close(model->values[point] / model->values[POINTS],
                         samples_outputs(&with->samples, i)[point], 0.01);
        }
        assert_true(local_model_fit(model, &with->samples, position, 1, 1));
        local_model_predict(model, position);
        assert_true(model->uncertainty > 0.1);
    }
}

static void the_models_slopes_match_finite_differences(void **state) {
    fixture *with = *state;
    local_model *model = &with->planner.model;
    for (size_t round = 0; round < 30; round++) {
        const size_t control = round % CONTROLS, channel = round % (POINTS + 1);
        double position[CONTROLS];
        draw(&with->random, CONTROLS, position);
        assert_true(local_model_fit(model, &with->samples, position, 1, 0));
        local_model_predict(model, position);
        const double value = model->values[channel], uncertainty = model->uncertainty;
        position[control] += 1e-7;
        local_model_predict(model, position);
        assert_close((model->values[channel] - value) / 1e-7,
                     model->slopes[channel * CONTROLS + control], 1e-3);
        assert_close(log(model->uncertainty / uncertainty) / 1e-7,
                     model->uncertainty_slope[control], 1e-2);
    }
}

static void plans_walk_to_a_solution_and_teach_which_controls_matter(void **state) {
    fixture *with = *state;
    local_model *model = &with->planner.model;
    size_t confident = 0, solved = 0;
    for (size_t round = 0; round < 60; round++) {
        const uint64_t labelling = 1 + round % 6;
        double position[CONTROLS], centered[POINTS], doubt = INFINITY;
        draw(&with->random, CONTROLS, position);
        for (size_t step = 0; step < 20 && doubt > 0.1; step++) {
            assert_true(local_model_fit(model, &with->samples, position, 1, 0));
            doubt = planner_improve(&with->planner, labelling, &with->random, position);
        }
        tilted(position, centered);
        confident += doubt <= 0.1;
        solved += doubt <= 0.1 && labelling_gap(&small, labelling, centered) >= 1;
    }
    assert_true(solved >= 35 && solved + 3 >= confident); /* the others end in a local optimum */
    assert_true(model->influence[2] < 0.8 * model->influence[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(near_labellings_include_all_that_the_outputs_realise),
        cmocka_unit_test(the_nearest_samples_are_those_of_a_full_sort_of_the_latest),
        cmocka_unit_test(the_model_passes_through_its_samples_unless_they_are_noisy),
        cmocka_unit_test(the_models_slopes_match_finite_differences),
        cmocka_unit_test(plans_walk_to_a_solution_and_teach_which_controls_matter),
    };
    return cmocka_run_group_tests(tests, fill_samples, free_samples);
}

#include "tests/support/support.h"
#include <matevo/criterion.h>

enum { MOST_POINTS = 64 };

static const char *const smooth[] = {"corr_fit",
                                     "{plugin: corrsig_fit, center: 1, scale: 0.5}",
                                     "{plugin: corrsig, center: 1, scale: 3}",
                                     "fisher",
                                     "fisher_fit",
                                     "bce",
                                     "gap",
                                     "mse",
                                     "{plugin: sigmoid_nn_distance, bounds: [-2, 2]}"};
static const char *const supervised[] = {"corr_fit", "corrsig_fit", "corrsig",
                                         "fisher",   "fisher_fit",  "bce",
                                         "gap",      "mse",         "accuracy_fit"};

typedef struct sample {
    size_t points;
    double outputs[MOST_POINTS], targets[MOST_POINTS];
} sample;

static mv_instance *open_criterion(const char *yaml) {
    mv_instance *criterion;
    mv_error error;
    assert_ok(mv_instance_open(test_runtime(), MV_CRITERION, yaml, NULL, &criterion, &error));
    return criterion;
}

static mv_score_batch batch_of(const sample *data) {
    return (mv_score_batch){.size = sizeof(mv_score_batch),
                            .genomes = 1,
                            .points = data->points,
                            .outputs = data->outputs,
                            .targets = data->targets};
}

static double score_with(const mv_instance *criterion, const sample *data) {
    const mv_score_batch batch = batch_of(data);
    double value;
    mv_error error;
    assert_ok(mv_criterion_of(criterion)->score(criterion->self, &batch, &value, &error));
    return value;
}

static double score(const char *yaml, const sample *data) {
    g_autoptr(mv_instance) criterion = open_criterion(yaml);
    return score_with(criterion, data);
}

static sample random_sample(mv_random *random) {
    sample data = {.points = 4 + mv_random_below(random, 20)};
    for (size_t i = 0; i < data.points; i++) {
        data.outputs[i] = 1.5 * mv_random_normal(random);
        data.targets[i] = (double)(i < 2 ? i : mv_random_below(random, 2));
    }
    return data;
}

/* The vectors hold text or an error where the original failed; those are tested apart. */
static size_t compare(const char *yaml, const sample *data, const json_t *expected, double sign) {
    if (!json_is_number(expected)) {
        return 0;
    }
    const double value = sign * json_number_value(expected);
    assert_close(score(yaml, data), value, 1e-9 * fabs(value) + 1e-15);
    return 1;
}

static void criteria_match_their_vectors(void **state) {
    static const char *const names[] = {"corr_fit", "corrsig_fit", "corrsig",
                                        "fisher",   "bce",         "sigmoid_nn_distance"};
    json_t *vectors = test_vectors("criteria"), *entry;
    size_t index, compared = 0;
    json_array_foreach(json_object_get(vectors, "cases"), index, entry) {
        sample data = {.points = json_array_size(json_object_get(entry, "output"))};
        for (size_t i = 0; i < data.points; i++) {
            data.outputs[i] =
                json_number_value(json_array_get(json_object_get(entry, "output"), i));
            data.targets[i] =
                json_number_value(json_array_get(json_object_get(entry, "target"), i));
        }
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            compared += compare(names[i], &data, json_object_get(entry, names[i]), 1);
        }
        /* The original's fisher_fit has the wrong sign. */
        compared += compare("fisher_fit", &data, json_object_get(entry, "fisher_fit"), -1);
        const json_t *tuned = json_object_get(entry, "with_parameters");
        compared += compare("{plugin: corrsig_fit, center: 2, scale: 0.5}", &data,
                            json_object_get(tuned, "corrsig_fit"), 1);
        compared += compare("{plugin: corrsig, center: 5, scale: 3, shift: 1.2}", &data,
                            json_object_get(tuned, "corrsig"), 1);
    }
    assert_true(compared > 100);
    json_decref(vectors);
}

static void criteria_without_vectors_match_their_definitions(void **state) {
    const sample data = {5, {0, 3, 1, 2, -1}, {0, 1, 1, 0, 0}};
    assert_close(score("gap", &data), -1, 0);
    assert_close(score("mse", &data), 9.0 / 5, 1e-15);
    assert_close(score("accuracy_fit", &data), 0.8, 0);
    assert_close(score("accuracy_fit", &(sample){4, {9, 1, 2, 8}, {0, 1, 1, 0}}), 1, 0);
}

static void fisher_is_finite_for_classes_without_variance(void **state) {
    assert_close(score("fisher_fit", &(sample){4, {0, 1, 2, 5}, {0, 0, 0, 1}}), 16, 1e-12);
    const double perfect = score("fisher_fit", &(sample){2, {0, 1}, {0, 1}});
    assert_true(isfinite(perfect));
    assert_true(perfect > score("fisher_fit", &(sample){3, {0, 1e-6, 1}, {0, 0, 1}}));
}

static void corrsig_orders_classes_that_overlap_by_far(void **state) {
    const double bad = score("corrsig", &(sample){2, {900, 0}, {0, 1}});
    const double worse = score("corrsig", &(sample){2, {9000, 0}, {0, 1}});
    assert_true(bad < worse && isfinite(worse));
}

static void each_direction_prefers_the_target_to_noise(void **state) {
    mv_random random = test_random("directions");
    for (size_t i = 0; i < G_N_ELEMENTS(supervised); i++) {
        g_autoptr(mv_instance) criterion = open_criterion(supervised[i]);
        sample noise = {.points = 40}, good = noise;
        for (size_t point = 0; point < noise.points; point++) {
            noise.targets[point] = good.targets[point] = (double)(point % 2);
            noise.outputs[point] = mv_random_normal(&random);
            good.outputs[point] = good.targets[point] + 0.01 * noise.outputs[point];
        }
        const double gain = score_with(criterion, &good) - score_with(criterion, &noise);
        assert_true(mv_criterion_of(criterion)->direction * gain > 0);
    }
}

static void scores_ignore_the_order_of_points_and_the_rest_of_the_batch(void **state) {
    mv_random random = test_random("order");
    for (size_t round = 0; round < 20 * G_N_ELEMENTS(supervised); round++) {
        g_autoptr(mv_instance) criterion =
            open_criterion(supervised[round % G_N_ELEMENTS(supervised)]);
        const sample data = random_sample(&random);
        sample both = data; /* an unusable genome, then the points in reverse */
        for (size_t i = 0; i < data.points; i++) {
            both.outputs[i] = (const double[]){NAN, INFINITY, 1}[round / 9 % 3];
            both.outputs[2 * data.points - 1 - i] = data.outputs[i];
            both.targets[data.points - 1 - i] = data.targets[i];
        }
        mv_score_batch batch = batch_of(&both);
        batch.genomes = 2;
        double scores[2];
        mv_error error;
        assert_ok(mv_criterion_of(criterion)->score(criterion->self, &batch, scores, &error));
        assert_close(scores[1], score_with(criterion, &data), 1e-10 * (1 + fabs(scores[1])));
    }
}

static void gradients_match_finite_differences(void **state) {
    mv_random random = test_random("gradients");
    for (size_t round = 0; round < 30 * G_N_ELEMENTS(smooth); round++) {
        g_autoptr(mv_instance) criterion = open_criterion(smooth[round % G_N_ELEMENTS(smooth)]);
        const mv_criterion_gradient_extension *exact =
            mv_plugin_extension(criterion->plugin, MV_CRITERION_GRADIENT_EXTENSION);
        const sample data = random_sample(&random);
        const mv_score_batch batch = batch_of(&data);
        double slope[MOST_POINTS] = {0}, by_controls = 0;
        mv_error error;
        assert_ok(exact->gradient(criterion->self, &batch, slope, &by_controls, &error));
        for (size_t i = 0; i < data.points; i++) {
            sample above = data, below = data;
            above.outputs[i] += 1e-6;
            below.outputs[i] -= 1e-6;
            const double rise = score_with(criterion, &above) - score_with(criterion, &below);
            assert_close(slope[i], rise / 2e-6, 1e-6 * (1 + fabs(slope[i])));
        }
    }
}

static void a_width_of_zero_is_refused(void **state) {
    mv_instance *criterion;
    mv_error error;
    assert_refused(mv_instance_open(test_runtime(), MV_CRITERION, "{plugin: corrsig, scale: 0}",
                                    NULL, &criterion, &error),
                   "scale");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(criteria_match_their_vectors),
        cmocka_unit_test(criteria_without_vectors_match_their_definitions),
        cmocka_unit_test(fisher_is_finite_for_classes_without_variance),
        cmocka_unit_test(corrsig_orders_classes_that_overlap_by_far),
        cmocka_unit_test(each_direction_prefers_the_target_to_noise),
        cmocka_unit_test(scores_ignore_the_order_of_points_and_the_rest_of_the_batch),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(a_width_of_zero_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

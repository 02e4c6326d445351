/* The Gaussian process, against the textbook's formulas and finite differences. */
#include "common/numeric/cholesky.h"
#include "common/numeric/gaussian_process.h"
#include "common/numeric/resolution.h"
#include "tests/support/support.h"

enum { DIMENSIONS = 3, CHANNELS = 2, COUNT = 15 };

static const double STEP = 1e-6;

static double truth(const double *position, size_t stride, size_t channel) {
    return 5 + sin(3 * position[0] + (double)channel) + position[stride] * position[2 * stride];
}

/* Returns the log likelihood of one channel, at the likeliest common variance. */
static double fit(mv_gp *gp, const double *scales, double noise) {
    mv_random random = test_random("samples");
    gp->count = COUNT;
    memcpy(gp->scales, scales, DIMENSIONS * sizeof *scales);
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t k = 0; k < DIMENSIONS; k++) {
            gp->positions[k * COUNT + i] = mv_random_uniform(&random);
        }
        for (size_t channel = 0; channel < CHANNELS; channel++) {
            gp->samples[channel * COUNT + i] = truth(gp->positions + i, COUNT, channel);
        }
        gp->noise[i] = noise;
    }
    assert_true(mv_gp_fit(gp));
    double likelihood = -COUNT * log(mv_dot(gp->samples, gp->samples, CHANNELS * COUNT)) / 2;
    for (size_t i = 0; i < COUNT; i++) {
        likelihood -= log(gp->factor[i * COUNT + i]);
    }
    return likelihood;
}

static int set_up(void **state) {
    mv_gp *gp = *state = g_new(mv_gp, 1);
    mv_gp_init(gp, DIMENSIONS, CHANNELS, COUNT);
    fit(gp, (const double[]){2, 1, 0.5}, 1e-10);
    return 0;
}

static int tear_down(void **state) {
    mv_gp_clear(*state);
    g_free(*state);
    return 0;
}

static void it_passes_through_its_samples_and_knows_nothing_far_away(void **state) {
    mv_gp *gp = *state;
    double position[DIMENSIONS], values[CHANNELS], slopes[CHANNELS * DIMENSIONS];
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t k = 0; k < DIMENSIONS; k++) {
            position[k] = gp->positions[k * COUNT + i];
        }
        assert_close(mv_gp_predict(gp, position, values, slopes, NULL), 0, 1e-8);
        assert_close(values[1], truth(position, 1, 1), 1e-6);
    }
    assert_close(mv_gp_predict(gp, (const double[]){1e3, 0, 0}, values, slopes, NULL), 1, 1e-12);
    assert_close(values[0], gp->means[0], 1e-12);
    const double distance = hypot(hypot(2 * (gp->positions[0] - gp->positions[1]),
                                        gp->positions[COUNT] - gp->positions[COUNT + 1]),
                                  (gp->positions[2 * COUNT] - gp->positions[2 * COUNT + 1]) / 2);
    assert_close(gp->factor[COUNT], (1 + distance) * exp(-distance), 1e-9);
}

static void both_ways_of_predicting_agree_and_the_slopes_are_right(void **state) {
    mv_gp *gp = *state;
    mv_random random = test_random("places");
    double positions[MV_GP_LANES][DIMENSIONS], many[MV_GP_LANES][CHANNELS], variances[MV_GP_LANES];
    for (size_t i = 0; i < MV_GP_LANES * DIMENSIONS; i++) {
        positions[i / DIMENSIONS][i % DIMENSIONS] = mv_random_uniform(&random);
    }
    mv_gp_predict_many(gp, (double *)positions, (double *)many, variances);
    for (size_t lane = 0; lane < MV_GP_LANES; lane++) {
        double values[CHANNELS], slopes[CHANNELS * DIMENSIONS], variance_slope[DIMENSIONS];
        const size_t k = lane % DIMENSIONS;
        positions[lane][k] += STEP;
        const double variance = mv_gp_predict(gp, positions[lane], values, slopes, variance_slope);
        assert_close((values[1] - many[lane][1]) / STEP, slopes[DIMENSIONS + k], 1e-3);
        assert_close((variance - variances[lane]) / STEP, variance_slope[k], 1e-3);
    }
}

static void the_likelihood_has_the_slope_that_it_states(void **state) {
    mv_gp *gp = *state;
    double slope[DIMENSIONS + 1];
    const double before = fit(gp, (const double[]){2, 1, 0.5}, 0.01);
    mv_gp_likelihood_slope(gp, 0, CHANNELS, slope);
    for (size_t k = 0; k <= DIMENSIONS; k++) {
        double scales[DIMENSIONS + 1] = {2, 1, 0.5};
        scales[k] *= exp(STEP);
        assert_close((fit(gp, scales, 0.01 + STEP * (k == DIMENSIONS)) - before) / STEP, slope[k],
                     1e-3 * (1 + fabs(slope[k])));
    }
}

static void the_nearest_step_is_a_multiple_within_the_range(void **state) {
    mv_random random = test_random("steps");
    for (size_t round = 0; round < 2000; round++) {
        const double step = pow(10, mv_random_between(&random, -6, 0)),
                     low = mv_random_between(&random, -2, 2);
        const mv_range range = {low, low + step * mv_random_between(&random, 1, 30)};
        const double volts = mv_random_between(&random, range.low, range.high),
                     applied = mv_nearest_step(volts, step, range);
        assert_true(applied >= range.low && applied <= range.high && fabs(applied - volts) <= step);
        assert_close(remainder(applied, step), 0, 1e-11);
        assert_true(mv_nearest_step(applied, step, range) == applied);
    }
    assert_true(mv_nearest_step(0.29, 0.1, (mv_range){0.3, 0.3}) == 0.3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_passes_through_its_samples_and_knows_nothing_far_away),
        cmocka_unit_test(both_ways_of_predicting_agree_and_the_slopes_are_right),
        cmocka_unit_test(the_likelihood_has_the_slope_that_it_states),
        cmocka_unit_test(the_nearest_step_is_a_multiple_within_the_range),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

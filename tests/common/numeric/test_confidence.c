#include "tests/support/support.h"

#include "common/numeric/confidence.h"
#include "common/numeric/moments.h"

/* The quantiles of the beta distribution that define them. */
static void intervals_are_those_of_clopper_and_pearson(void **state) {
    assert_close(mv_share_interval(20, 20).low, pow(0.025, 1.0 / 20), 1e-9);
    assert_close(mv_share_interval(0, 20).high, 1 - pow(0.025, 1.0 / 20), 1e-9);
    assert_close(mv_share_interval(5, 10).low, 0.187086, 1e-6);
    assert_close(mv_share_interval(5, 10).high, 0.812914, 1e-6);
    assert_true(mv_share_interval(20, 20).high == 1 && mv_share_interval(0, 20).low == 0);
}

static void an_interval_covers_the_true_share(void **state) {
    mv_random random = test_random("intervals");
    size_t covered = 0;
    for (size_t trial = 0; trial < 1000; trial++) {
        const double share = mv_random_between(&random, 0.5, 1);
        const size_t count = 1 + mv_random_below(&random, 300);
        size_t right = 0;
        for (size_t i = 0; i < count; i++) {
            right += mv_random_uniform(&random) < share;
        }
        const mv_range interval = mv_share_interval(right, count);
        covered += interval.low <= share && share <= interval.high;
    }
    assert_in_range(covered, 945, 990);
}

static void looking_after_every_reading_keeps_the_risk(void **state) {
    mv_random random = test_random("looks");
    size_t means = 0, shares = 0, found = 0;
    for (size_t trial = 0; trial < 1000; trial++) {
        mv_moments sum = {0};
        bool by_mean = false, by_share = false, by_truth = false;
        double right = 0;
        for (size_t count = 1; count <= 200; count++) {
            mv_moments_add(&sum, mv_random_normal(&random));
            const double doubt = mv_sure_errors(sum.count - 1, sum.count, 0.05) *
                                 mv_moments_sample_std(&sum) / sqrt(sum.count);
            right += mv_random_uniform(&random) < 0.9;
            by_mean |= sum.mean > doubt;
            by_truth |= sum.mean + 0.5 > doubt;
            by_share |= mv_share_exceeds(right, sum.count, 0.9, 0.05);
        }
        means += by_mean;
        shares += by_share;
        found += by_truth;
    }
    assert_in_range(means, 5, 55);
    assert_in_range(shares, 5, 55);
    assert_in_range(found, 990, 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_are_those_of_clopper_and_pearson),
        cmocka_unit_test(an_interval_covers_the_true_share),
        cmocka_unit_test(looking_after_every_reading_keeps_the_risk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The numerical helpers in common/ that criteria and optimizers stand on. */
#include "common/numeric/cholesky.h"
#include "common/numeric/sort.h"
#include "common/numeric/statistics.h"
#include "tests/support/support.h"

enum { MOST = 40 };

static void sorting_is_ordered_and_stable(void **state) {
    mv_random random = test_random("sort");
    for (size_t count = 0; count < 400; count += 1 + count / 8) {
        double values[400];
        mv_keyed items[400];
        for (size_t i = 0; i < count; i++) {
            values[i] = i % 7 == 3 ? INFINITY : (double)mv_random_below(&random, 20);
        }
        mv_sort_values(values, count, items);
        for (size_t i = 0; i < count; i++) {
            assert_true(items[i].key == values[items[i].index]);
            assert_true(i == 0 || items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].index < items[i].index));
        }
    }
}

static void no_threshold_beats_the_fitted_one(void **state) {
    mv_random random = test_random("threshold");
    for (size_t round = 0; round < 500; round++) {
        const size_t count = 2 + mv_random_below(&random, MOST - 2);
        double outputs[MOST], targets[MOST], scratch[2 * MOST];
        for (size_t i = 0; i < count; i++) {
            outputs[i] = (double)mv_random_below(&random, 12); /* with ties */
            targets[i] = (double)mv_random_below(&random, 2);
        }
        double best = 0;
        for (int level = -1; level < 12; level++) {
            const double share =
                mv_threshold_accuracy(&(mv_threshold){.level = level}, outputs, targets, count);
            best = fmax(best, fmax(share, 1 - share));
        }
        const mv_threshold fitted = mv_threshold_fit(outputs, targets, count, scratch);
        assert_close(fitted.accuracy, best, 1e-12);
        assert_close(mv_threshold_accuracy(&fitted, outputs, targets, count), best, 1e-12);
    }
}

static void the_threshold_lies_midway(void **state) {
    double scratch[8];
    const mv_threshold fitted =
        mv_threshold_fit((double[]){7, 1, 3, 9}, (double[]){0, 1, 1, 0}, 4, scratch);
    assert_close(fitted.level, 5, 0);
    assert_true(fitted.inverted);
}

static void correlation_ignores_scale_and_offset(void **state) {
    mv_random random = test_random("correlation");
    double outputs[MOST], moved[MOST], targets[MOST], flat[MOST];
    for (size_t i = 0; i < MOST; i++) {
        targets[i] = mv_random_normal(&random);
        outputs[i] = targets[i] + mv_random_normal(&random);
        moved[i] = 1e4 - 1e-3 * outputs[i];
        flat[i] = 0.1;
    }
    assert_close(mv_correlation(moved, targets, MOST), -mv_correlation(outputs, targets, MOST),
                 1e-8);
    assert_true(isnan(mv_correlation(flat, targets, MOST)));
}

static void cholesky_solves_definite_systems_and_refuses_others(void **state) {
    mv_random random = test_random("cholesky");
    for (size_t size = 1; size < 20; size++) {
        double root[MOST * MOST], matrix[MOST * MOST], solution[MOST], vector[MOST];
        for (size_t i = 0; i < size * size; i++) {
            root[i] = solution[i % size] = mv_random_normal(&random);
        }
        for (size_t i = 0; i < size; i++) {
            for (size_t j = 0; j < size; j++) {
                matrix[i * size + j] = mv_dot(root + i * size, root + j * size, size) + (i == j);
            }
            vector[i] = mv_dot(matrix + i * size, solution, size);
        }
        assert_true(mv_cholesky_factor(matrix, size));
        mv_cholesky_forward(matrix, size, vector);
        mv_cholesky_backward(matrix, size, vector);
        for (size_t i = 0; i < size; i++) {
            assert_close(vector[i], solution[i], 1e-10);
        }
    }
    assert_false(mv_cholesky_factor((double[]){1, 2, 2, 1}, 2));
    assert_false(mv_cholesky_factor((double[]){NAN}, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_ordered_and_stable),
        cmocka_unit_test(no_threshold_beats_the_fitted_one),
        cmocka_unit_test(the_threshold_lies_midway),
        cmocka_unit_test(correlation_ignores_scale_and_offset),
        cmocka_unit_test(cholesky_solves_definite_systems_and_refuses_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The steady state: the laws that it must obey, and the scalar reference. */
#include "fixture.h"
#include "reference.h"

enum { POINTS = 11 }; /* fills no kernel's lanes evenly */

static void solve(const hopping_chip *chip, hopping_point *points, size_t count) {
    solve_with(hopping_kernel_named("auto"), chip, points, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(points[i].outcome, HOPPING_SOLVED);
    }
}

static double largest_current(const hopping_point *point) {
    double largest = 0;
    for (size_t k = 0; k < HOPPING_MAX_ELECTRODES; k++) {
        largest = fmax(largest, fabs(point->currents[k]));
    }
    return largest;
}

static void assert_same_currents(const hopping_point *point, const double *expected, double share) {
    for (size_t k = 0; k < HOPPING_MAX_ELECTRODES; k++) {
        assert_close(point->currents[k], expected[k], share * largest_current(point));
    }
}

static hopping_design random_design(mv_random *stream) {
    hopping_design design = default_design;
    design.electrodes = 2 + mv_random_below(stream, 11);
    design.acceptors = 1 + mv_random_below(stream, 45);
    design.donors = mv_random_below(stream, 6);
    design.hopping_distance = mv_random_between(stream, 12, 25);
    design.temperature = mv_random_between(stream, 20, 300);
    design.disorder = mv_random_between(stream, 0, 0.2);
    return design;
}

static void agrees_with_the_reference(void **state) {
    mv_random stream = test_random("reference");
    g_autofree reference *expected = g_new(reference, 1);
    for (uint64_t seed = 0; seed < 60; seed++) {
        const hopping_design design = seed < 20 ? default_design : random_design(&stream);
        g_auto(hopping_chip) chip = make_chip(&design, seed);
        g_autofree hopping_point *points = random_points(&chip, &stream, 1, POINTS);
        double occupations[POINTS][REFERENCE_MAX_SITES];
        for (size_t i = 0; i < POINTS; i++) {
            points[i].occupations = occupations[i];
        }
        solve(&chip, points, POINTS);
        for (size_t i = 0; i < POINTS; i++) {
            memset(expected, 0, sizeof *expected);
            assert_in_range(reference_solve(&chip, points[i].volts, expected), 1, 20);
            assert_same_currents(&points[i], expected->currents, 1e-7);
            for (size_t site = 0; site < chip.acceptors; site++) {
                assert_close(occupations[i][site], expected->p[site], 1e-9);
            }
        }
    }
}

static void reference_rates_obey_detailed_balance(void **state) {
    mv_random stream = test_random("balance");
    g_auto(hopping_chip) chip = make_chip(&default_design, DEFAULT_CHIP);
    g_autofree hopping_point *point = random_points(&chip, &stream, 1, 1);
    g_autofree reference *s = g_new(reference, 1);
    reference_solve(&chip, point->volts, s);
    for (size_t i = 0; i < chip.acceptors; i++) {
        for (size_t j = i + 1; j < chip.sites; j++) {
            assert_close(log(s->rate[i][j] / s->rate[j][i]),
                         (s->energy[i] - s->energy[j]) / chip.thermal_energy, 1e-11);
        }
    }
}

static void equal_voltages_give_fermi_occupations_and_no_current(void **state) {
    mv_random stream = test_random("equal");
    for (uint64_t seed = 0; seed < 100; seed++) {
        const hopping_design design = random_design(&stream);
        g_auto(hopping_chip) chip = make_chip(&design, seed);
        double occupations[REFERENCE_MAX_SITES];
        hopping_point point = {.occupations = occupations};
        const double volts = seed % 2 ? mv_random_between(&stream, -1, 1) : 0;
        for (size_t k = 0; k < chip.electrodes; k++) {
            point.volts[k] = volts;
        }
        solve(&chip, &point, 1);
        assert_close(largest_current(&point), 0, 1e-9);
        for (size_t i = 0; i < chip.acceptors; i++) {
            const double fermi = 1 / (1 + exp(chip.energy[i] / chip.thermal_energy));
            assert_close(occupations[i] / fermi, 1, 1e-9);
        }
    }
}

/* Charge is conserved, and the chip only ever takes power. */
static void check_currents(const hopping_design *design, double limit) {
    mv_random stream = test_random("conservation");
    for (uint64_t seed = 0; seed < 12; seed++) {
        g_auto(hopping_chip) chip = make_chip(design, seed);
        g_autofree hopping_point *points = random_points(&chip, &stream, limit, 24);
        solve(&chip, points, 24);
        for (size_t i = 0; i < 24; i++) {
            double sum = 0, power = 0;
            for (size_t k = 0; k < chip.electrodes; k++) {
                sum += points[i].currents[k];
                power -= points[i].currents[k] * points[i].volts[k];
            }
            assert_close(sum, 0, 1e-12 * largest_current(&points[i]));
            assert_true(power > 0);
        }
    }
}

static void conserves_charge_over_the_documented_range(void **state) {
    check_currents(&default_design, 1e-6);
    check_currents(&default_design, 1);
    check_currents(&default_design, 5);
    hopping_design cold = default_design, warm = default_design, localised = default_design;
    cold.temperature = 10;
    warm.temperature = 300;
    localised.hopping_distance = 5;
    check_currents(&cold, 1);
    check_currents(&warm, 1);
    check_currents(&localised, 1);
}

static void never_calls_a_leaking_point_solved(void **state) {
    mv_random stream = test_random("leaks");
    hopping_design design = default_design;
    design.hopping_distance = 1.5;
    size_t failures = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        g_auto(hopping_chip) chip = make_chip(&design, seed);
        g_autofree hopping_point *points = random_points(&chip, &stream, 1, 16);
        solve_with(hopping_kernel_named("auto"), &chip, points, 16);
        for (size_t i = 0; i < 16; i++) {
            double sum = 0;
            for (size_t k = 0; k < chip.electrodes; k++) {
                sum += points[i].currents[k];
            }
            failures += points[i].outcome != HOPPING_SOLVED;
            assert_true(points[i].outcome != HOPPING_SOLVED ||
                        fabs(sum) <= 1e-6 * largest_current(&points[i]));
        }
    }
    assert_in_range(failures, 1, 159);
}

static void ignores_a_common_shift_and_the_starting_guess(void **state) {
    mv_random stream = test_random("shift");
    for (uint64_t seed = 0; seed < 40; seed++) {
        g_auto(hopping_chip) chip = make_chip(&default_design, seed);
        g_autofree hopping_point *point = random_points(&chip, &stream, 1, 1);
        solve(&chip, point, 1);

        hopping_point other = *point;
        const double shift = mv_random_between(&stream, -2, 2);
        for (size_t k = 0; k < chip.electrodes; k++) {
            other.volts[k] += shift;
        }
        solve(&chip, &other, 1);
        assert_same_currents(&other, point->currents, 1e-10);

        other = *point;
        for (size_t i = 0; i < chip.acceptors; i++) {
            chip.full[i] = mv_random_between(&stream, 0.01, 0.99);
            chip.empty[i] = 1 - chip.full[i];
        }
        solve(&chip, &other, 1);
        assert_same_currents(&other, point->currents, 1e-10);
    }
}

static void one_site_has_its_closed_form(void **state) {
    mv_random stream = test_random("one site");
    hopping_design design = default_design;
    design.acceptors = 1;
    for (uint64_t seed = 0; seed < 200; seed++) {
        g_auto(hopping_chip) chip = make_chip(&design, seed);
        g_autofree hopping_point *point = random_points(&chip, &stream, 0.2, 1);
        double p, energy = chip.energy[0], filling = 0, emptying = 0;
        point->occupations = &p;
        solve(&chip, point, 1);
        for (size_t k = 0; k < chip.electrodes; k++) {
            energy += chip.weight[k] * point->volts[k];
        }
        for (size_t k = 0; k < chip.electrodes; k++) {
            const double rise = (energy - point->volts[k]) / chip.thermal_energy;
            filling += chip.coupling[1 + k] * fmin(1, exp(-rise));
            emptying += chip.coupling[1 + k] * fmin(1, exp(rise));
        }
        assert_close(p / (filling / (filling + emptying)), 1, 1e-12);
    }
}

static void bits_depend_on_neither_order_neighbours_nor_kernel(void **state) {
    static const char *const kernels[] = {"portable", "avx2", "avx512"};
    mv_random stream = test_random("order");
    for (uint64_t seed = 0; seed < 10; seed++) {
        const hopping_design design = random_design(&stream);
        g_auto(hopping_chip) chip = make_chip(&design, seed);
        g_autofree hopping_point *alone = random_points(&chip, &stream, 1, POINTS);
        size_t order[POINTS];
        for (size_t i = 0; i < POINTS; i++) {
            solve_with(hopping_kernel_named("portable"), &chip, &alone[i], 1);
            order[i] = i;
        }
        for (size_t k = 0; k < G_N_ELEMENTS(kernels) && hopping_kernel_named(kernels[k]).solve;
             k++) {
            hopping_point together[POINTS] = {0};
            mv_random_shuffle(&stream, order, POINTS);
            for (size_t i = 0; i < POINTS; i++) {
                memcpy(together[i].volts, alone[order[i]].volts, sizeof alone->volts);
            }
            solve_with(hopping_kernel_named(kernels[k]), &chip, together, POINTS);
            for (size_t i = 0; i < POINTS; i++) {
                assert_memory_equal(together[i].currents, alone[order[i]].currents,
                                    sizeof alone->currents);
            }
        }
    }
}

static void a_bad_point_spoils_no_other(void **state) {
    mv_random stream = test_random("bad point");
    g_auto(hopping_chip) chip = make_chip(&default_design, DEFAULT_CHIP);
    g_autofree hopping_point *points = random_points(&chip, &stream, 1, 2);
    hopping_point alone = points[1];
    solve(&chip, &alone, 1);
    points[0].volts[3] = NAN;
    solve_with(hopping_kernel_named("auto"), &chip, points, 2);
    assert_int_equal(points[0].outcome, HOPPING_NOT_FINITE);
    assert_int_equal(points[1].outcome, HOPPING_SOLVED);
    assert_same_currents(&points[1], alone.currents, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_reference),
        cmocka_unit_test(reference_rates_obey_detailed_balance),
        cmocka_unit_test(equal_voltages_give_fermi_occupations_and_no_current),
        cmocka_unit_test(conserves_charge_over_the_documented_range),
        cmocka_unit_test(never_calls_a_leaking_point_solved),
        cmocka_unit_test(ignores_a_common_shift_and_the_starting_guess),
        cmocka_unit_test(one_site_has_its_closed_form),
        cmocka_unit_test(bits_depend_on_neither_order_neighbours_nor_kernel),
        cmocka_unit_test(a_bad_point_spoils_no_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

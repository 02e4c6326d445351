/* What is fixed before a voltage is applied: geometry, potentials and frozen energies. */
#include "fixture.h"

static void weights_match_known_values(void **state) {
    assert_close(hopping_electrode_weight(0.5, 0, 8), 0.342512, 5e-7);
    assert_close(hopping_electrode_weight(0.5, 4, 8), 0.042149, 5e-7);
    for (size_t k = 0; k < 8; k++) {
        assert_close(hopping_electrode_weight(0, k, 8), 1.0 / 8, 1e-15);
        assert_close(hopping_electrode_weight(0.99999 * cexp(G_PI / 4 * k * I), k, 8), 1, 1e-4);
    }
}

static void weights_are_positive_and_sum_to_one(void **state) {
    mv_random stream = test_random("weights");
    for (int trial = 0; trial < 2000; trial++) {
        const size_t electrodes = 2 + mv_random_below(&stream, HOPPING_MAX_ELECTRODES - 1);
        const double radius = sqrt(mv_random_uniform(&stream));
        const double complex place = radius * cexp(2 * G_PI * mv_random_uniform(&stream) * I);
        double sum = 0;
        for (size_t k = 0; k < electrodes; k++) {
            const double weight = hopping_electrode_weight(place, k, electrodes);
            assert_true(weight > 0);
            sum += weight;
        }
        assert_close(sum, 1, 1e-10);
    }
}

static void dopants_fill_the_disc_and_keep_apart(void **state) {
    hopping_design design = default_design;
    design.min_separation = 15;
    size_t inner = 0, total = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        g_auto(hopping_chip) chip = make_chip(&design, seed);
        for (size_t i = 0; i < chip.sites + design.donors; i++) {
            assert_true(cabs(chip.position[i]) <= design.radius + 1e-9);
            for (size_t j = 0; j < i; j++) {
                assert_true(cabs(chip.position[i] - chip.position[j]) >= design.min_separation);
            }
        }
        for (size_t i = 0; i < chip.acceptors; i++, total++) {
            inner += cabs(chip.position[i]) < design.radius / 2;
        }
    }
    assert_close((double)inner / total, 0.25, 0.03);
}

static void all_pairs_hop_except_two_electrodes(void **state) {
    g_auto(hopping_chip) chip = make_chip(&default_design, DEFAULT_CHIP);
    for (size_t i = 0; i < chip.sites; i++) {
        for (size_t j = 0; j < chip.sites; j++) {
            const bool hops = i != j && MIN(i, j) < chip.acceptors;
            const double expected = exp(-2 * cabs(chip.position[i] - chip.position[j]) / 12);
            assert_close(chip.coupling[i * chip.sites + j] / expected, hops, 1e-13);
        }
    }
    assert_close(cabs(chip.position[chip.acceptors + 2] - 150 * I), 0, 1e-12);
}

/* What the donors and the charged acceptors add to an acceptor's energy. */
static double coulomb_energy(const hopping_design *design, const hopping_chip *chip, size_t i) {
    double sum = 0;
    for (size_t donor = chip->sites; donor < chip->sites + design->donors; donor++) {
        sum += 1 / cabs(chip->position[i] - chip->position[donor]);
    }
    for (size_t j = 0; j < chip->acceptors; j++) {
        sum -= j == i ? 0 : chip->empty[j] / cabs(chip->position[i] - chip->position[j]);
    }
    return 1.439965 / design->permittivity * sum;
}

static void frozen_energies_are_self_consistent(void **state) {
    hopping_design design = default_design;
    design.disorder = 0;
    for (uint64_t seed = 0; seed < 30; seed++) {
        design.temperature = 10 + 10 * seed;
        g_auto(hopping_chip) chip = make_chip(&design, seed);
        for (size_t i = 0; i < chip.acceptors; i++) {
            const double fermi = 1 / (1 + exp(chip.energy[i] / (8.617333e-5 * design.temperature)));
            assert_close(chip.energy[i], coulomb_energy(&design, &chip, i), 1e-12);
            assert_close(chip.full[i], fermi, 1e-7);
            assert_close(chip.full[i] + chip.empty[i], 1, 1e-15);
        }
    }
}

static void disorder_has_the_given_spread(void **state) {
    double sum = 0, squares = 0, count = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        g_auto(hopping_chip) chip = make_chip(&default_design, seed);
        for (size_t i = 0; i < chip.acceptors; i++, count++) {
            const double disorder = chip.energy[i] - coulomb_energy(&default_design, &chip, i);
            sum += disorder;
            squares += disorder * disorder;
        }
    }
    assert_close(sum / count, 0, 0.006);
    assert_close(sqrt(squares / count), 0.1, 0.005);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(weights_match_known_values),
                                       cmocka_unit_test(weights_are_positive_and_sum_to_one),
                                       cmocka_unit_test(dopants_fill_the_disc_and_keep_apart),
                                       cmocka_unit_test(all_pairs_hop_except_two_electrodes),
                                       cmocka_unit_test(frozen_energies_are_self_consistent),
                                       cmocka_unit_test(disorder_has_the_given_spread)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

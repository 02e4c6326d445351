#include "common/numeric/statistics.h"
#include "driver.h"

enum { MOST_OUTPUTS = 64 };

static driver seeker(size_t points, double gap) {
    return (driver){.device = waves,
                    .problem = {.control_count = 4, .points = points, .labelling_gap = gap},
                    .range = {-1, 1}};
}

static const mv_archive_extension *archive_of(const driver *search) {
    return mv_plugin_extension(search->optimizer->plugin, MV_ARCHIVE_EXTENSION);
}

/* Without noise, and by the criteria's own code. */
static double true_gap(driver *search, const mv_archive_entry *entry) {
    const size_t points = search->problem.points, readouts = search->problem.readouts;
    double outputs[MOST_OUTPUTS], column[16], targets[16], gap = INFINITY;
    assert_false(isnan(search->device(search, entry->controls, outputs, NULL)));
    for (size_t readout = 0; readout < readouts; readout++) {
        for (size_t point = 0; point < points; point++) {
            column[point] = outputs[point * readouts + readout];
            targets[point] = (double)(entry->key >> (points - 1 - point) & 1);
        }
        gap = fmin(gap, mv_gap(column, targets, points));
    }
    return gap;
}

/* Runs the search, checks every entry, and returns how many are solved. */
static size_t solve(driver search, const char *yaml, size_t budget) {
    driver_open(&search, yaml);
    driver_reach(&search, INFINITY, budget);
    const mv_archive_extension *archive = archive_of(&search);
    size_t solved = 0;
    for (size_t i = 0; i < archive->count(search.optimizer->self); i++) {
        mv_archive_entry entry;
        archive->entry(search.optimizer->self, i, &entry);
        assert_in_range(entry.key, 1, (1U << search.problem.points) - 2);
        const double gap = true_gap(&search, &entry);
        if (search.noise == 0) {
            assert_close(entry.value, gap, 0);
            assert_int_equal(entry.solved, gap >= search.problem.labelling_gap);
        } else if (entry.solved) {
            assert_true(gap >= search.problem.labelling_gap);
        }
        solved += entry.solved;
    }
    assert_int_equal(archive->solved(search.optimizer->self), solved);
    driver_close(&search);
    return solved;
}

static void models_find_more_than_blind_steps(void **state) {
    const size_t planned = solve(seeker(9, 1), "atlas", 600);
    const size_t blind = solve(seeker(9, 1), "{plugin: atlas, scouts: 0}", 600);
    assert_true(blind > 50 && planned > blind * 5 / 4);
}

static void it_ends_once_every_labelling_is_solved(void **state) {
    for (size_t points = 2; points <= 4; points++) {
        driver search = seeker(points, 0.5);
        driver_open(&search, "atlas");
        driver_reach(&search, INFINITY, 2000);
        assert_true(search.evaluations < 2000);
        assert_int_equal(archive_of(&search)->solved(search.optimizer->self), (1U << points) - 2);
        driver_close(&search);
    }
}

static void sixteen_points_several_readouts_and_odd_sizes_work(void **state) {
    assert_true(solve(seeker(16, 0.5), "atlas", 200) > 200);
    driver search = seeker(5, 0.5);
    search.problem.readouts = 3;
    assert_true(solve(search, "{plugin: atlas, population: 1}", 200) > 20);
    search = seeker(6, 0.5);
    search.problem.control_count = MOST_CONTROLS;
    assert_true(solve(search, "{plugin: atlas, population: 50}", 150) > 40);
}

static void an_impossible_gap_solves_nothing(void **state) {
    assert_int_equal(solve(seeker(5, 11), "atlas", 200), 0);
}

static double clipping_waves(driver *search, const double *controls, double *outputs,
                             double *gradient) {
    waves(search, controls, outputs, gradient);
    return outputs[0] > 2 ? NAN : 0;
}

static void unusable_genomes_solve_nothing(void **state) {
    driver search = seeker(6, 1);
    search.device = clipping_waves;
    assert_true(solve(search, "atlas", 400) > 30);
}

/* The currents ride on a level that is seldom between the limits. */
static double saturating_waves(driver *search, const double *controls, double *outputs,
                               double *gradient) {
    const mv_range limits = {-6, 6};
    bool clipped = false;
    waves(search, controls, outputs, gradient);
    for (size_t i = 0; i < search->problem.points; i++) {
        outputs[i] += 40 * (controls[0] + controls[1] - 1);
        outputs[i] = fmin(fmax(outputs[i], limits.low), limits.high);
        clipped = clipped || fabs(outputs[i]) == limits.high;
    }
    return clipped ? NAN : 0;
}

static void plans_keep_within_known_clipping_limits(void **state) {
    driver search = seeker(6, 1);
    search.device = saturating_waves;
    const size_t unaware = solve(search, "atlas", 200);
    search.problem.clipping = &(mv_range){-6, 6};
    const size_t aware = solve(search, "atlas", 200);
    assert_true(aware > unaware * 5 / 4);
}

/* The noise is large enough for single readings to claim many labellings falsely. */
static void under_noise_every_solution_truly_holds(void **state) {
    driver search = seeker(7, 1);
    search.noise = 0.7;
    assert_true(solve(search, "atlas", 1500) > 40);
    search.problem.labelling_gap = 10.2; /* out of reach, but for the noise */
    search.problem.points = 2;
    assert_int_equal(solve(search, "atlas", 500), 0);
}

static void under_noise_a_first_reading_solves_nothing(void **state) {
    driver search = seeker(6, 1);
    search.noise = 1e-6;
    driver_open(&search, "atlas");
    driver_step(&search);
    assert_int_equal(archive_of(&search)->solved(search.optimizer->self), 0);
    driver_step(&search);
    assert_int_equal(search.ask.flags, MV_ASK_FRESH);
    assert_true(archive_of(&search)->solved(search.optimizer->self) > 0);
    driver_close(&search);
}

static size_t map_behaviours(double resolution) {
    driver search = seeker(50, 0);
    g_autofree char *yaml = g_strdup_printf(
        "{plugin: atlas, hasher: {plugin: projection, components: 3, resolution: %g}}", resolution);
    driver_open(&search, yaml);
    driver_reach(&search, INFINITY, 800);
    const size_t cells = archive_of(&search)->count(search.optimizer->self);
    double best = -INFINITY, outputs[MOST_OUTPUTS];
    for (size_t i = 0; i < cells; i++) {
        mv_archive_entry entry;
        archive_of(&search)->entry(search.optimizer->self, i, &entry);
        assert_close(entry.value, waves(&search, entry.controls, outputs, NULL), 0);
        best = fmax(best, entry.value);
    }
    assert_close(best, search.best, 0);
    driver_close(&search);
    return cells;
}

static void coarser_cells_give_fewer_behaviours(void **state) {
    const size_t coarse = map_behaviours(50), fine = map_behaviours(10);
    assert_true(coarse > 1 && fine > 4 * coarse);
}

static void with_no_resolution_a_cell_is_the_signs_of_the_projections(void **state) {
    assert_in_range(map_behaviours(0), 4, 8);
}

static void a_hasher_that_does_not_fit_is_refused(void **state) {
    driver search = seeker(6, 1);
    mv_error error;
    assert_refused(driver_try_open(&search, "{plugin: atlas, hasher: projection}", &error),
                   "does not name the labellings of 6 points");
    assert_refused(
        driver_try_open(&search, "{plugin: atlas, hasher: {plugin: binary, num_bits: 3}}", &error),
        "does not name the labellings");
    search = seeker(6, 0);
    assert_refused(
        driver_try_open(&search, "{plugin: atlas, hasher: {plugin: binary, num_bits: 4}}", &error),
        "multiple of num_bits");
    search = seeker(17, 1);
    assert_refused(driver_try_open(&search, "atlas", &error), "2 to 16 points");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(models_find_more_than_blind_steps),
        cmocka_unit_test(it_ends_once_every_labelling_is_solved),
        cmocka_unit_test(sixteen_points_several_readouts_and_odd_sizes_work),
        cmocka_unit_test(an_impossible_gap_solves_nothing),
        cmocka_unit_test(unusable_genomes_solve_nothing),
        cmocka_unit_test(plans_keep_within_known_clipping_limits),
        cmocka_unit_test(under_noise_every_solution_truly_holds),
        cmocka_unit_test(under_noise_a_first_reading_solves_nothing),
        cmocka_unit_test(coarser_cells_give_fewer_behaviours),
        cmocka_unit_test(with_no_resolution_a_cell_is_the_signs_of_the_projections),
        cmocka_unit_test(a_hasher_that_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

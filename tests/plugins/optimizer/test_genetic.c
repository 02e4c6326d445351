#include "driver.h"
#include "plugins/optimizer/genetic/operators.h"

enum { DRAWS = 20000, MOST_RANKS = 128 };

static double number(const json_t *entry, const char *key) {
    return json_number_value(json_object_get(entry, key));
}

static double item(const json_t *entry, const char *key, size_t index) {
    return json_number_value(json_array_get(json_object_get(entry, key), index));
}

static mv_range gene_range(const json_t *vectors, size_t gene) {
    const json_t *range = json_array_get(json_object_get(vectors, "gene_ranges"), gene);
    return (mv_range){json_number_value(json_array_get(range, 0)),
                      json_number_value(json_array_get(range, 1))};
}

typedef struct moments {
    double sum, squares;
} moments;

static void add(moments *drawn, double value) {
    drawn->sum += value;
    drawn->squares += value * value;
}

/* The tolerance of the mean is the one that the vectors state. */
static void assert_moments(moments drawn, const json_t *entry, size_t index) {
    const double mean = drawn.sum / DRAWS, variance = item(entry, "variance", index);
    assert_close(mean, item(entry, "mean", index),
                 5 * sqrt(variance * (1 / number(entry, "n") + 1.0 / DRAWS)) + 1e-9);
    assert_close(drawn.squares / DRAWS - mean * mean, variance, 0.1 * variance + 0.004);
}

static void rank_probabilities_and_mutation_rates_match(void **state) {
    json_t *entry, *value;
    size_t index, i;
    json_array_foreach(json_object_get(*state, "linear_rank"), index, entry) {
        json_array_foreach(json_object_get(entry, "probabilities"), i, value) {
            assert_close(rank_probability(i, (size_t)number(entry, "pool_size")),
                         json_number_value(value), 1e-15);
        }
    }
    json_array_foreach(json_object_get(*state, "mutation_rate"), index, entry) {
        json_array_foreach(json_object_get(entry, "rates"), i, value) {
            assert_close(mutation_rate(i, (uint64_t)number(entry, "epochs")),
                         json_number_value(value), 1e-15);
        }
    }
    assert_close(mutation_rate(0, 1), 0.3125, 0); /* the original divides by zero */
    assert_close(mutation_rate(500, 100), mutation_rate(99, 100), 0);
}

static void crossover_matches(void **state) {
    mv_random random = test_random("crossover");
    json_t *entry;
    size_t index;
    json_array_foreach(json_object_get(*state, "crossover_blxab"), index, entry) {
        for (size_t gene = 0; gene < 5; gene++) {
            const mv_range range = gene_range(*state, gene);
            const double better = item(entry, "better_parent", gene);
            const double worse = item(entry, "worse_parent", gene);
            const double alpha = number(entry, "alpha"), beta = number(entry, "beta");
            moments drawn = {0};
            double at_low = 0, at_high = 0;
            for (size_t i = 0; i < DRAWS; i++) {
                const double child = blend_genes(&random, better, worse, alpha, beta, range);
                add(&drawn, child);
                at_low += child == range.low;
                at_high += child == range.high;
            }
            assert_moments(drawn, entry, gene);
            assert_close(at_low / DRAWS, item(entry, "fraction_at_min", gene), 0.02);
            assert_close(at_high / DRAWS, item(entry, "fraction_at_max", gene), 0.02);
        }
    }
}

static void mutation_matches(void **state) {
    mv_random random = test_random("mutation");
    json_t *entry;
    size_t index;
    json_array_foreach(json_object_get(*state, "mutation"), index, entry) {
        for (size_t gene = 0; gene < 5; gene++) {
            const mv_range range = gene_range(*state, gene);
            const double before = item(entry, "genome", gene), rate = number(entry, "rate");
            moments drawn = {0};
            double changed = 0;
            for (size_t i = 0; i < DRAWS; i++) {
                const double after = mutate_gene(&random, before, rate, range);
                add(&drawn, after);
                changed += after != before;
            }
            assert_moments(drawn, entry, gene);
            assert_close(changed / DRAWS, item(entry, "fraction_changed", gene), 0.015);
        }
    }
}

static void universal_sampling_matches(void **state) {
    mv_random random = test_random("sampling");
    json_t *entry;
    size_t index;
    json_array_foreach(json_object_get(*state, "universal_sampling"), index, entry) {
        const size_t pool = json_array_size(json_object_get(entry, "mean"));
        const size_t parents = (size_t)number(entry, "parents_per_call");
        moments drawn[MOST_RANKS] = {0};
        for (size_t call = 0; call < DRAWS; call++) {
            size_t ranks[2 * MOST_RANKS], counts[MOST_RANKS] = {0};
            sample_ranks(&random, pool, parents, ranks);
            for (size_t i = 0; i < parents; i++) {
                counts[ranks[i]]++;
            }
            for (size_t rank = 0; rank < pool; rank++) {
                add(&drawn[rank], (double)counts[rank]);
            }
        }
        for (size_t rank = 0; rank < pool; rank++) {
            assert_moments(drawn[rank], entry, rank);
        }
    }
}

static void no_genome_is_its_own_mate(void **state) {
    mv_random random = test_random("pairs");
    for (size_t round = 0; round < 500; round++) {
        const size_t pool = 2 + round % 7, pairs = 1 + mv_random_below(&random, pool);
        size_t ranks[16] = {0};
        choose_parents(&random, pool, pairs, ranks);
        for (size_t i = 0; i < 2 * pairs; i += 2) {
            assert_true(ranks[i] != ranks[i + 1] && ranks[i] < pool && ranks[i + 1] < pool);
        }
    }
}

/* Keeps each generation's genomes in `seen`; the optimum is at a bound, where children collide. */
static double seen[26];
static double watched_slope(driver *search, const double *controls, double *outputs,
                            double *gradient) {
    return seen[search->evaluations % 26] = controls[0];
}

static void the_elite_passes_on_and_no_generation_holds_twins(void **state) {
    driver search = {.device = watched_slope, .problem.control_count = 1, .range = {0, 1}};
    driver_open(&search, "{plugin: genetic, generations: 50}");
    for (size_t generation = 0; generation < 50; generation++) {
        const double best = search.best;
        driver_step(&search);
        assert_true(generation == 0 || seen[0] == best);
        for (size_t i = 0; i < 26; i++) {
            for (size_t j = 0; j < i; j++) {
                assert_true(seen[i] != seen[j]);
            }
        }
    }
    assert_close(search.best, 1, 0);
    driver_close(&search);
}

static void malformed_partitions_are_refused(void **state) {
    static const char *const cases[][2] = {{"[4]", "two counts"},     {"[1, 2, 3]", "two counts"},
                                           {"[4, 0]", "no children"}, {"[0, 1]", "at least two"},
                                           {"[-1, 5]", "partition"},  {"[2.5, 5]", "partition"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        driver search = {.problem.control_count = 2, .range = {0, 1}};
        g_autofree char *yaml = g_strdup_printf("{plugin: genetic, partition: %s}", cases[i][0]);
        mv_error error;
        assert_refused(driver_try_open(&search, yaml, &error), cases[i][1]);
    }
}

static int read_vectors(void **state) {
    *state = test_vectors("ga");
    return 0;
}

static int free_vectors(void **state) {
    json_decref(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rank_probabilities_and_mutation_rates_match),
        cmocka_unit_test(crossover_matches),
        cmocka_unit_test(mutation_matches),
        cmocka_unit_test(universal_sampling_matches),
        cmocka_unit_test(no_genome_is_its_own_mate),
        cmocka_unit_test(the_elite_passes_on_and_no_generation_holds_twins),
        cmocka_unit_test(malformed_partitions_are_refused),
    };
    return cmocka_run_group_tests(tests, read_vectors, free_vectors);
}

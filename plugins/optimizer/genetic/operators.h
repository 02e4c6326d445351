/* The genetic operators, as brains-py defines them. Rank 0 is the best genome. */
#ifndef MV_GENETIC_OPERATORS_H
#define MV_GENETIC_OPERATORS_H

#include "common/plugin_support/genomes.h"

/* Linear ranking: the best genome is three times as likely a parent as the worst. */
static inline double rank_probability(size_t rank, size_t pool_size) {
    return (1.5 - (double)rank / (double)(pool_size - 1)) / (double)pool_size;
}

/* Falls from 0.3125 in generation 0 to 0.089 in the last, and stays there. */
static inline double mutation_rate(uint64_t generation, uint64_t generations) {
    const double progress =
        generations > 1 ? fmin((double)generation / (double)(generations - 1), 1.0) : 0.0;
    return 0.625 / (2.0 + 5.0 * progress);
}

/* Stochastic universal sampling: writes `count` ranks, in rising order. */
static inline void sample_ranks(mv_random *random, size_t pool_size, size_t count, size_t *ranks) {
    const double offset = mv_random_uniform(random);
    size_t rank = 0;
    double reach = rank_probability(0, pool_size) * (double)count;
    for (size_t i = 0; i < count; i++) {
        while (offset + (double)i >= reach && rank + 1 < pool_size) {
            reach += rank_probability(++rank, pool_size) * (double)count;
        }
        ranks[i] = rank;
    }
}

/* Writes the ranks of `pairs` pairs of parents. No genome is paired with itself. */
static inline void choose_parents(mv_random *random, size_t pool_size, size_t pairs,
                                  size_t *ranks) {
    sample_ranks(random, pool_size, 2 * pairs, ranks);
    mv_random_shuffle(random, ranks, 2 * pairs);
    for (size_t i = 0; i < 2 * pairs; i += 2) {
        if (ranks[i] == ranks[i + 1]) {
            ranks[i] = ranks[i] == 0 ? 1 : ranks[i] - 1;
        }
    }
}

/* BLX-alpha-beta: uniform between the parents' genes and a little beyond each. */
static inline double blend_genes(mv_random *random, double better, double worse, double alpha,
                                 double beta, mv_range range) {
    const double share = mv_random_between(random, -alpha, 1.0 + beta);
    return mv_clamp(better + share * (worse - better), range.low, range.high);
}

/* A triangular draw over the range, with its mode at the gene. */
static inline double redraw_gene(mv_random *random, double gene, mv_range range) {
    const double width = range.high - range.low, area = mv_random_uniform(random) * width;
    const double drawn = area < gene - range.low
                             ? range.low + sqrt(area * (gene - range.low))
                             : range.high - sqrt((width - area) * (range.high - gene));
    return mv_clamp(drawn, range.low, range.high);
}

static inline double mutate_gene(mv_random *random, double gene, double rate, mv_range range) {
    return mv_random_uniform(random) < rate ? redraw_gene(random, gene, range) : gene;
}

#endif

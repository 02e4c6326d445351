#include "common/genomes.h"

void mv_genomes_draw(const mv_problem *problem, mv_random *random, size_t genomes,
                     double *controls) {
    for (size_t genome = 0; genome < genomes; genome++) {
        for (size_t i = 0; i < problem->control_count; i++) {
            const mv_range range = problem->ranges[i];
            *controls++ = mv_random_between(random, range.low, range.high);
        }
    }
}

void mv_genomes_place(const mv_problem *problem, const double *positions, size_t genomes,
                      double *controls) {
    for (size_t genome = 0; genome < genomes; genome++) {
        for (size_t i = 0; i < problem->control_count; i++) {
            const mv_range range = problem->ranges[i];
            const double volts = range.low + *positions++ * (range.high - range.low);
            *controls++ = mv_clamp(volts, range.low, range.high);
        }
    }
}

void mv_genomes_rank(const mv_tell *tell, mv_keyed *ranking) {
    for (size_t i = 0; i < tell->genomes; i++) {
        ranking[i] = (mv_keyed){tell->usable[i] ? -tell->scores[i] : INFINITY, i};
    }
    mv_sort_keyed(ranking, tell->genomes);
}

#include "common/plugin_support/genomes.h"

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

mv_status mv_genomes_read(const mv_problem *problem, const mv_value *list, double *position,
                          mv_error *error) {
    if (list->count != problem->control_count) {
        return mv_fail_at(error, list, "%s has %zu voltages, but the device has %zu controls",
                          list->key, list->count, problem->control_count);
    }
    for (size_t i = 0; i < list->count; i++) {
        const mv_range range = problem->ranges[i];
        const mv_value *volts = list->items[i];
        if (volts->real < range.low || volts->real > range.high) {
            return mv_fail_at(error, volts, "%s V is outside the range of control %zu, [%g, %g]",
                              volts->text, i, range.low, range.high);
        }
        position[i] = mv_clamp((volts->real - range.low) / (range.high - range.low), 0.0, 1.0);
    }
    return MV_OK;
}

void mv_genomes_rank(const mv_tell *tell, mv_keyed *ranking) {
    for (size_t i = 0; i < tell->genomes; i++) {
        ranking[i] = (mv_keyed){-mv_genome_score(tell, i), i};
    }
    mv_sort_keyed(ranking, tell->genomes);
}

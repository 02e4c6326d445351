#include "common/plugin_support/genomes.h"

#include "common/numeric/resolution.h"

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

static double share_of(mv_range range, double volts) {
    return range.high > range.low
               ? mv_clamp((volts - range.low) / (range.high - range.low), 0.0, 1.0)
               : 0.0;
}

void mv_genomes_locate(const mv_problem *problem, const double *controls, double *position) {
    for (size_t i = 0; i < problem->control_count; i++) {
        position[i] = share_of(problem->ranges[i], controls[i]);
    }
}

void mv_genomes_round(const mv_problem *problem, size_t genomes, const double *asked,
                      double *applied) {
    const double step = MV_HAS(mv_problem, problem, resolution) ? problem->resolution : 0.0;
    for (size_t i = 0; i < genomes * problem->control_count; i++) {
        const mv_range range = problem->ranges[i % problem->control_count];
        applied[i] = mv_nearest_step(mv_clamp(asked[i], range.low, range.high), step, range);
    }
}

void mv_genomes_snap(const mv_problem *problem, double *position) {
    mv_genomes_place(problem, position, 1, position);
    mv_genomes_round(problem, 1, position, position);
    mv_genomes_locate(problem, position, position);
}

void mv_genomes_near_start(const mv_problem *problem, mv_random *random, size_t genomes,
                           double *positions) {
    for (size_t genome = 0; genome < genomes; genome++) {
        const double size = 0.01 * pow(30.0, mv_random_uniform(random));
        for (size_t i = 0; i < problem->control_count; i++) {
            *positions++ = mv_clamp(share_of(problem->ranges[i], problem->start[i]) +
                                        size * mv_random_normal(random),
                                    0.0, 1.0);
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
        position[i] = share_of(range, volts->real);
    }
    return MV_OK;
}

void mv_genomes_rank(const mv_tell *tell, mv_keyed *ranking) {
    for (size_t i = 0; i < tell->genomes; i++) {
        ranking[i] = (mv_keyed){-mv_genome_score(tell, i), i};
    }
    mv_sort_keyed(ranking, tell->genomes);
}

/* Steers a search towards genomes that survive errors in the voltages. Each electrode is moved up
 * and down in turn, and the outputs are taken to be linear in the errors; only a verdict tries real
 * draws. */
#include "common/numeric/sort.h"
#include "core/search/genome_reader.h"
#include "core/search/search.h"

enum { DIRECTIONS = 2, POINTS_AT_RISK = 4, BISECTIONS = 40 };

/* In deviations: about as far as the draws that fail go. */
static const double STEP = 2.5;

/* A little less than may fail, so that a verdict can show it. */
static const double FAILING_SHARE = 0.04;

/* Whether an output should lie above its threshold (1) or below it (-1). */
static double side_of(const mv_search *search, const mv_genome_reader *reader, size_t output) {
    const size_t readouts = search->problem.readouts;
    return mv_class(search->points.targets[output / readouts]) !=
                   reader->thresholds[output % readouts].inverted
               ? 1
               : -1;
}

/* Adds to `variances` what one electrode's error does to each output, in its worse direction. */
static mv_status add_electrode(mv_search *search, mv_genome_reader *reader, size_t role,
                               const double *outputs, double *variances, mv_error *error) {
    const size_t count = search->best.output_count;
    double offsets[MV_MAX_ELECTRODES] = {0};
    g_autofree double *moved = g_new(double, DIRECTIONS *count);
    for (size_t direction = 0; direction < DIRECTIONS; direction++) {
        offsets[role] = (direction ? -STEP : STEP) * search->required.volts;
        MV_TRY(mv_genome_reader_shifted(reader, &search->points, offsets, moved + direction * count,
                                        error));
        search->evaluations++;
        search->allowance->used += search->points.count;
    }
    for (size_t i = 0; i < count; i++) {
        const double side = side_of(search, reader, i);
        const double harm =
            fmax(fmax(side * (outputs[i] - moved[i]), side * (outputs[i] - moved[count + i])), 0) /
            STEP;
        variances[i] += harm * harm;
    }
    return MV_OK;
}

/* The multiple of the error at which the few outputs with the least clearance, in deviations, fail
 * often enough. */
static double tolerated_multiple(const mv_keyed *clearances, size_t count) {
    double low = 0, high = 1e3;
    for (size_t step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        double failing = 0;
        for (size_t i = 0; i < MIN(count, POINTS_AT_RISK); i++) {
            failing += erfc(clearances[i].key / (middle * G_SQRT2)) / 2;
        }
        *(failing <= FAILING_SHARE ? &low : &high) = middle;
    }
    return low;
}

static mv_status estimate(mv_search *search, const mv_solution *solution, double *tolerance,
                          mv_error *error) {
    const size_t count = solution->output_count, readouts = search->problem.readouts;
    g_auto(mv_genome_reader) reader;
    mv_genome_reader_init(&reader, search->experiment, solution->controls, &search->points,
                          solution->outputs, search->seed, "slopes", solution->evaluation);
    g_autofree double *clearances = g_new0(double, count);
    for (size_t role = 0; role < search->experiment->info->electrodes; role++) {
        MV_TRY(add_electrode(search, &reader, role, solution->outputs, clearances, error));
    }
    for (size_t i = 0; i < count; i++) {
        const double clearance = side_of(search, &reader, i) *
                                 (solution->outputs[i] - reader.thresholds[i % readouts].level) /
                                 sqrt(clearances[i]);
        clearances[i] = isnan(clearance) ? 0 : clearance;
    }
    g_autofree mv_keyed *sorted = g_new(mv_keyed, count);
    mv_sort_values(clearances, count, sorted);
    const size_t may_fail =
        count - (size_t)ceil(fmin(search->required.accuracy, 1) * (double)count);
    *tolerance = search->required.volts * tolerated_multiple(sorted + may_fail, count - may_fail);
    return MV_OK;
}

mv_status mv_search_probe(mv_search *search, mv_error *error) {
    if (!(search->problem.robust_volts > 0)) {
        return MV_OK;
    }
    const mv_trial *trial = &search->trial;
    const size_t electrodes = search->experiment->info->electrodes;
    const mv_solution *best = &search->best;
    mv_solution *solution = &search->challenger;
    MV_TRY(mv_buffer_reserve(&search->tolerances, search->ask.genomes, sizeof(double), error));
    double *tolerances = search->tolerances.data;
    for (size_t i = 0; i < search->ask.genomes; i++) {
        tolerances[i] = NAN;
        if (search->ask.subset || i >= trial->request.batch.genomes || !trial->usable[i]) {
            continue;
        }
        mv_solution_take(solution, trial, i, NAN);
        mv_solution_assess(solution, search->experiment, &search->points);
        if (best->found && !isnan(best->tolerance) && !search->problem.noisy &&
            memcmp(solution->controls, best->controls, best->control_count * sizeof(double)) == 0) {
            tolerances[i] = best->tolerance;
        } else if (mv_search_claims(search, solution, &search->required) &&
                   search->evaluations + DIRECTIONS * electrodes <= search->budget) {
            MV_TRY(estimate(search, solution, &tolerances[i], error));
        }
    }
    return MV_OK;
}

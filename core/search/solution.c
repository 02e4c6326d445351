#include "core/search/solution.h"

#include "common/numeric/moments.h"
#include "common/system/state.h"

static size_t number_count(const mv_solution *solution) {
    return solution->control_count + 2 * solution->output_count;
}

static void forget_figures(mv_solution *solution) {
    solution->concluded = false;
    for (size_t share = 0; share < MV_SHARES; share++) {
        solution->shares[share] = MV_NO_FIGURES;
    }
    g_array_set_size(solution->readings, 0);
}

void mv_solution_init(mv_solution *solution, size_t control_count, size_t output_count) {
    *solution = (mv_solution){.control_count = control_count,
                              .output_count = output_count,
                              .priority = NAN,
                              .tolerance = NAN,
                              .fitness_std = NAN,
                              .confirmed = MV_NO_REQUIREMENTS,
                              .readings = g_array_new(FALSE, FALSE, sizeof(double))};
    solution->controls = g_new0(double, number_count(solution) + 1);
    solution->outputs = solution->controls + solution->control_count;
    solution->outputs_std = solution->outputs + solution->output_count;
    forget_figures(solution);
}

void mv_solution_clear(mv_solution *solution) {
    g_clear_pointer(&solution->controls, g_free);
    g_clear_pointer(&solution->readings, g_array_unref);
}

void mv_solution_copy(mv_solution *to, const mv_solution *from) {
    mv_solution copy = *from;
    copy.controls = to->controls;
    copy.outputs = to->outputs;
    copy.outputs_std = to->outputs_std;
    copy.readings = g_array_append_vals(g_array_set_size(to->readings, 0), from->readings->data,
                                        from->readings->len);
    memcpy(copy.controls, from->controls, number_count(from) * sizeof(double));
    *to = copy;
}

void mv_solution_transfer(mv_solution *solution, uint32_t version, mv_state *state) {
    MV_STATE_FIELD(state, solution->found);
    MV_STATE_FIELD(state, solution->concluded);
    MV_STATE_FIELD(state, solution->evaluation);
    MV_STATE_FIELD(state, solution->times);
    MV_STATE_FIELD(state, solution->fitness);
    MV_STATE_FIELD(state, solution->fitness_std);
    MV_STATE_FIELD(state, solution->priority);
    MV_STATE_FIELD(state, solution->shares[MV_VALIDATION].accuracy);
    MV_STATE_FIELD(state, solution->shares[MV_TESTING].accuracy);
    MV_STATE_FIELD(state, solution->quality.correlation);
    MV_STATE_FIELD(state, solution->quality.gap);
    MV_STATE_FIELD(state, solution->quality.threshold.level);
    MV_STATE_FIELD(state, solution->quality.threshold.inverted);
    MV_STATE_FIELD(state, solution->quality.threshold.accuracy);
    MV_STATE_ARRAY(state, solution->controls, number_count(solution));
    if (version == MV_SEARCH_STATE_FIRST) {
        solution->shares[MV_TRAINING].accuracy = solution->quality.threshold.accuracy;
        return;
    }
    MV_STATE_FIELD(state, solution->shares);
    MV_STATE_FIELD(state, solution->vouched);
    MV_STATE_FIELD(state, solution->confirmed);
    MV_STATE_FIELD(state, solution->verdict);
    MV_STATE_FIELD(state, solution->retry_at);
    MV_STATE_FIELD(state, solution->tolerance);
    mv_state_garray(state, solution->readings);
}

void mv_solution_take(mv_solution *solution, const mv_trial *trial, size_t genome,
                      double priority) {
    const mv_batch *batch = &trial->request.batch;
    solution->found = true;
    forget_figures(solution);
    solution->confirmed = MV_NO_REQUIREMENTS;
    solution->verdict = (mv_verdict){0};
    solution->retry_at = 0;
    solution->vouched = false;
    solution->evaluation = batch->first_evaluation + genome;
    solution->times = 0;
    solution->fitness = trial->fitness[genome];
    solution->priority = priority;
    solution->tolerance = NAN;
    solution->fitness_std = NAN;
    memcpy(solution->controls, batch->controls + genome * solution->control_count,
           solution->control_count * sizeof(double));
    memcpy(solution->outputs, trial->outputs + genome * solution->output_count,
           solution->output_count * sizeof(double));
}

/* The mean and spread of values `stride` apart. */
static double mean_of(const double *values, size_t count, size_t stride, double *spread) {
    mv_moments moments = {0};
    for (size_t i = 0; i < count; i++) {
        mv_moments_add(&moments, values[i * stride]);
    }
    *spread = mv_moments_sample_std(&moments);
    return moments.mean;
}

void mv_solution_average(mv_solution *solution, const mv_trial *trial) {
    const size_t times = trial->request.batch.genomes;
    solution->times = times;
    forget_figures(solution);
    solution->fitness = mean_of(trial->fitness, times, 1, &solution->fitness_std);
    solution->found = isfinite(solution->fitness);
    for (size_t i = 0; i < solution->output_count; i++) {
        solution->outputs[i] =
            mean_of(trial->outputs + i, times, solution->output_count, &solution->outputs_std[i]);
    }
}

void mv_solution_assess(mv_solution *solution, mv_experiment *experiment, const mv_points *points) {
    solution->quality =
        mv_experiment_assess(experiment, points->count, points->targets, solution->outputs);
    if (!mv_device_is_noisy(experiment->device)) {
        solution->shares[MV_TRAINING].accuracy = solution->quality.threshold.accuracy;
    }
}

bool mv_solution_beats(const mv_solution *solution, const mv_solution *other,
                       mv_direction direction) {
    if (!solution->found || !other->found) {
        return solution->found;
    }
    const double own = solution->shares[MV_VALIDATION].accuracy,
                 others = other->shares[MV_VALIDATION].accuracy;
    if (islessgreater(own, others)) {
        return own > others;
    }
    const double ranks[][2] = {{solution->tolerance, other->tolerance},
                               {solution->priority, other->priority}};
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        if (isnan(ranks[i][0]) != isnan(ranks[i][1]) || islessgreater(ranks[i][0], ranks[i][1])) {
            return isnan(ranks[i][1]) || ranks[i][0] > ranks[i][1];
        }
    }
    return direction * solution->fitness > direction * other->fitness;
}

#include "core/search/best.h"

#include "common/numeric/moments.h"

static size_t number_count(const mv_best *best) {
    return best->control_count + 2 * best->output_count;
}

void mv_best_init(mv_best *best, const mv_experiment *experiment, const mv_task *task) {
    *best = (mv_best){.control_count = experiment->layout.control_count,
                      .output_count = task->train.count * experiment->info->readouts};
    best->controls = g_new0(double, number_count(best));
    best->outputs = best->controls + best->control_count;
    best->outputs_std = best->outputs + best->output_count;
}

void mv_best_clear(mv_best *best) {
    g_clear_pointer(&best->controls, g_free);
}

void mv_best_copy(mv_best *to, const mv_best *from) {
    mv_best copy = *from;
    copy.controls = to->controls;
    copy.outputs = to->outputs;
    copy.outputs_std = to->outputs_std;
    memcpy(copy.controls, from->controls, number_count(from) * sizeof(double));
    *to = copy;
}

void mv_best_transfer(mv_best *best, mv_state *state) {
    MV_STATE_FIELD(state, best->found);
    MV_STATE_FIELD(state, best->concluded);
    MV_STATE_FIELD(state, best->evaluation);
    MV_STATE_FIELD(state, best->times);
    MV_STATE_FIELD(state, best->fitness);
    MV_STATE_FIELD(state, best->fitness_std);
    MV_STATE_FIELD(state, best->priority);
    MV_STATE_FIELD(state, best->validation_accuracy);
    MV_STATE_FIELD(state, best->test_accuracy);
    MV_STATE_FIELD(state, best->quality.correlation);
    MV_STATE_FIELD(state, best->quality.gap);
    MV_STATE_FIELD(state, best->quality.threshold.level);
    MV_STATE_FIELD(state, best->quality.threshold.inverted);
    MV_STATE_FIELD(state, best->quality.threshold.accuracy);
    MV_STATE_ARRAY(state, best->controls, number_count(best));
}

void mv_best_take(mv_best *best, const mv_trial *trial, size_t genome, double priority) {
    const mv_batch *batch = &trial->request.batch;
    best->found = true;
    best->concluded = false;
    best->evaluation = batch->first_evaluation + genome;
    best->times = 0;
    best->fitness = trial->fitness[genome];
    best->priority = priority;
    best->fitness_std = best->validation_accuracy = best->test_accuracy = NAN;
    memcpy(best->controls, batch->controls + genome * best->control_count,
           best->control_count * sizeof(double));
    memcpy(best->outputs, trial->outputs + genome * best->output_count,
           best->output_count * sizeof(double));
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

void mv_best_average(mv_best *best, const mv_trial *trial) {
    const size_t times = trial->request.batch.genomes;
    best->times = times;
    best->concluded = false;
    best->fitness = mean_of(trial->fitness, times, 1, &best->fitness_std);
    best->found = isfinite(best->fitness);
    for (size_t i = 0; i < best->output_count; i++) {
        best->outputs[i] =
            mean_of(trial->outputs + i, times, best->output_count, &best->outputs_std[i]);
    }
}

bool mv_best_beats(const mv_best *best, const mv_best *other, mv_direction direction) {
    if (!best->found || !other->found) {
        return best->found;
    }
    if (islessgreater(best->validation_accuracy, other->validation_accuracy)) {
        return best->validation_accuracy > other->validation_accuracy;
    }
    if (isnan(best->priority) != isnan(other->priority)) {
        return !isnan(best->priority);
    }
    if (islessgreater(best->priority, other->priority)) {
        return best->priority > other->priority;
    }
    return direction * best->fitness > direction * other->fitness;
}

#include "core/search/experiment.h"

#include "core/runtime/plugin/runtime.h"
#include <stdatomic.h>

enum { OUTPUTS_SHARED = 4096 };

void mv_trial_clear(mv_trial *trial) {
    mv_buffer_clear(&trial->numbers);
    mv_buffer_clear(&trial->flags);
    mv_buffer_clear(&trial->slopes);
    *trial = (mv_trial){0};
}

mv_status mv_trial_prepare(mv_trial *trial, const mv_experiment *experiment,
                           const mv_points *points, size_t genomes, const double *controls,
                           uint64_t first_evaluation, mv_error *error) {
    const size_t outputs = points->count * experiment->info->readouts;
    const size_t repeats = mv_device_samples_per_point(experiment->device);
    const size_t samples = repeats > 1 ? outputs * repeats : 0;
    MV_TRY(mv_buffer_reserve(&trial->numbers, genomes, (1 + outputs + samples) * sizeof(double),
                             error));
    MV_TRY(mv_buffer_reserve(&trial->flags, genomes, sizeof(bool), error));
    trial->targets = points->targets;
    trial->usable = trial->flags.data;
    trial->fitness = trial->numbers.data;
    trial->outputs = trial->fitness + genomes;
    trial->request = (mv_request){.batch = {.size = sizeof(mv_batch),
                                            .layout = *points->layout,
                                            .genomes = genomes,
                                            .points = points->count,
                                            .controls = controls,
                                            .inputs = points->volts,
                                            .first_evaluation = first_evaluation},
                                  .seed = experiment->seed,
                                  .currents = trial->outputs,
                                  .samples = samples ? trial->outputs + genomes * outputs : NULL};
    return MV_OK;
}

mv_status mv_trial_readout(const mv_trial *trial, mv_experiment *experiment, size_t readout,
                           mv_score_batch *batch, mv_error *error) {
    const mv_request *request = &trial->request;
    const size_t readouts = experiment->info->readouts;
    const size_t repeats = mv_device_samples_per_point(experiment->device);
    *batch = (mv_score_batch){.size = sizeof *batch,
                              .genomes = request->batch.genomes,
                              .points = request->batch.points * repeats,
                              .control_count = experiment->layout.control_count,
                              .outputs = request->samples ? request->samples : trial->outputs,
                              .targets = trial->targets,
                              .controls = request->batch.controls};
    if (readouts > 1) {
        const size_t count = batch->genomes * batch->points;
        MV_TRY(mv_buffer_reserve(&experiment->column, count, sizeof(double), error));
        double *column = experiment->column.data;
        for (size_t i = 0; i < count; i++) {
            column[i] = batch->outputs[i * readouts + readout];
        }
        batch->outputs = column;
    }
    if (repeats > 1 && trial->targets) {
        MV_TRY(mv_buffer_reserve(&experiment->repeated, batch->points, sizeof(double), error));
        double *repeated = experiment->repeated.data;
        for (size_t i = 0; i < batch->points; i++) {
            repeated[i] = trial->targets[i / repeats];
        }
        batch->targets = repeated;
    }
    return MV_OK;
}

static bool is_usable(const double *outputs, size_t count, mv_range limits) {
    bool inside = true, varies = false;
    for (size_t i = 0; i < count; i++) {
        inside &= (outputs[i] > limits.low) & (outputs[i] < limits.high);
        varies |= outputs[i] != outputs[0];
    }
    return inside && varies;
}

/* One read-out's scoring. */
typedef struct scoring {
    mv_trial *trial;
    const mv_experiment *experiment;
    const mv_parallel_criterion_extension *parallel; /* NULL once `scores` are known */
    mv_score_batch batch;
    double *scores;
    atomic_flag failed;
    mv_status status;
    mv_error *error;
} scoring;

static void score_span(void *context, size_t first, size_t count) {
    scoring *all = context;
    mv_score_batch part = all->batch;
    part.genomes = count;
    part.outputs += first * part.points;
    part.controls = part.controls ? part.controls + first * part.control_count : NULL;
    mv_error error;
    error.message[0] = '\0';
    const mv_status status = all->parallel
                                 ? all->parallel->score(all->experiment->criterion->self, &part,
                                                        all->scores + first, &error)
                                 : MV_OK;
    if (status != MV_OK && !atomic_flag_test_and_set(&all->failed)) {
        all->status = status;
        *all->error = error;
    }
    const mv_range limits = mv_current_range(all->experiment->info);
    for (size_t i = 0; i < count; i++) {
        const bool usable = is_usable(part.outputs + i * part.points, part.points, limits);
        all->trial->fitness[first + i] += usable ? all->scores[first + i] : NAN;
    }
}

/* When all labellings are sought there are no targets, and every score is 0. */
static mv_status add_readout(mv_trial *trial, mv_experiment *experiment, size_t readout,
                             mv_error *error) {
    const mv_instance *criterion = experiment->criterion;
    scoring all = {.trial = trial,
                   .experiment = experiment,
                   .scores = experiment->scores.data,
                   .failed = ATOMIC_FLAG_INIT,
                   .error = error};
    MV_TRY(mv_trial_readout(trial, experiment, readout, &all.batch, error));
    memset(all.scores, 0, all.batch.genomes * sizeof *all.scores);
    const size_t grain = MAX(OUTPUTS_SHARED / all.batch.points, 1);
    if (all.batch.targets && all.batch.genomes > grain) {
        all.parallel = mv_plugin_extension(criterion->plugin, MV_PARALLEL_CRITERION_EXTENSION);
    }
    if (all.batch.targets && !all.parallel) {
        MV_TRY_SLOT(
            criterion, error,
            mv_criterion_of(criterion)->score(criterion->self, &all.batch, all.scores, error));
    }
    mv_device_share(experiment->device, all.batch.genomes, grain, score_span, &all);
    return mv_instance_outcome(criterion, all.status, error);
}

mv_status mv_trial_score(mv_trial *trial, mv_experiment *experiment, mv_error *error) {
    const size_t genomes = trial->request.batch.genomes, readouts = experiment->info->readouts;
    MV_TRY(mv_buffer_reserve(&experiment->scores, genomes, sizeof(double), error));
    memset(trial->fitness, 0, genomes * sizeof *trial->fitness);
    for (size_t readout = 0; genomes > 0 && readout < readouts; readout++) {
        MV_TRY(add_readout(trial, experiment, readout, error));
    }
    for (size_t i = 0; i < genomes; i++) {
        trial->usable[i] = isfinite(trial->fitness[i]);
        trial->fitness[i] = trial->usable[i] ? trial->fitness[i] / (double)readouts : NAN;
    }
    return MV_OK;
}

mv_status mv_trial_run(mv_trial *trial, mv_experiment *experiment, mv_error *error) {
    MV_TRY(mv_device_evaluate(experiment->device, &trial->request, 1, error));
    return mv_trial_score(trial, experiment, error);
}

/* Where every reading of a plateau is scored, all are taken to be alike. */
mv_status mv_trial_imagine(mv_trial *trial, mv_experiment *experiment, const mv_points *points,
                           size_t genomes, const double *controls, const double *outputs,
                           double *scores, mv_error *error) {
    MV_TRY(mv_trial_prepare(trial, experiment, points, genomes, controls, 0, error));
    const size_t rows = genomes * points->count, readouts = experiment->info->readouts;
    const size_t repeats = mv_device_samples_per_point(experiment->device);
    memcpy(trial->outputs, outputs, rows * readouts * sizeof *outputs);
    for (size_t i = 0; trial->request.samples && i < rows * repeats; i++) {
        memcpy(trial->request.samples + i * readouts, outputs + i / repeats * readouts,
               readouts * sizeof *outputs);
    }
    MV_TRY(mv_trial_score(trial, experiment, error));
    for (size_t i = 0; i < genomes; i++) {
        scores[i] = experiment->direction * trial->fitness[i];
    }
    return MV_OK;
}

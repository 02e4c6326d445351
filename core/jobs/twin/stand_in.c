/* Searches on a twin, and judges genomes by it. */
#include "core/jobs/twin/guide.h"

enum { JUDGED_OUTPUTS = 256 };

void mv_points_draw(const mv_search *search, size_t count, mv_random *random, size_t *picks) {
    const mv_points *points = &search->points;
    g_autofree size_t *order = g_new(size_t, points->count);
    for (size_t i = 0; i < points->count; i++) {
        order[i] = i;
    }
    mv_random_shuffle(random, order, count < points->count ? points->count : 0);
    for (size_t i = count;
         i < points->count && points->targets[order[1]] == points->targets[order[0]]; i++) {
        order[1] = order[i];
    }
    memcpy(picks, order, count * sizeof *picks);
}

void mv_stand_in_init(mv_stand_in *self, mv_twin *twin, const mv_search *search, size_t points,
                      mv_random *random) {
    const size_t count = MIN(points, search->points.count), width = search->task->input_count;
    *self = (mv_stand_in){
        .twin = twin, .search = search, .task = *search->task, .picks = g_new(size_t, count)};
    mv_points_draw(search, count, random, self->picks);
    self->task.validation.count = self->task.test.count = 0;
    mv_points *train = &self->task.train;
    *train = (mv_points){.count = count,
                         .layout = search->points.layout,
                         .volts = g_new(double, count *width),
                         .targets = g_new(double, count)};
    for (size_t i = 0; i < count; i++) {
        memcpy(train->volts + i * width, search->points.volts + self->picks[i] * width,
               width * sizeof(double));
        train->targets[i] = search->points.targets[self->picks[i]];
    }
    self->experiment = *search->experiment;
    self->experiment.device = twin->device;
    self->experiment.info = mv_device_describe(twin->device);
    self->experiment.guide = NULL;
}

/* The experiment's buffers were only borrowed, and may have grown. */
void mv_stand_in_clear(mv_stand_in *self) {
    mv_experiment *own = self->search->experiment;
    own->column = self->experiment.column;
    own->repeated = self->experiment.repeated;
    own->scores = self->experiment.scores;
    g_free(self->picks);
    g_free(self->task.train.volts);
    g_free(self->task.train.targets);
    mv_trial_clear(&self->trial);
}

/* Fills the trial with so many readings of one genome, always under the same noise. */
static mv_status simulate(mv_stand_in *self, const double *controls, size_t times, double noise,
                          mv_error *error) {
    const size_t count = self->search->problem.control_count;
    g_autofree double *copies = g_new(double, times *count);
    for (size_t i = 0; i < times * count; i++) {
        copies[i] = controls[i % count];
    }
    mv_device_set_noise(self->twin->device, noise);
    MV_TRY(mv_trial_prepare(&self->trial, &self->experiment, &self->task.train, times, copies, 0,
                            error));
    return mv_trial_run(&self->trial, &self->experiment, error);
}

mv_status mv_stand_in_judge(mv_stand_in *self, const mv_candidate *candidate, mv_prospect *prospect,
                            mv_error *error) {
    const mv_points *points = &self->task.train;
    const size_t times = (JUDGED_OUTPUTS + points->count - 1) / points->count,
                 outputs = points->count * self->experiment.info->readouts;
    *prospect = (mv_prospect){.score = -INFINITY};
    MV_TRY(mv_twin_error(self->twin, candidate->first, candidate->count, &prospect->doubt, error));
    if (isnan(prospect->doubt)) {
        return MV_OK;
    }
    MV_TRY(simulate(self, candidate->controls, times, prospect->doubt, error));
    double score = 0, accuracy = 0;
    for (size_t i = 0; i < times; i++) {
        score += self->experiment.direction * self->trial.fitness[i] / (double)times;
        accuracy += mv_experiment_assess(&self->experiment, points->count, points->targets,
                                         self->trial.outputs + i * outputs)
                        .threshold.accuracy;
    }
    MV_TRY(simulate(self, candidate->controls, 1, 0, error));
    if (isnan(score) || !self->trial.usable[0]) {
        return MV_OK;
    }
    const mv_quality quality = mv_experiment_assess(&self->experiment, points->count,
                                                    points->targets, self->trial.outputs);
    const mv_requirements *required = &self->search->required;
    const mv_requirements reached = {quality.correlation, quality.gap,
                                     self->experiment.direction * self->trial.fitness[0],
                                     pow(accuracy / (double)times, 2), INFINITY};
    prospect->score = self->search->by_gap ? quality.gap - prospect->doubt : score;
    prospect->promising = mv_requirements_any(required) ? mv_requirements_met(required, &reached)
                                                        : reached.accuracy == 1;
    return MV_OK;
}

mv_status mv_stand_in_search(mv_stand_in *self, mv_aim aim, uint64_t iterations, double doubt,
                             double *controls, mv_error *error) {
    mv_allowance allowance = {.most = UINT64_MAX};
    g_autoptr(mv_search) search = NULL;
    aim.targets = self->search->by_gap ? self->task.train.targets : NULL;
    aim.required = MV_NO_REQUIREMENTS;
    mv_device_set_noise(self->twin->device, doubt);
    MV_TRY(mv_search_new(&self->experiment, &self->task, &aim, &allowance,
                         self->search->problem.hasher, &search, error));
    search->once = true;
    while (search->iterations < iterations) {
        MV_TRY(mv_runtime_check_stop(self->experiment.runtime, error));
        MV_TRY(mv_search_ask(search, UINT64_MAX, error));
        if (search->exhausted) {
            break;
        }
        MV_TRY(mv_device_evaluate(self->twin->device, &search->trial.request, 1, error));
        MV_TRY(mv_search_tell(search, error));
    }
    memcpy(controls, search->best.controls,
           search->best.found ? search->problem.control_count * sizeof(double) : 0);
    return MV_OK;
}

mv_status mv_twin_predict(mv_twin *twin, const mv_search *search, const double *controls,
                          json_t **predicted, mv_error *error) {
    g_auto(mv_stand_in) self;
    mv_stand_in_init(&self, twin, search, SIZE_MAX, NULL);
    MV_TRY(simulate(&self, controls, 1, 0, error));
    const mv_points *points = &self.task.train;
    const mv_quality quality =
        mv_experiment_assess(&self.experiment, points->count, points->targets, self.trial.outputs);
    *predicted =
        json_pack("{so so so so}", "fitness", mv_json_real(self.trial.fitness[0]), "correlation",
                  mv_json_real(quality.correlation), "gap", mv_json_real(quality.gap), "accuracy",
                  mv_json_real(quality.threshold.accuracy));
    return MV_OK;
}

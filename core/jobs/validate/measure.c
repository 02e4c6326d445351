/* Measures one of a run's solutions, and decides whether it holds. */
#include "core/jobs/validate/validation.h"

#include "common/numeric/moments.h"
#include "core/search/genome_reader.h"

#include <float.h>

/* Without stop.measurements, a verdict takes at most so many readings of each point, or if that is
 * more than so many in all, the fewest that meet every point. */
enum { MOST_PASSES = 100, MOST_READINGS = 4000, FEWEST_PASSES = 12 };

typedef struct remeasuring {
    mv_validation *validation;
    const mv_task *task;
    const mv_finding *finding;
    mv_remeasured *measured;
    mv_points points;
    mv_error *error;
} remeasuring;

static void open_reader(const remeasuring *self, const double *outputs, const char *purpose,
                        mv_genome_reader *reader) {
    mv_experiment *experiment = self->validation->experiment;
    mv_genome_reader_init(reader, experiment, self->measured->solution.controls, &self->points,
                          outputs, experiment->seed, purpose, self->validation->done);
}

static mv_status take_passes(const remeasuring *self) {
    mv_solution *solution = &self->measured->solution;
    g_autofree mv_moments *outputs = g_new0(mv_moments, solution->output_count);
    g_auto(mv_genome_reader) reader;
    open_reader(self, NULL, "validation", &reader);
    for (size_t time = 0; time < self->validation->times; time++) {
        MV_TRY(mv_genome_reader_shifted(&reader, &self->points,
                                        (const double[MV_MAX_ELECTRODES]){0}, solution->outputs,
                                        self->error));
        for (size_t i = 0; i < solution->output_count; i++) {
            mv_moments_add(&outputs[i], solution->outputs[i]);
        }
    }
    for (size_t i = 0; i < solution->output_count; i++) {
        solution->outputs[i] = outputs[i].mean;
        solution->outputs_std[i] = mv_moments_sample_std(&outputs[i]);
        /* On hardware that is a point which drew too much current: the solution does not hold. */
        if (!isfinite(outputs[i].mean) && !mv_device_is_hardware(self->validation->work.device)) {
            return mv_fail(self->error, MV_FAILED, "point %zu gave no finite current",
                           i / reader.base.decoder.width);
        }
    }
    return MV_OK;
}

/* What the budget leaves for this finding, once its figures are paid for. */
static uint64_t most_readings(const remeasuring *self) {
    const mv_validation *validation = self->validation;
    const uint64_t budget = validation->work.measurements, points = self->points.count;
    if (budget == UINT64_MAX) {
        return MAX(MIN(MOST_PASSES * points, MOST_READINGS),
                   MAX(FEWEST_PASSES, validation->times) * points);
    }
    uint64_t spoken_for = mv_device_count(validation->work.device).measurements;
    for (mv_share share = MV_TRAINING; !self->finding->name && share < MV_SHARES; share++) {
        spoken_for += mv_figures_cost(self->task, share, true);
    }
    return (budget - MIN(spoken_for, budget)) / (validation->findings->len - validation->done);
}

static mv_status try_claim(const remeasuring *self, mv_requirements required, bool inverted) {
    mv_solution *solution = &self->measured->solution;
    const bool of_gap = isnan(required.accuracy);
    const mv_claim claim = {
        .points = &self->points,
        .judged = &self->task->shares[mv_task_judged_share(self->task)],
        .required = required,
        .inverted = inverted,
        .risk = MV_RISK / self->validation->findings->len,
        .fewest = self->validation->times * self->points.count,
        .most = of_gap ? most_readings(self)
                       : MAX(most_readings(self),
                             self->validation->work.measurements == UINT64_MAX ? MOST_READINGS : 0),
        .impartial = true,
        .means = of_gap ? solution->outputs : NULL,
        .spreads = solution->outputs_std};
    g_auto(mv_genome_reader) reader;
    open_reader(self, of_gap ? NULL : solution->outputs, "validation's verdict", &reader);
    return mv_verdict_reach(&reader.base, &claim, &solution->verdict, self->error);
}

/* Counts, as the figures are measured, what the run's own threshold gets right of the training
 * points. */
typedef struct counting_reader {
    mv_reader base, *inner;
    const mv_points *counted;
    mv_decoder expected;
    mv_moments right;
} counting_reader;

static mv_status read_and_count(mv_reader *reader, const mv_points *points, const size_t *picks,
                                size_t count, double *outputs, mv_error *error) {
    counting_reader *self = (counting_reader *)reader;
    MV_TRY(self->inner->read(self->inner, points, picks, count, outputs, error));
    for (size_t i = 0; points == self->counted && i < count; i++) {
        mv_moments_add(&self->right,
                       mv_decoder_rightness(&self->expected, outputs + i * reader->decoder.width,
                                            points->targets[picks[i]]));
    }
    return MV_OK;
}

static mv_status measure_figures(const remeasuring *self) {
    const mv_task *task = self->task;
    mv_solution *solution = &self->measured->solution;
    g_auto(mv_genome_reader) reader;
    open_reader(self, solution->outputs, "validation's figures", &reader);
    const size_t width = reader.base.decoder.width;
    counting_reader counting = {.base = reader.base,
                                .inner = &reader.base,
                                .counted = &task->train,
                                .expected = {1, 2, &self->finding->solution.quality.threshold}};
    counting.base.read = read_and_count;
    counting.base.random.seed++;
    double *readings =
        (double *)g_array_set_size(solution->readings, (guint)(mv_task_rows(task) * width))->data;
    for (mv_share share = reader.base.noisy ? MV_TRAINING : MV_VALIDATION; share < MV_SHARES;
         share++) {
        MV_TRY(mv_figures_measure(&counting.base, task, share, readings, &solution->shares[share],
                                  self->error));
    }
    if (!reader.base.noisy) {
        solution->shares[MV_TRAINING] =
            mv_figures_take(&reader.base.decoder, task, MV_TRAINING, solution->outputs, readings);
        for (size_t i = 0; i < task->train.count; i++) {
            mv_moments_add(&counting.right,
                           mv_decoder_rightness(&counting.expected, solution->outputs + i * width,
                                                task->train.targets[i]));
        }
    }
    self->measured->at_expected = counting.right.mean;
    return MV_OK;
}

static mv_status score_means(const remeasuring *self) {
    mv_experiment *experiment = self->validation->experiment;
    mv_solution *solution = &self->measured->solution;
    g_auto(mv_trial) trial = {0};
    MV_TRY(mv_trial_imagine(&trial, experiment, &self->points, 1, solution->controls,
                            solution->outputs, &solution->fitness, self->error));
    solution->fitness *= experiment->direction;
    solution->found = true;
    mv_solution_assess(solution, experiment, &self->points);
    return MV_OK;
}

static bool is_gate(const remeasuring *self) {
    const mv_solution *expected = &self->finding->solution;
    return self->finding->name ||
           mv_experiment_assess(self->validation->experiment, self->points.count,
                                self->points.targets, expected->outputs)
                   .threshold.accuracy == 1;
}

/* Without noise one reading of each point tells. */
static void judge_exactly(const remeasuring *self, double accuracy) {
    mv_solution *solution = &self->measured->solution;
    const mv_threshold *threshold = &solution->quality.threshold;
    const bool holds =
        !isnan(accuracy)
            ? solution->shares[mv_task_judged_share(self->task)].accuracy >= accuracy
            : threshold->accuracy == 1 &&
                  threshold->inverted == self->finding->solution.quality.threshold.inverted;
    self->measured->claims |= threshold->accuracy == 1;
    solution->verdict = (mv_verdict){.answer = !self->measured->claims ? MV_UNTRIED
                                               : holds                 ? MV_HOLDS
                                                                       : MV_FAILS,
                                     .noise = NAN};
}

mv_status mv_validation_step(mv_work *work, mv_error *error) {
    mv_validation *validation = (mv_validation *)work;
    const mv_finding *finding = mv_validation_finding(validation, validation->done);
    const mv_task *task = validation->experiment->tasks[finding->stage];
    remeasuring self = {validation,  task, finding, &validation->measured[validation->done],
                        task->train, error};
    self.points.targets = finding->targets;
    mv_solution *solution = &self.measured->solution;
    const bool noisy = mv_device_is_noisy(work->device), gate = is_gate(&self);
    const double accuracy =
        finding->name || !task->two_classes ? NAN : mv_requirements_read(work->config, 1).accuracy;
    self.measured->claims = gate || !isnan(accuracy);
    solution->outputs[0] = NAN;
    if (noisy && gate && isnan(accuracy)) {
        MV_TRY(try_claim(&self, (mv_requirements){NAN, DBL_MIN, NAN, NAN, NAN},
                         finding->solution.quality.threshold.inverted));
    }
    MV_TRY(isfinite(solution->outputs[0]) ? MV_OK : take_passes(&self));
    MV_TRY(score_means(&self));
    if (noisy && !isnan(accuracy)) {
        MV_TRY(try_claim(&self, (mv_requirements){NAN, NAN, NAN, accuracy, NAN}, false));
    }
    MV_TRY(finding->name ? MV_OK : measure_figures(&self));
    if (!noisy) {
        judge_exactly(&self, accuracy);
    }
    validation->done++;
    return MV_OK;
}

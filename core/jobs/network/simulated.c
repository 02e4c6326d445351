/* Trains a network on a simulation. */
#include "common/system/text.h"
#include "core/jobs/network/network_run.h"

#include <inttypes.h>

enum { STATE_VERSION = 1, CALIBRATION_ROWS = 4096, FEWEST_ROWS = 64, VERDICT_ROWS = 10000 };

/* The device evaluations that calibrating may take, and each share's figures once the time is up.
 */
static const double BRIEF_EVALUATIONS = 2e6;

typedef struct training {
    mv_network_run run;
    mv_descent descent;
    uint64_t epochs;      /* the budget */
    uint64_t taken_steps; /* the descent's, when the solution was taken from it */
} training;

static bool applies(const mv_config *config) {
    return mv_config_get(config, "network") != NULL;
}

static mv_status open_training(mv_work *work, mv_error *error) {
    training *self = (training *)work;
    MV_TRY(mv_network_run_open(work, error));
    const mv_value *budget = mv_config_get(work->config, "stop.epochs"),
                   *network = mv_config_get(work->config, "network");
    self->epochs = budget ? (uint64_t)budget->integer : self->run.plan.epochs;
    if (mv_device_is_hardware(work->device) && work->folder) {
        return mv_fail_at(error, network,
                          "a network is not trained on hardware itself: add 'twin: new', or train "
                          "it on a surrogate "
                          "and measure it with matevo validate");
    }
    if (!mv_device_is_hardware(work->device) && !mv_device_has_slopes(work->device)) {
        return mv_fail_at(error, network,
                          "a network is trained by gradient descent, and the model '%s' has no "
                          "gradient. Add 'twin: new', "
                          "or fit a surrogate first:\n  matevo sample CONFIG --out samples\n  "
                          "matevo train CONFIG --set train.data=samples --out fit\n"
                          "and then use 'model: {plugin: mlp, file: fit/surrogate.safetensors}'",
                          mv_device_model(work->device)->plugin->name);
    }
    return mv_descent_open(&self->descent, &self->run.experiment, self->run.plan,
                           self->run.experiment.seed, error);
}

static void close_training(mv_work *work) {
    mv_descent_close(&((training *)work)->descent);
    mv_network_run_close(work);
}

static mv_status explain(mv_work *work, GString *notes, uint64_t *readings,
                         G_GNUC_UNUSED mv_error *error) {
    const mv_network_experiment *experiment = &((training *)work)->run.experiment;
    mv_network_explain(experiment->network, notes);
    *readings = mv_task_rows(experiment->task) * experiment->network->evaluations;
    if (mv_device_is_hardware(work->device)) {
        g_string_append_printf(
            notes,
            "# On hardware, one pass over the task's %zu rows takes %" PRIu64
            " readings: predict takes as many a\n"
            "#   row, and validate about twice as many in all. To train there, add 'twin: new'.\n",
            mv_task_rows(experiment->task), *readings);
    }
    return MV_OK;
}

static mv_status attach(mv_work *work, mv_error *error) {
    return mv_network_run_attach(
        (mv_network_run *)work,
        "epoch,learning_rate,fitness,accuracy,validation_fitness,validation_accuracy\n", error);
}

static void transfer(void *owner, mv_state *state) {
    training *self = owner;
    mv_state_version(state, STATE_VERSION);
    mv_network_run_transfer(&self->run, state);
    mv_descent_transfer(&self->descent, state);
    MV_STATE_FIELD(state, self->taken_steps);
}

static void recap(mv_work *work, G_GNUC_UNUSED const json_t *result, GString *text) {
    const training *self = (training *)work;
    g_string_append_printf(text,
                           "This run has already finished. To extend it, raise its goal or its "
                           "budget, as with --set stop.epochs=%" PRIu64 "\n",
                           2 * self->epochs);
}

static mv_status begin(mv_work *work, mv_error *error) {
    return mv_descent_begin(&((training *)work)->descent, error);
}

/* One epoch of one start, and the figures at the end. */
static double readings_ahead(const training *self) {
    const mv_network_experiment *experiment = &self->run.experiment;
    const mv_task *task = experiment->task;
    return (double)experiment->network->evaluations *
           (double)(self->run.plan.batch_size + task->validation.count + 2 * task->train.count +
                    mv_task_rows(task));
}

static const char *stop_reason(mv_work *work) {
    const training *self = (training *)work;
    return mv_network_run_met(&self->run)            ? "goal"
           : self->descent.at.epochs >= self->epochs ? "epochs"
           : (double)mv_device_count(work->device).measurements + readings_ahead(self) >
                   (double)work->measurements
               ? "measurements"
               : NULL;
}

static size_t brief_rows(const training *self) {
    return (size_t)fmax(
        BRIEF_EVALUATIONS / (double)MAX(self->run.experiment.network->evaluations, 1), FEWEST_ROWS);
}

static mv_status take_solution(training *self, mv_error *error) {
    mv_network_run *run = &self->run;
    mv_solution_clear(&run->solution);
    mv_solution_init(&run->solution, 0, 0);
    mv_descent_take_best(&self->descent);
    MV_TRY(mv_network_calibrate(&run->experiment, MIN(brief_rows(self), CALIBRATION_ROWS), true, 0,
                                &run->solution, error));
    mv_network_run_keep(run);
    self->taken_steps = self->descent.at.steps;
    return MV_OK;
}

/* Under noise, each claim that fails makes the next wait twice as long. */
static mv_status try_goal(training *self, mv_error *error) {
    mv_network_run *run = &self->run;
    const mv_descent *descent = &self->descent;
    const mv_epoch_figures *figures = &descent->starts[descent->at.best_start].figures;
    const double accuracy =
        run->experiment.task->validation.count ? figures->validation_accuracy : figures->accuracy;
    const uint64_t retry_at = run->solution.retry_at;
    if (!mv_requirements_any(&run->required) || descent->at.best_epoch < descent->at.epochs ||
        accuracy < run->required.accuracy || descent->at.epochs < retry_at) {
        return MV_OK;
    }
    MV_TRY(take_solution(self, error));
    const mv_solution *solution = &run->solution;
    const mv_requirements seeming = {solution->quality.correlation, solution->quality.gap,
                                     run->experiment.direction * solution->fitness, 1, NAN};
    if (!solution->found || !mv_requirements_met(&run->required, &seeming)) {
        return MV_OK;
    }
    const double left = (double)run->work.measurements -
                        (double)mv_device_count(run->work.device).measurements -
                        readings_ahead(self);
    const double rows =
        CLAMP(left / (double)MAX(run->experiment.network->evaluations, 1), 0, VERDICT_ROWS);
    MV_TRY(mv_network_confirm(&run->experiment, &run->required, ++run->claims, (uint64_t)rows,
                              false, &run->solution, error));
    run->solution.retry_at =
        mv_device_is_noisy(run->work.device) ? descent->at.epochs + descent->at.epochs / 4 : 0;
    return MV_OK;
}

static mv_status step(mv_work *work, mv_error *error) {
    training *self = (training *)work;
    const uint64_t before = self->descent.at.epochs;
    MV_TRY(mv_descent_step(&self->descent, error));
    if (self->descent.at.epochs == before) {
        return MV_OK;
    }
    const mv_epoch_figures *figures = &mv_descent_leader(&self->descent)->figures;
    const double cells[] = {mv_descent_rate(&self->descent), figures->fitness, figures->accuracy,
                            figures->validation_fitness, figures->validation_accuracy};
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_printf(row, "%" PRIu64, before + 1);
    mv_append_cells(row, cells, G_N_ELEMENTS(cells));
    g_string_append_c(row, '\n');
    MV_TRY(mv_log_file_append(self->run.history, row->str, row->len, error));
    return try_goal(self, error);
}

static void progress(mv_work *work) {
    const training *self = (training *)work;
    const mv_epoch_figures *figures = &mv_descent_leader(&self->descent)->figures;
    const bool by_accuracy = !isnan(figures->validation_accuracy);
    char detail[64];
    snprintf(detail, sizeof detail, by_accuracy ? "validation accuracy %.1f%%" : "fitness %.4g",
             by_accuracy ? 100 * figures->validation_accuracy : figures->fitness);
    mv_runtime_progress(work->runtime,
                        &(mv_progress){.unit = "epochs",
                                       .done = mv_descent_epochs(&self->descent),
                                       .total = (double)self->epochs,
                                       .detail = self->descent.at.epochs > 0 ? detail : NULL});
}

static mv_status conclude(mv_work *work, mv_error *error) {
    training *self = (training *)work;
    mv_network_run *run = &self->run;
    MV_TRY(run->solution.found && self->taken_steps == self->descent.at.steps
               ? MV_OK
               : take_solution(self, error));
    if (!run->solution.found) {
        return mv_fail(
            error, MV_FAILED,
            "the network's outputs are not finite; start again with a lower descent.learning_rate");
    }
    mv_network_run_load(run);
    return run->solution.concluded
               ? MV_OK
               : mv_network_conclude(&run->experiment,
                                     stop_reason(work) ? SIZE_MAX : brief_rows(self), 0,
                                     &run->solution, error);
}

static mv_status publish(mv_work *work, const char *reason, json_t *result, mv_error *error) {
    training *self = (training *)work;
    const mv_descent *descent = &self->descent;
    json_object_update_new(result,
                           json_pack("{sI sI sI sI}", "epochs", (json_int_t)descent->at.epochs,
                                     "best_epoch", (json_int_t)descent->at.best_epoch, "steps",
                                     (json_int_t)descent->at.steps, "starts",
                                     (json_int_t)descent->plan.starts));
    return mv_network_run_publish(&self->run, reason, result, error);
}

static void summarise(mv_work *work, const json_t *result, GString *text) {
    const training *self = (training *)work;
    const uint64_t starts = self->descent.plan.starts;
    g_string_append_printf(
        text, "%s %s after %" PRIu64 " epochs from %" PRIu64 " start%s, in %.3g s\n",
        mv_text_at(result, "name"),
        mv_ending_words(mv_text_at(result, "stop_reason"),
                        mv_requirements_any(&self->run.required)),
        self->descent.at.epochs, starts, starts > 1 ? "s" : "", mv_real_at(result, "seconds"));
    mv_network_run_summarise(&self->run, result, text);
}

const mv_job mv_network_job = {
    .info = {.name = "run"},
    .applies = applies,
    .trigger = "network",
    .section = {"descent", MV_OPTION_GROUP, "How a network is trained.",
                .fields = mv_descent_options},
    .size = sizeof(training),
    .open = open_training,
    .record = mv_network_run_record,
    .explain = explain,
    .attach = attach,
    .transfer = transfer,
    .recap = recap,
    .begin = begin,
    .stop_reason = stop_reason,
    .step = step,
    .progress = progress,
    .flush = mv_network_run_flush,
    .conclude = conclude,
    .publish = publish,
    .summarise = summarise,
    .close = close_training,
};

/* Validates a network: one device plays every node in turn, with the run's own statistics and
 * threshold. */
#include "core/jobs/validate/source.h"
#include "core/search/network/experiment.h"

enum { STATE_VERSION = 1, VERDICT_ROWS = 2000 };

/* Without stop.accuracy, the network holds if it loses no more accuracy than this. */
static const double TOLERATED_LOSS = 0.05;

typedef struct validation {
    mv_work work;
    mv_source_run source;
    mv_network_experiment experiment;
    mv_solution expected, measured;
    mv_requirements required;
    uint64_t done; /* first the figures, then the verdict */
} validation;

static bool applies(const mv_config *config) {
    return mv_config_get(config, "network") != NULL;
}

static mv_status open_validation(mv_work *work, mv_error *error) {
    validation *self = (validation *)work;
    MV_TRY(mv_source_run_open(work, &self->source, error));
    mv_solution_read(json_object_get(self->source.result, "best"), &self->expected);
    mv_solution_init(&self->measured, 0, 0);
    MV_TRY(mv_network_experiment_open(work->runtime, work->config, &self->experiment, error));
    work->device = self->experiment.device;
    mv_work_take_budgets(work);
    work->seconds = INFINITY; /* that was the run's */
    const double goal = mv_requirements_read(work->config, 1).accuracy;
    const double reached =
        self->expected.shares[mv_task_judged_share(self->experiment.task)].accuracy;
    self->required =
        (mv_requirements){NAN, NAN, NAN, isnan(goal) ? reached - TOLERATED_LOSS : goal, NAN};
    self->measured.quality = (mv_quality){NAN, NAN, self->expected.quality.threshold};
    self->measured.fitness = NAN;
    MV_TRY(mv_source_run_load_network(&self->source, self->experiment.network, error));
    return mv_network_experiment_place(&self->experiment, error);
}

static void close_validation(mv_work *work) {
    validation *self = (validation *)work;
    mv_solution_clear(&self->expected);
    mv_solution_clear(&self->measured);
    mv_network_experiment_close(&self->experiment);
    mv_source_run_clear(&self->source);
}

static void transfer(void *owner, mv_state *state) {
    validation *self = owner;
    mv_state_version(state, STATE_VERSION);
    MV_STATE_FIELD(state, self->done);
    mv_device_transfer(self->work.device, state);
    mv_solution_transfer(&self->measured, MV_SEARCH_STATE, state);
}

static void recap(G_GNUC_UNUSED mv_work *work, G_GNUC_UNUSED const json_t *result, GString *text) {
    g_string_append(text, "This validation is complete.\n");
}

static void probe(mv_work *work, size_t index, double *volts) {
    mv_network_probe(((validation *)work)->experiment.network, index, volts);
}

static const char *stop_reason(mv_work *work) {
    const validation *self = (validation *)work;
    return self->done < (isnan(self->required.accuracy) ? 1U : 2U) ? NULL : "complete";
}

/* Of a budget, the figures may take half. */
static mv_status step(mv_work *work, mv_error *error) {
    validation *self = (validation *)work;
    const uint64_t left =
        work->measurements - MIN(mv_device_count(work->device).measurements, work->measurements);
    const uint64_t rows = left / MAX(self->experiment.network->evaluations, 1);
    if (self->done == 0) {
        const bool all = rows / 2 >= mv_task_rows(self->experiment.task) +
                                         mv_figures_cost(self->experiment.task, MV_TRAINING, true);
        MV_TRY(mv_network_conclude(&self->experiment, all ? SIZE_MAX : rows / 2 / MV_SHARES, 1,
                                   &self->measured, error));
        self->measured.found = true;
    } else {
        MV_TRY(mv_network_confirm(&self->experiment, &self->required, 1,
                                  work->measurements < UINT64_MAX ? rows : VERDICT_ROWS, true,
                                  &self->measured, error));
    }
    self->done++;
    return MV_OK;
}

static void progress(mv_work *work) {
    const validation *self = (validation *)work;
    mv_runtime_progress(work->runtime,
                        &(mv_progress){.unit = "steps", .done = (double)self->done, .total = 2});
}

static mv_status publish(mv_work *work, G_GNUC_UNUSED const char *reason, json_t *result,
                         mv_error *error) {
    validation *self = (validation *)work;
    const mv_verdict *verdict = &self->measured.verdict;
    MV_TRY(mv_network_publish(&self->experiment, &self->measured, mv_folder_path(work->folder),
                              result, error));
    mv_source_run_describe(&self->source, work, result);
    json_object_update_new(
        result,
        json_pack("{ss so so so so}", "mode", "network", "expected",
                  mv_network_solution_describe(&self->experiment, &self->expected), "measured",
                  mv_network_solution_describe(&self->experiment, &self->measured),
                  "required_accuracy", mv_json_real(self->required.accuracy), "holds",
                  mv_answer_describe(verdict->answer)));
    if (verdict->readings > 0) {
        json_object_set_new(result, "verdict", mv_verdict_describe(verdict));
    }
    return MV_OK;
}

static void summarise(mv_work *work, const json_t *result, GString *text) {
    const validation *self = (validation *)work;
    g_string_append_printf(text, "Found on %s:\n", self->source.backend);
    mv_figures_summarise(self->expected.shares, "", text);
    g_string_append_printf(text, "Measured on %s, in %zu readings:\n",
                           mv_text_at(result, "backend"), mv_size_at(result, "measurements"));
    mv_figures_summarise(self->measured.shares, "", text);
    if (isnan(self->required.accuracy)) {
        g_string_append(text, "Values to fit get no verdict: compare the two errors.\n");
    } else if (self->measured.verdict.answer != MV_UNTRIED) {
        g_autofree char *subject = g_strdup_printf(
            "required accuracy on the %s points, %.4g%%%s,",
            mv_share_names[mv_task_judged_share(self->experiment.task)],
            100 * self->required.accuracy,
            mv_config_get(work->config, "stop.accuracy") ? "" : " (the run's, less 5)");
        mv_verdict in_readings = self->measured.verdict;
        in_readings.readings *= self->experiment.network->evaluations;
        in_readings.needed *= self->experiment.network->evaluations;
        mv_verdict_summarise(&in_readings, subject,
                             "; a run with `twin` can refit the network to this chip", text);
    }
}

const mv_job mv_validate_network_job = {
    .info = {.name = "validate"},
    .applies = applies,
    .size = sizeof(validation),
    .open = open_validation,
    .transfer = transfer,
    .recap = recap,
    .probe = probe,
    .stop_reason = stop_reason,
    .step = step,
    .progress = progress,
    .publish = publish,
    .summarise = summarise,
    .close = close_validation,
};

#include "core/jobs/validate/validation.h"

enum { STATE_VERSION = 1 };

/* Task inputs map onto their electrodes' ranges, and those of the run are the ones to keep. */
static mv_status keep_input_volts(mv_validation *self, mv_error *error) {
    const mv_experiment *experiment = self->experiment;
    mv_range ranges[MV_MAX_ELECTRODES];
    MV_TRY(mv_source_run_ranges(&self->source, experiment->info, ranges, error));
    for (size_t stage = 0; stage < experiment->stages; stage++) {
        mv_task *task = experiment->tasks[stage];
        mv_task_place(task, ranges);
        for (const mv_points *points = task->shares; points < task->shares + MV_SHARES; points++) {
            for (size_t i = 0; i < points->count * task->input_count; i++) {
                MV_TRY(mv_source_run_fit(&self->source, experiment->info,
                                         task->layout.inputs[i % task->input_count],
                                         &points->volts[i], error));
            }
        }
    }
    return MV_OK;
}

static mv_status read_findings(mv_validation *self, mv_error *error) {
    const mv_experiment *experiment = self->experiment;
    MV_TRY(mv_findings_read(experiment, self->source.folder, self->source.result, &self->findings,
                            error));
    if (self->findings->len == 0) {
        return mv_fail(error, MV_BAD_INPUT, "%s has found nothing to validate",
                       self->source.folder);
    }
    self->measured = g_new0(mv_remeasured, self->findings->len);
    for (size_t i = 0; i < self->findings->len; i++) {
        const mv_finding *finding = mv_validation_finding(self, i);
        const mv_task *task = experiment->tasks[finding->stage];
        mv_solution *solution = &self->measured[i].solution;
        mv_solution_init(solution, task->layout.control_count,
                         task->train.count * experiment->info->readouts);
        memcpy(solution->controls, finding->solution.controls,
               solution->control_count * sizeof(double));
        MV_TRY(mv_source_run_fit_controls(&self->source, experiment->device, &task->layout,
                                          solution->controls, error));
    }
    return MV_OK;
}

static mv_status open_validation(mv_work *work, mv_error *error) {
    mv_validation *self = (mv_validation *)work;
    MV_TRY(mv_source_run_open(work, &self->source, error));
    MV_TRY(mv_experiment_open(work->runtime, work->config, MV_DEVICE_AS_CONFIGURED,
                              &self->experiment, error));
    work->device = self->experiment->device;
    mv_work_take_budgets(work);
    work->seconds = INFINITY; /* that was the run's */
    self->times = mv_device_is_noisy(work->device)
                      ? (size_t)mv_config_get(work->config, "device.remeasure")->integer
                      : 1;
    MV_TRY(keep_input_volts(self, error));
    return read_findings(self, error);
}

static void close_validation(mv_work *work) {
    mv_validation *self = (mv_validation *)work;
    for (size_t i = 0; self->measured && i < self->findings->len; i++) {
        mv_solution_clear(&self->measured[i].solution);
    }
    g_free(self->measured);
    g_clear_pointer(&self->findings, g_array_unref);
    mv_experiment_free(self->experiment);
    mv_source_run_clear(&self->source);
}

static void transfer(void *owner, mv_state *state) {
    mv_validation *self = owner;
    uint64_t count = self->findings->len;
    mv_state_version(state, STATE_VERSION);
    MV_STATE_FIELD(state, count);
    MV_STATE_FIELD(state, self->done);
    mv_device_transfer(self->work.device, state);
    self->source_changed = count != self->findings->len;
    for (size_t i = 0; !self->source_changed && i < MIN(self->done, count); i++) {
        mv_remeasured *measured = &self->measured[i];
        g_autofree double *found_now = g_memdup2(measured->solution.controls,
                                                 measured->solution.control_count * sizeof(double));
        mv_solution_transfer(&measured->solution, MV_SEARCH_STATE, state);
        MV_STATE_FIELD(state, measured->at_expected);
        MV_STATE_FIELD(state, measured->claims);
        for (size_t k = 0; k < measured->solution.control_count; k++) {
            self->source_changed |= fabs(measured->solution.controls[k] - found_now[k]) > 1e-4;
        }
    }
}

static mv_status restored(mv_work *work, mv_error *error) {
    const mv_validation *self = (mv_validation *)work;
    return !self->source_changed
               ? MV_OK
               : mv_fail(
                     error, MV_BAD_INPUT,
                     "%s has found other solutions since this validation began; start a new one",
                     self->source.folder);
}

static void recap(G_GNUC_UNUSED mv_work *work, G_GNUC_UNUSED const json_t *result, GString *text) {
    g_string_append(text, "This validation is complete.\n");
}

/* The run's own controls, at each of its points in turn. */
static void probe(mv_work *work, size_t index, double *volts) {
    const mv_validation *self = (mv_validation *)work;
    const size_t which = index % self->findings->len;
    mv_points_volts(&self->experiment->tasks[mv_validation_finding(self, which)->stage]->train,
                    index, self->measured[which].solution.controls, volts);
}

static const char *stop_reason(mv_work *work) {
    const mv_validation *self = (mv_validation *)work;
    return self->done < self->findings->len ? NULL : "complete";
}

static void progress(mv_work *work) {
    const mv_validation *self = (mv_validation *)work;
    mv_runtime_progress(work->runtime, &(mv_progress){.unit = "solutions",
                                                      .done = (double)self->done,
                                                      .total = self->findings->len});
}

const mv_job mv_validate_job = {
    .info = {.name = "validate"},
    .size = sizeof(mv_validation),
    .open = open_validation,
    .transfer = transfer,
    .restored = restored,
    .recap = recap,
    .probe = probe,
    .stop_reason = stop_reason,
    .step = mv_validation_step,
    .progress = progress,
    .publish = mv_validation_publish,
    .summarise = mv_validation_summarise,
    .close = close_validation,
};

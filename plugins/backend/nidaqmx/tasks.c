#include "tasks.h"

/* DAQmx refuses a sample that rounding puts past the limits that its channel was given. */
static const double span_margin = 0.01;

static mv_status add_output(const ni_tasks *tasks, const char *channel, mv_range span,
                            mv_error *error) {
    const double largest = 10; /* the margin must not ask more of a 10 V module than it has */
    const double low = MIN(span.low, MAX(span.low - span_margin, -largest));
    const double high = MAX(span.high, MIN(span.high + span_margin, largest));
    return NI_CALL(tasks->ni, error, CreateAOVoltageChan, tasks->output, channel, "", low, high,
                   NI_VOLTS, NULL);
}

static mv_status add_input(const ni_bench *bench, const ni_tasks *tasks, const char *channel,
                           mv_range span, mv_error *error) {
    const char *choice = mv_get_text(bench->options, "terminal");
    const int32_t terminal = strcmp(choice, "rse") == 0            ? NI_RSE
                             : strcmp(choice, "nrse") == 0         ? NI_NRSE
                             : strcmp(choice, "differential") == 0 ? NI_DIFFERENTIAL
                                                                   : NI_DEFAULT_TERMINAL;
    return NI_CALL(tasks->ni, error, CreateAIVoltageChan, tasks->input, channel, "", terminal,
                   span.low, span.high, NI_VOLTS, NULL);
}

static mv_status set_clock(const ni_bench *bench, ni_task *task, const char *rate, size_t samples,
                           mv_error *error) {
    return NI_CALL(&bench->ni, error, CfgSampClkTiming, task, "", mv_get_real(bench->options, rate),
                   NI_RISING, NI_FINITE_SAMPLES, samples);
}

static mv_status make_output(const ni_bench *bench, size_t samples, ni_tasks *tasks,
                             mv_error *error) {
    const ni_wiring *wiring = &bench->wiring;
    MV_TRY(NI_CALL(tasks->ni, error, CreateTask, "", &tasks->output));
    for (guint i = 0; i < wiring->outputs->len; i++) {
        MV_TRY(add_output(tasks, wiring->outputs->pdata[i], bench->spans[i], error));
    }
    if (tasks->spike) {
        MV_TRY(add_output(tasks, wiring->sync_output, (mv_range){0, NI_SPIKE_VOLTS}, error));
    }
    return set_clock(bench, tasks->output, "activation_sampling_frequency", samples, error);
}

static mv_status make_input(const ni_bench *bench, size_t samples, ni_tasks *tasks,
                            mv_error *error) {
    const ni_wiring *wiring = &bench->wiring;
    const mv_value *const *ends = mv_get(bench->options, "readout_range")->items;
    const mv_range span = {ends[0]->real, ends[1]->real};
    MV_TRY(NI_CALL(tasks->ni, error, CreateTask, "", &tasks->input));
    for (guint i = 0; i < wiring->inputs->len; i++) {
        MV_TRY(add_input(bench, tasks, wiring->inputs->pdata[i], span, error));
    }
    if (tasks->spike) {
        const mv_range wider = {span.low, MAX(span.high, NI_SPIKE_VOLTS)};
        MV_TRY(add_input(bench, tasks, wiring->sync_input, wider, error));
    }
    return set_clock(bench, tasks->input, "readout_sampling_frequency", samples, error);
}

/* The trigger is named after the timing engine that the input is given, once it is reserved. */
static mv_status trigger_output(const ni_tasks *tasks, mv_error *error) {
    char terminal[512];
    MV_TRY(NI_CALL(tasks->ni, error, TaskControl, tasks->input, NI_RESERVE));
    MV_TRY(NI_CALL(tasks->ni, error, GetStartTrigTerm, tasks->input, terminal, sizeof terminal));
    return NI_CALL(tasks->ni, error, CfgDigEdgeStartTrig, tasks->output, terminal, NI_RISING);
}

mv_status ni_tasks_make(const ni_bench *bench, size_t output_samples, size_t input_samples,
                        ni_tasks *tasks, mv_error *error) {
    *tasks = (ni_tasks){.ni = &bench->ni, .spike = input_samples && bench->wiring.sync_output};
    MV_TRY(make_output(bench, output_samples, tasks, error));
    if (input_samples == 0) {
        return MV_OK;
    }
    MV_TRY(make_input(bench, input_samples, tasks, error));
    return tasks->spike ? MV_OK : trigger_output(tasks, error);
}

void ni_tasks_clear(ni_tasks *tasks) {
    ni_task *const both[] = {g_steal_pointer(&tasks->output), g_steal_pointer(&tasks->input)};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        if (both[i]) {
            tasks->ni->StopTask(both[i]);
            tasks->ni->ClearTask(both[i]);
        }
    }
}

/* `matevo run`: a search for the control voltages that meet a goal. */
#include "core/jobs/run/run.h"

#include "common/plugin_support/genomes.h"
#include "core/search/defaults.h"

#include <errno.h>

/* The most points that a stage could measure, if every batch is as large as the first. */
static mv_status most_points(mv_stage *stage, double *points, mv_error *error) {
    const mv_rules *rules = stage->rules;
    MV_TRY(mv_stage_ask(stage, error));
    const mv_search *search = stage->search;
    const double searches = (double)(rules->goal->next_turn ? rules->attempts : 1) *
                            (double)(stage->turn.labelling ? mv_stage_labellings(stage) : 1);
    const double batch = (double)(search->ask.genomes + mv_search_remeasures(search));
    const double evaluations = searches * (double)rules->max_iterations * batch;
    *points += fmin(evaluations, (double)rules->budget) * (double)stage->task->train.count;
    return MV_OK;
}

static void record(const mv_work *work, mv_config *copy) {
    mv_defaults_record(((const mv_run *)work)->experiment, copy);
}

static mv_status explain(mv_work *work, GString *notes, uint64_t *readings, mv_error *error) {
    const mv_run *run = (mv_run *)work;
    const char *reason = mv_default_reason(run->experiment);
    if (reason) {
        g_string_append_printf(notes, "# The optimizer is %s, %s.\n",
                               run->studies->stages->search->optimizer->plugin->name, reason);
    }
    if (run->twin.given) {
        *readings = work->measurements;
        return MV_OK;
    }
    double points = 0;
    for (size_t i = 0; mv_device_is_hardware(work->device) && i < run->studies->count; i++) {
        MV_TRY(most_points(&run->studies->stages[i], &points, error));
        points += (double)mv_search_conclusion_cost(run->studies->stages[i].search);
    }
    if (run->rules.goal->rivals) {
        const mv_search *search = run->studies->stages->search;
        points = fmin(points, (double)run->rules.budget * (double)search->points.count +
                                  (double)mv_search_conclusion_cost(search));
    }
    *readings = (uint64_t)fmin(points * (double)run->count, 1e18);
    return MV_OK;
}

static mv_status attach(mv_work *work, mv_error *error) {
    mv_run *run = (mv_run *)work;
    for (size_t i = 0; i < run->count; i++) {
        g_autofree char *path = mv_run_study_file(run, i, "history.csv");
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_mkdir_with_parents(parent, 0777) != 0) {
            return mv_fail(error, MV_FAILED, "cannot make %s: %s", parent, g_strerror(errno));
        }
        MV_TRY(mv_study_begin_history(&run->studies[i], path, error));
    }
    return mv_twin_attach(&run->twin, error);
}

static void transfer(void *owner, mv_state *state) {
    mv_run *run = owner;
    const uint32_t version = mv_state_version(state, MV_SEARCH_STATE);
    run->work.outdated |= version == MV_SEARCH_STATE_FIRST && mv_device_is_noisy(run->work.device);
    mv_device_transfer(run->work.device, state);
    mv_twin_transfer(&run->twin, state);
    for (size_t i = 0; i < run->count; i++) {
        mv_study_transfer(&run->studies[i], version, state);
    }
}

static mv_status begin(mv_work *work, mv_error *error) {
    if (work->stateless && mv_folder_resuming(work->folder)) {
        mv_warn(work->runtime,
                "the optimizer saves no state, so the search is replayed from its start");
    }
    return mv_twin_begin(&((mv_run *)work)->twin, error);
}

static void probe(mv_work *work, size_t index, double *volts) {
    const mv_search *search = ((mv_run *)work)->studies->stages->search;
    mv_random random = mv_random_stream(mv_runtime_host(work->runtime), search->seed, "probe");
    random.purpose += index;
    double controls[MV_MAX_ELECTRODES];
    mv_genomes_draw(&search->problem, &random, 1, controls);
    mv_genomes_round(&search->problem, 1, controls, controls);
    mv_points_volts(&search->points, index, controls, volts);
}

static mv_status flush(mv_work *work, bool durable, mv_error *error) {
    mv_run *run = (mv_run *)work;
    for (size_t i = 0; i < run->count; i++) {
        MV_TRY(mv_log_file_flush(run->studies[i].history, durable, error));
    }
    return mv_twin_flush(&run->twin, durable, error);
}

const mv_job mv_run_job = {
    .info = {"run", "Runs an experiment, into a new folder under ./runs unless --out names one.",
             "matevo run configs/xor.yaml --set task.gate=nand --out runs/nand"},
    .trigger = "task",
    .size = sizeof(mv_run),
    .open = mv_run_open,
    .record = record,
    .explain = explain,
    .attach = attach,
    .transfer = transfer,
    .recap = mv_run_recap,
    .begin = begin,
    .probe = probe,
    .stop_reason = mv_run_stop_reason,
    .step = mv_run_step,
    .drive = mv_run_drive,
    .progress = mv_run_progress,
    .flush = flush,
    .conclude = mv_run_conclude,
    .publish = mv_run_publish,
    .summarise = mv_run_summarise,
    .close = mv_run_close,
};

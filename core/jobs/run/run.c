#include "core/jobs/job.h"

#include "core/device/guard/rig.h"
#include "core/jobs/run/run.h"
#include <errno.h>

static mv_status begin_histories(mv_run *run, mv_error *error) {
    for (size_t i = 0; i < run->count; i++) {
        g_autofree char *path = mv_run_study_file(run, i, "history.csv");
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_mkdir_with_parents(parent, 0777) != 0) {
            return mv_fail(error, MV_FAILED, "cannot make %s: %s", parent, g_strerror(errno));
        }
        MV_TRY(mv_study_begin_history(&run->studies[i], path, error));
    }
    return MV_OK;
}

static mv_status take_folder(mv_run *run, mv_folder *folder, mv_error *error) {
    MV_TRY(mv_folder_claim(folder, run->experiment->config, error));
    run->folder = folder;
    MV_TRY(mv_device_keep_journal(run->experiment->device, mv_folder_path(folder), error));
    MV_TRY(begin_histories(run, error));
    return mv_run_can_transfer(run) ? mv_folder_restore(folder, mv_run_transfer, run, error)
                                    : MV_OK;
}

/* Without a checkpoint, only a change to the config can mean that there is more to do. */
static bool was_finished(const mv_run *run) {
    const bool restored = mv_study_iterations(run->studies) > 0;
    return mv_folder_ended(run->folder) &&
           (restored ? !mv_run_has_work(run) : !mv_folder_amended(run->folder));
}

/* A history that no longer fits its checkpoint is refused before any work builds on it. */
static mv_status rewind_histories(const mv_run *run, mv_error *error) {
    for (size_t i = 0; i < run->count; i++) {
        MV_TRY(mv_log_file_flush(run->studies[i].history, false, error));
    }
    return MV_OK;
}

static mv_status work(mv_runtime *runtime, mv_config *config, mv_folder *folder, mv_error *error) {
    g_autoptr(mv_run) run = NULL;
    MV_TRY(mv_run_open(runtime, config, &run, error));
    MV_TRY(take_folder(run, folder, error));
    if (was_finished(run)) {
        g_autoptr(json_t) result = NULL;
        MV_TRY(mv_folder_read_result(mv_folder_path(folder), &result, error));
        mv_run_say_finished(run, result);
        if (!mv_folder_amended(folder)) {
            mv_run_summarize(run, result);
            return MV_OK;
        }
    } else if (mv_folder_resuming(folder) && !mv_run_can_transfer(run)) {
        mv_warn(runtime, "the optimizer saves no state, so the search is replayed from its start");
    }
    MV_TRY(rewind_histories(run, error));
    const mv_status status = mv_run_iterate(run, error);
    if (status != MV_OK) {
        mv_run_publish(run, mv_stop_reason_of(status), status == MV_STOPPED ? NULL : error->message,
                       &(mv_error){0});
        return status;
    }
    return mv_run_publish(run, mv_run_out_of_time(run) ? "seconds" : "iterations", NULL, error);
}

/* The most points that a stage could measure, if every batch is as large as the first. */
static mv_status most_points(mv_stage *stage, double *points, mv_error *error) {
    const mv_rules *rules = stage->rules;
    MV_TRY(mv_stage_ask(stage, error));
    const mv_search *search = stage->search;
    const double searches = (double)(rules->plan->next_turn ? rules->attempts : 1) *
                            (double)(stage->turn.labelling ? mv_stage_labellings(stage) : 1);
    const double batch = (double)(search->ask.genomes + mv_search_remeasures(search));
    const double evaluations = searches * (double)rules->max_iterations * batch;
    *points += fmin(evaluations, (double)rules->budget) * (double)stage->task->train.count;
    return MV_OK;
}

static mv_status check(mv_runtime *runtime, mv_config *config, GString *notes, mv_error *error) {
    g_autoptr(mv_run) run = NULL;
    MV_TRY(mv_run_open(runtime, config, &run, error));
    const mv_rig *rig = mv_device_rig(run->experiment->device);
    double points = 0;
    for (size_t i = 0; rig && i < run->studies->count; i++) {
        MV_TRY(most_points(&run->studies->stages[i], &points, error));
    }
    if (rig) {
        mv_rig_explain(rig, (uint64_t)fmin(points * (double)run->count, 1e18), notes);
    }
    return MV_OK;
}

const mv_job mv_run_job = {.name = "run", .work = work, .check = check};

/* The life cycle that every job shares. */
#include "core/jobs/runner.h"

#include "common/system/text.h"
#include "core/device/bench_check.h"
#include "core/device/guard/rig.h"
#include "core/runtime/launch/cluster.h"

#include <matevo/report.h>

const char *mv_ending_words(const char *reason, bool had_goal) {
    static const char *const endings[][2] = {{"goal", "reached its goal"},
                                             {"evaluations", "used up its evaluations"},
                                             {"measurements", "used up its measurements"},
                                             {"seconds", "ran out of time"},
                                             {"exhausted", "had nothing left to try"},
                                             {"interrupted", "was stopped"},
                                             {"failed", "failed"}};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_strcmp0(reason, endings[i][0]) == 0) {
            return endings[i][1];
        }
    }
    return had_goal ? "did not reach its goal" : "finished";
}

static mv_work *new_work(const mv_job *job, mv_runtime *runtime, const mv_config *config) {
    mv_work *work = g_malloc0(job->size);
    *work = (mv_work){.job = job,
                      .runtime = runtime,
                      .config = config,
                      .seconds = INFINITY,
                      .measurements = UINT64_MAX};
    return work;
}

static mv_status close_work(mv_work *work, mv_status status) {
    status = work->team ? mv_cluster_conclude(work->team, status) : status;
    work->job->close(work);
    g_bytes_unref(work->whole);
    g_free(work);
    return status;
}

static mv_status open_work(mv_work *work, mv_config *record, mv_error *error) {
    MV_TRY(work->job->open(work, error));
    if (work->device) {
        mv_device_record(work->device, record);
    }
    if (work->job->record) {
        work->job->record(work, record);
    }
    return MV_OK;
}

mv_status mv_job_explain(const mv_job *job, mv_runtime *runtime, const mv_config *config,
                         mv_config *record, GString *notes, mv_error *error) {
    mv_work *work = new_work(job, runtime, config);
    uint64_t readings = 0;
    mv_status status = open_work(work, record, error);
    if (status == MV_OK && job->explain) {
        status = job->explain(work, notes, &readings, error);
    }
    if (status == MV_OK && work->device && mv_device_rig(work->device)) {
        readings += mv_bench_check_is_due(work->device) ? MV_BENCH_MOST_READINGS : 0;
        mv_rig_explain(mv_device_rig(work->device), MIN(readings, work->measurements), notes);
    }
    return close_work(work, status);
}

static mv_status take_folder(mv_work *work, const mv_config *record, bool *restored,
                             mv_error *error) {
    /* A folder of format 1 began without a check, which would shift its journal's positions. */
    if (work->device && mv_folder_resuming(work->folder) &&
        mv_folder_format(mv_folder_path(work->folder)) == 1) {
        mv_bench_check_skip(work->device);
    }
    MV_TRY(mv_folder_claim(work->folder, record, error));
    if (work->device) {
        MV_TRY(mv_device_keep_journal(work->device, mv_folder_path(work->folder), error));
    }
    MV_TRY(work->job->attach ? work->job->attach(work, error) : MV_OK);
    if (work->stateless) {
        return MV_OK;
    }
    const mv_status status =
        mv_folder_restore(work->folder, work->job->transfer, work, restored, error);
    MV_TRY(work->job->restored ? work->job->restored(work, error) : MV_OK);
    return status;
}

/* Without a checkpoint, only a change to the config can mean that there is more to do. */
static bool was_finished(mv_work *work, bool restored) {
    return work->job->recap && !work->concludes_again && mv_folder_ended(work->folder) &&
           (restored && !work->outdated ? !mv_work_remains(work)
                                        : !mv_folder_amended(work->folder));
}

static mv_status recap(mv_work *work, mv_error *error) {
    g_autoptr(json_t) result = NULL;
    MV_TRY(mv_folder_read_result(mv_folder_path(work->folder), &result, error));
    g_autoptr(GString) text = g_string_new(NULL);
    work->job->recap(work, result, text);
    mv_runtime_summary(work->runtime, "%s", text->str);
    return MV_OK;
}

/* Keeps the first failure as the message, and adds a later one unless it says the same. */
static mv_status then(mv_status status, mv_error *error, mv_status next, const mv_error *later) {
    if (next == MV_OK) {
        return status;
    }
    if (status == MV_OK) {
        *error = *later;
    } else if (strcmp(error->message, later->message) != 0) {
        mv_error_set(error, "%.1000s; then %.1000s", error->message, later->message);
    }
    return MV_FAILED;
}

/* `ending` is the message of `status`. */
static mv_status publish_end(mv_work *work, mv_status status, const char *ending, mv_error *error) {
    const char *reason = status != MV_OK ? mv_stop_reason_of(status)
                         : work->torn    ? NULL
                                         : work->job->stop_reason(work);
    reason = reason ? reason : "seconds";
    g_autoptr(json_t) result = json_pack("{ss}", "stop_reason", reason);
    MV_TRY(work->job->publish(work, reason, result, error));
    if (work->device) {
        mv_bench_check_describe(work->device, result);
        mv_device_describe_misuse(work->device, result);
    }
    if (status != MV_OK && status != MV_STOPPED) {
        json_object_set_new(result, "error", mv_json_text(ending));
    }
    MV_TRY(mv_folder_write_result(work->folder, reason, result, error));
    g_autoptr(GString) text = g_string_new(NULL);
    mv_bench_check_summarise(result, text);
    work->job->summarise(work, result, text);
    mv_runtime_summary(work->runtime, "%s", text->str);
    return MV_OK;
}

static mv_status work_to_the_end(mv_work *work, mv_error *error) {
    mv_status status = mv_work_advance(work, error);
    mv_error later;
    if (work->device) {
        status = then(status, error, mv_device_park(work->device, &later), &later);
    }
    status = then(status, error, mv_work_checkpoint(work, &later), &later);
    const mv_status published =
        mv_work_leads(work) ? publish_end(work, status, error->message, &later) : MV_OK;
    return status == MV_FAILED ? status : then(status, error, published, &later);
}

static mv_status live(mv_work *work, mv_config *record, mv_error *error) {
    const mv_job *job = work->job;
    bool restored = false;
    MV_TRY(open_work(work, record, error));
    MV_TRY(MV_ON_LEADER(work, take_folder(work, record, &restored, error), error));
    if (was_finished(work, restored)) {
        MV_TRY(recap(work, error));
        if (!mv_folder_amended(work->folder)) {
            return MV_OK;
        }
    }
    MV_TRY(job->begin ? job->begin(work, error) : MV_OK);
    /* A file that no longer fits its checkpoint is refused before any work builds on it. */
    MV_TRY(job->flush ? mv_work_agree(work, job->flush(work, false, error), error) : MV_OK);
    return work_to_the_end(work, error);
}

mv_status mv_job_perform(const mv_job *job, mv_runtime *runtime, const mv_config *config,
                         const char *source, mv_folder *folder, mv_error *error) {
    g_autoptr(mv_config) record = mv_config_copy(config);
    mv_work *work = new_work(job, runtime, config);
    work->source = source;
    work->folder = folder;
    const mv_status status = close_work(work, live(work, record, error));
    if (!mv_folder_claimed(folder) || status == MV_BAD_INPUT) {
        return status;
    }
    mv_error cause;
    if (mv_report_write(runtime, mv_folder_path(folder), &cause) != MV_OK && status == MV_OK) {
        mv_warn(runtime, "no report was written: %s", cause.message);
    }
    mv_runtime_summary(runtime, "\nThe files are in %s\n", mv_folder_path(folder));
    if (status != MV_OK) {
        g_autofree char *word = mv_shell_word(mv_folder_path(folder));
        mv_error_set(error, "%.1500s\nTo continue: matevo resume %s", error->message, word);
    }
    return status;
}

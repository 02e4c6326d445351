/* Takes a job through its steps, with checkpoints, progress and the time budget. */
#include "core/jobs/runner.h"

#include "core/device/bench_check.h"

/* Publishing progress, and remembering the state, take at most one part in so many of the time. */
enum { PUBLISHING_SHARE = 20, REMEMBERING_SHARE = 100 };

void mv_work_take_budgets(mv_work *work) {
    const mv_value *stop = mv_config_get(work->config, "stop");
    work->seconds = mv_get(stop, "seconds") ? mv_get_real(stop, "seconds") : INFINITY;
    work->measurements =
        mv_get(stop, "measurements") ? mv_get_size(stop, "measurements") : UINT64_MAX;
}

static bool out_of_time(const mv_work *work) {
    return isfinite(work->seconds) && mv_folder_seconds(work->folder) >= work->seconds;
}

bool mv_work_remains(mv_work *work) {
    return !work->job->stop_reason(work) && !out_of_time(work);
}

/* A step that fails or is stopped may leave a state that cannot be saved, such as an optimizer's
 * between ask and tell. The checkpoint is then of the last state that was remembered. */
static void remember(mv_work *work) {
    if (!work->torn && !work->stateless) {
        const int64_t began = g_get_monotonic_time();
        g_bytes_unref(work->whole);
        work->whole = mv_state_save(work->job->transfer, work);
        work->remember_after = began + REMEMBERING_SHARE * (g_get_monotonic_time() - began);
    }
}

mv_status mv_work_checkpoint(mv_work *work, mv_error *error) {
    if (work->job->flush) {
        MV_TRY(mv_work_agree(work, work->job->flush(work, !work->stateless, error), error));
    }
    remember(work);
    return work->whole ? MV_ON_LEADER(work, mv_folder_save(work->folder, work->whole, error), error)
                       : MV_OK;
}

static mv_status publish_progress(mv_work *work, mv_error *error) {
    const int64_t began = g_get_monotonic_time();
    if (began >= work->publish_after) {
        g_autoptr(json_t) result = json_object();
        MV_TRY(work->job->publish(work, NULL, result, error));
        MV_TRY(mv_folder_write_result(work->folder, NULL, result, error));
        work->publish_after = began + PUBLISHING_SHARE * (g_get_monotonic_time() - began);
    }
    return MV_OK;
}

mv_status mv_work_observe(mv_work *work, bool save, mv_error *error) {
    work->job->progress(work);
    bool due = mv_work_leads(work) && (save || mv_folder_checkpoint_due(work->folder));
    MV_TRY(work->team ? mv_team_broadcast(work->team, 0, &due, sizeof due, error) : MV_OK);
    if (due) {
        MV_TRY(mv_work_checkpoint(work, error));
        return MV_ON_LEADER(work, publish_progress(work, error), error);
    }
    if (g_get_monotonic_time() >= work->remember_after) {
        remember(work);
    }
    return MV_OK;
}

static mv_status take_whole(mv_work *work, mv_job_slot *slot, mv_error *error) {
    work->torn = true;
    MV_TRY(slot(work, error));
    work->torn = false;
    return MV_OK;
}

mv_status mv_work_step(mv_work *work, mv_error *error) {
    MV_TRY(mv_work_agree(work, mv_runtime_check_stop(work->runtime, error), error));
    if (work->device && mv_device_is_hardware(work->device)) {
        remember(work);
    }
    return take_whole(work, work->job->step, error);
}

static mv_status drive_plainly(mv_work *work, mv_error *error) {
    while (mv_work_remains(work)) {
        MV_TRY(mv_work_step(work, error));
        MV_TRY(mv_work_observe(work, false, error));
    }
    return MV_OK;
}

static mv_status check_bench(mv_work *work, mv_error *error) {
    const size_t electrodes = mv_device_describe(work->device)->electrodes;
    g_autofree double *probes = g_new(double, MV_BENCH_PROBES *electrodes);
    for (size_t i = 0; i < MV_BENCH_PROBES; i++) {
        work->job->probe(work, i, probes + i * electrodes);
    }
    return mv_bench_check_run(work->device, probes, work->measurements / 2, error);
}

static mv_status advance(mv_work *work, mv_error *error) {
    const mv_job *job = work->job;
    remember(work);
    MV_TRY(MV_ON_LEADER(work, publish_progress(work, error), error));
    job->progress(work);
    if (work->device && mv_bench_check_is_due(work->device) && mv_work_remains(work)) {
        MV_TRY(take_whole(work, check_bench, error));
    }
    MV_TRY((job->drive ? job->drive : drive_plainly)(work, error));
    remember(work);
    return job->conclude ? take_whole(work, job->conclude, error) : MV_OK;
}

mv_status mv_work_advance(mv_work *work, mv_error *error) {
    if (work->device && isfinite(work->seconds)) {
        const double left = fmin(work->seconds - mv_folder_seconds(work->folder), 1e12);
        mv_device_limit_time(work->device,
                             g_get_monotonic_time() + (int64_t)ceil(left * G_USEC_PER_SEC));
    }
    const mv_status status = advance(work, error);
    const bool timed_out = status == MV_STOPPED && out_of_time(work) &&
                           mv_runtime_check_stop(work->runtime, &(mv_error){0}) == MV_OK;
    return timed_out ? MV_OK : status;
}

/* Starts, resumes and checks the jobs, and does what follows each of them. */
#include "core/jobs/job.h"

#include "common/system/launch.h"
#include "common/system/text.h"
#include "core/device/device.h"
#include "core/device/guard/rig.h"
#include "core/runtime/plugin/runtime.h"
#include <matevo/job.h>
#include <matevo/report.h>

static const mv_job *const jobs[] = {&mv_run_job, &mv_sweep_job, &mv_sample_job, &mv_train_job};

static const mv_job *find_job(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        if (strcmp(jobs[i]->name, name) == 0) {
            return jobs[i];
        }
    }
    return NULL;
}

static mv_status perform(mv_runtime *runtime, const mv_job *job, const mv_config *config,
                         const char *path, bool resuming, mv_error *error) {
    if (job == &mv_train_job && mv_launch_read().size > 1) {
        return mv_fail(error, MV_BAD_INPUT,
                       "training works in one process: start it without mpirun, and set "
                       "train.threads");
    }
    g_autoptr(mv_config) copy = mv_config_copy(config);
    MV_TRY(mv_config_add_section(copy, job->name, error));
    g_autoptr(mv_folder) folder = mv_folder_new(runtime, job->name, path, resuming);
    const mv_status status = job->work(runtime, copy, folder, error);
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

mv_status mv_job_start(mv_runtime *runtime, const char *name, const mv_config *config,
                       const char *out, mv_error *error) {
    const mv_job *job = find_job(name);
    if (!job) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' is not run, sweep, sample or train", name);
    }
    return perform(runtime, job, config, out, false, error);
}

mv_status mv_job_resume(mv_runtime *runtime, const char *folder, const char *const *overrides,
                        mv_error *error) {
    g_autofree char *name = NULL;
    MV_TRY(mv_folder_read_job(folder, &name, error));
    const mv_job *job = find_job(name);
    if (!job) {
        return mv_fail(error, MV_BAD_INPUT, "%s was made by 'matevo %s', which does not resume",
                       folder, name);
    }
    g_autoptr(mv_config) config = NULL;
    MV_TRY(mv_folder_read_config(runtime, folder, overrides, &config, error));
    return perform(runtime, job, config, folder, true, error);
}

/* For a config that only describes a device, as those of `eval` and `instrument` may. */
static mv_status check_device(mv_runtime *runtime, mv_config *config, GString *notes,
                              mv_error *error) {
    g_autoptr(mv_device) device = NULL;
    MV_TRY(mv_device_open(runtime, config, &device, error));
    mv_device_record(device, config);
    if (mv_device_rig(device)) {
        mv_rig_explain(mv_device_rig(device), 0, notes);
    }
    g_string_append(notes, "# There is no task, which matevo run would need.\n");
    return MV_OK;
}

mv_status mv_job_check(mv_runtime *runtime, const mv_config *given, mv_error *error) {
    g_autoptr(mv_config) config = mv_config_copy(given);
    g_autoptr(GString) notes = g_string_new(NULL);
    bool checked = false, served = false;
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        if (mv_config_get(config, jobs[i] == &mv_run_job ? "task" : jobs[i]->name)) {
            /* A worker goes on, as rank 0 needs it for the next check too. */
            g_autoptr(mv_config) own = mv_config_copy(given);
            const mv_status status = jobs[i]->check(runtime, checked ? own : config, notes, error);
            served = status == MV_SERVED;
            MV_TRY(served ? MV_OK : status);
            checked = true;
        }
    }
    if (served) {
        return MV_SERVED;
    }
    if (!checked) {
        MV_TRY(check_device(runtime, config, notes, error));
    }
    g_autofree char *yaml = mv_config_to_yaml(config);
    mv_runtime_summary(runtime, "%s%s", yaml, notes->str);
    return MV_OK;
}

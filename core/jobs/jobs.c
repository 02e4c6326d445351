/* Finds the job for a name and a config, and starts, resumes or checks it. */
#include "core/device/guard/rig.h"
#include "core/jobs/config/load.h"
#include "core/jobs/runner.h"

#define ADDRESS(name) &mv_##name##_job,
const mv_job *const mv_jobs[] = {MV_JOBS(ADDRESS) NULL};

const mv_job_info *mv_job_listed(size_t index) {
    for (const mv_job *const *job = mv_jobs; *job; job++) {
        if ((*job)->info.help && index-- == 0) {
            return &(*job)->info;
        }
    }
    return NULL;
}

static const mv_job *find_job(const char *name, const mv_config *config) {
    const mv_job *const *job = mv_jobs;
    while (*job && !(strcmp((*job)->info.name, name) == 0 &&
                     (!(*job)->applies || (*job)->applies(config)))) {
        job++;
    }
    return *job;
}

static mv_status perform(mv_runtime *runtime, const char *name, const char *source,
                         const mv_config *given, const char *path, mv_sitting sitting,
                         mv_error *error) {
    const bool resuming = sitting != MV_STARTING;
    const mv_job *job = find_job(name, given);
    if (!job) {
        return mv_fail(error, MV_BAD_INPUT, "%s%sthere is no job '%s'", resuming ? path : "",
                       resuming ? ": " : "", name);
    }
    g_autoptr(mv_config) config = mv_config_copy(given);
    MV_TRY(job->section.name ? mv_config_add_section(config, job->section.name, error) : MV_OK);
    g_autoptr(mv_folder) folder = mv_folder_new(runtime, name, path, sitting);
    return mv_job_perform(job, runtime, config, source, folder, error);
}

mv_status mv_job_start_on(mv_runtime *runtime, const char *name, const char *source,
                          const mv_config *config, const char *out, mv_error *error) {
    return perform(runtime, name, source, config, out, MV_STARTING, error);
}

mv_status mv_job_start(mv_runtime *runtime, const char *name, const mv_config *config,
                       const char *out, mv_error *error) {
    return perform(runtime, name, NULL, config, out, MV_STARTING, error);
}

mv_status mv_job_resume(mv_runtime *runtime, const char *folder, const char *const *overrides,
                        mv_error *error) {
    g_autofree char *name = NULL;
    MV_TRY(mv_folder_read_job(folder, &name, error));
    g_autoptr(mv_config) config = NULL;
    MV_TRY(mv_config_of_folder(runtime, folder, overrides, &config, error));
    return perform(runtime, name, NULL, config, folder,
                   overrides && *overrides ? MV_AMENDING : MV_RESUMING, error);
}

/* For a config that only describes a device, as those of `eval` and `instrument` may. */
static mv_status check_device(mv_runtime *runtime, const mv_config *config, mv_config *record,
                              GString *notes, mv_error *error) {
    g_autoptr(mv_device) device = NULL;
    MV_TRY(mv_device_open(runtime, config, &device, error));
    mv_device_record(device, record);
    if (mv_device_rig(device)) {
        mv_rig_explain(mv_device_rig(device), 0, notes);
    }
    g_string_append(notes, "# There is no task, which matevo run would need.\n");
    return MV_OK;
}

mv_status mv_job_check(mv_runtime *runtime, const mv_config *config, mv_error *error) {
    g_autoptr(mv_config) record = mv_config_copy(config);
    g_autoptr(GString) notes = g_string_new(NULL);
    bool checked = false, served = false;
    for (const mv_job *const *job = mv_jobs; *job; job++) {
        const char *trigger = (*job)->trigger ? (*job)->trigger : (*job)->section.name;
        if (trigger && mv_config_get(config, trigger) &&
            find_job((*job)->info.name, config) == *job) {
            const mv_status status = mv_job_explain(*job, runtime, config, record, notes, error);
            served = status == MV_SERVED; /* it goes on, as rank 0 needs it for the next job too */
            MV_TRY(served ? MV_OK : status);
            checked = true;
        }
    }
    if (served) {
        return MV_SERVED;
    }
    MV_TRY(checked ? MV_OK : check_device(runtime, config, record, notes, error));
    g_autofree char *yaml = mv_config_to_yaml(record);
    mv_runtime_summary(runtime, "%s%s", yaml, notes->str);
    return MV_OK;
}

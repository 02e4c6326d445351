/* Jobs: work that fills a run folder, can be stopped, and resumes. Progress and the closing summary
 * go to the runtime's observer. */
#ifndef MATEVO_JOB_H
#define MATEVO_JOB_H

#include <matevo/config.h>

MV_BEGIN_DECLS

typedef struct mv_job_info {
    const char *name, *help, *example; /* the help is one line; the example is a command */
} mv_job_info;

/* The jobs that need only a config, such as "run" and "sweep"; NULL past the last. */
MV_API const mv_job_info *mv_job_listed(size_t index);

/* `job` names one of those. `out` must be new or empty; NULL picks a new folder
 * under ./runs. Bad input is refused before the folder is made. */
MV_API mv_status mv_job_start(mv_runtime *runtime, const char *job, const mv_config *config,
                              const char *out, mv_error *error);

/* Continues the job in `folder`. `overrides`, as for mv_config_load, may change only what does not
 * define the experiment, such as its bounds and goals. */
MV_API mv_status mv_job_resume(mv_runtime *runtime, const char *folder,
                               const char *const *overrides, mv_error *error);

/* The result of the job in `folder` as JSON: that so far, if the job is going or was killed.
 * Release it with mv_text_free. */
MV_API mv_status mv_job_result(const char *folder, char **json, mv_error *error);

/* Refuses what a job would refuse before it starts, and touches no instrument. The summary is the
 * completed config, then any limits and estimates as YAML comments. */
MV_API mv_status mv_job_check(mv_runtime *runtime, const mv_config *config, mv_error *error);

MV_END_DECLS

#endif

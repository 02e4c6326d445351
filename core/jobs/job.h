/* The jobs that mv_job_start can run, each defined in the folder of its subject.
 *
 * A job checks its input, claims the folder, restores any checkpoint, works, and at every end saves
 * a checkpoint, writes its result and gives its summary. The caller adds the report, and the lines
 * that say where the files are and how to continue. */
#ifndef MV_JOBS_JOB_H
#define MV_JOBS_JOB_H

#include "core/runtime/folder/folder.h"

typedef struct mv_job {
    const char *name; /* also the key of the config section that it reads, if it has one */
    mv_status (*work)(mv_runtime *runtime, mv_config *config, mv_folder *folder, mv_error *error);
    /* For `matevo check`: refuses what `work` would, and appends any estimates as YAML comments. */
    mv_status (*check)(mv_runtime *runtime, mv_config *config, GString *notes, mv_error *error);
} mv_job;

extern const mv_job mv_run_job, mv_sweep_job, mv_sample_job, mv_train_job;

#endif

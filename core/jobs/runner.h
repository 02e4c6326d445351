/* What the runner's own files share. */
#ifndef MV_JOBS_RUNNER_H
#define MV_JOBS_RUNNER_H

#include "core/array/team.h"
#include "core/jobs/job.h"

static inline bool mv_work_leads(const mv_work *work) {
    return !work->team || work->team->rank == 0;
}

static inline mv_status mv_work_agree(mv_work *work, mv_status status, mv_error *error) {
    return work->team ? mv_team_agree(work->team, status, error) : status;
}

/* Rank 0 alone makes `call`, and every rank gets its status. */
#define MV_ON_LEADER(work, call, error)                                                            \
    mv_work_agree((work), mv_work_leads(work) ? (call) : MV_OK, (error))

/* steps.c. From the first step to the conclusion. Running out of time is no failure. */
mv_status mv_work_advance(mv_work *work, mv_error *error);

/* runner.c. The whole life of a job. `folder` is unclaimed. */
mv_status mv_job_perform(const mv_job *job, mv_runtime *runtime, const mv_config *config,
                         const char *source, mv_folder *folder, mv_error *error);

/* Opens a job, fills in `record`, and appends the job's estimates. */
mv_status mv_job_explain(const mv_job *job, mv_runtime *runtime, const mv_config *config,
                         mv_config *record, GString *notes, mv_error *error);

#endif

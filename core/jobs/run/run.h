/* A run: one study for each of a config's repeats, on one device. */
#ifndef MV_RUN_RUN_H
#define MV_RUN_RUN_H

#include "core/jobs/job.h"
#include "core/jobs/twin/twin.h"
#include "core/search/goal/goal.h"

typedef struct mv_run {
    mv_work work;
    mv_experiment *experiment;
    mv_instance *hasher, *loop;
    mv_twin twin;
    mv_rules rules;
    size_t count;
    mv_study *studies;

    size_t first_open; /* the studies before it are over */
    mv_stage **stages; /* of the iteration in hand: one a study, or NULL */
    mv_request *requests;
    const mv_task *cached; /* whose points the device's cache holds */
} mv_run;

/* The slots of the job. setup.c: */
mv_job_slot mv_run_open;
void mv_run_close(mv_work *work);

/* iterate.c */
mv_job_slot mv_run_step, mv_run_drive, mv_run_conclude;
const char *mv_run_stop_reason(mv_work *work);

/* progress.c */
void mv_run_progress(mv_work *work);

/* outcome.c */
mv_status mv_run_publish(mv_work *work, const char *stop_reason, json_t *result, mv_error *error);

/* summary.c */
void mv_run_summarise(mv_work *work, const json_t *result, GString *text);
void mv_run_recap(mv_work *work, const json_t *result, GString *text);

/* The study that is reported. */
const mv_study *mv_run_chosen(const mv_run *run);

/* Where a study's file goes: in the folder itself, or with repeats in repeats/N. */
char *mv_run_study_file(const mv_run *run, size_t study, const char *name);

#endif

/* A run: one study for each of a config's repeats, on one device. */
#ifndef MV_RUN_RUN_H
#define MV_RUN_RUN_H

#include "core/jobs/run/plan.h"
#include "core/runtime/plugin/runtime.h"

typedef struct mv_run {
    mv_runtime *runtime;
    mv_experiment *experiment;
    mv_instance *hasher, *loop;
    mv_rules rules;
    double seconds; /* the budget */
    size_t count;
    mv_study *studies;
    mv_folder *folder; /* once claimed */
} mv_run;

/* setup.c. Opening refuses all that can be refused before any work, and touches no file. */
mv_status mv_run_open(mv_runtime *runtime, mv_config *config, mv_run **run, mv_error *error);
void mv_run_free(mv_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_run, mv_run_free)

/* drive.c. Works until the run ends, for whatever reason, and leaves a checkpoint. */
mv_status mv_run_iterate(mv_run *run, mv_error *error);
bool mv_run_has_work(const mv_run *run);
bool mv_run_out_of_time(const mv_run *run);
bool mv_run_can_transfer(const mv_run *run);
/* `owner` is the run. */
void mv_run_transfer(void *owner, mv_state *state);

/* progress.c */
void mv_run_show_progress(const mv_run *run);

/* outcome.c. Writes the result and the files that go with it, and gives the summary. `cut_short` is
 * the stop_reason of any study that is not over; NULL writes only the progress so far. `failure` is
 * the message of the error that ended the run, or NULL. */
mv_status mv_run_publish(const mv_run *run, const char *cut_short, const char *failure,
                         mv_error *error);
/* Where a study's file goes: in the folder itself, or with repeats in repeats/N. */
char *mv_run_study_file(const mv_run *run, size_t study, const char *name);

/* summary.c */
void mv_run_summarize(const mv_run *run, const json_t *result);
/* For a resumed run with nothing left to do: says so, and how to extend it. */
void mv_run_say_finished(const mv_run *run, const json_t *result);

#endif

/* A job is work that fills a run folder, can be stopped, and resumes. It supplies the slots below.
 * The runner (runner.c) calls them in the order in which they stand, and does all the rest: the
 * folder, the journal, checkpoints, signals, the time budget, parking, the result and the report.
 */
#ifndef MV_JOBS_JOB_H
#define MV_JOBS_JOB_H

#include "core/device/device.h"
#include "core/runtime/folder/folder.h"
#include "core/runtime/plugin/runtime.h"

#include <matevo/job.h>
#include <matevo/team.h>

/* Every job: JOB(x) stands for `const mv_job mv_x_job`. */
#define MV_JOBS(JOB)                                                                               \
    JOB(twinned_network)                                                                           \
    JOB(network) JOB(run) JOB(sweep) JOB(sample) JOB(train) JOB(validate_network) JOB(validate)

/* A job in hand. It is the first member of the job's own state, which starts zeroed. */
typedef struct mv_work {
    const struct mv_job *job;
    mv_runtime *runtime;
    const mv_config *config;
    const char *source; /* the folder that a new job works on, if it takes one */
    mv_folder *folder;  /* NULL for `matevo check` */

    /* `open` sets those that apply; they stay the job's to free. */
    mv_device *device;
    mv_team *team;         /* every rank then makes each call from `begin` to `conclude` */
    double seconds;        /* the budget; infinite at first */
    uint64_t measurements; /* the budget, of which the bench check may take half */
    bool outdated; /* `transfer` met a state from before verdicts, which cannot tell if work remains
                    */
    bool concludes_again; /* resuming it when it is finished remakes its files */
    bool stateless;       /* `transfer` cannot be called, so resuming replays the job */

    /* The runner's own (steps.c). */
    bool torn;     /* a step failed halfway, so the state is not fit to save */
    GBytes *whole; /* the last state that was */
    int64_t remember_after, publish_after;
} mv_work;

typedef mv_status mv_job_slot(mv_work *work, mv_error *error);

/* Those marked * are required. */
typedef struct mv_job {
    mv_job_info info; /* * the name; with a help line, it is a command that takes a config */
    /* Of the jobs that share a name, the first that applies does the work. */
    bool (*applies)(const mv_config *config);
    const char *trigger; /* the key whose presence makes `matevo check` try this job */
    mv_option section;   /* the job's own section of a config */
    size_t size;         /* * of its state */

    /* * Refuses all that can be refused before any work, and touches no instrument. */
    mv_job_slot *open;
    /* Sets in the copy of the config for config.yaml the defaults that `open` worked out. */
    void (*record)(const mv_work *work, mv_config *record);
    /* For `matevo check`, which then closes the job: estimates, as YAML comments. `readings` is the
     * most that it may take. */
    mv_status (*explain)(mv_work *work, GString *notes, uint64_t *readings, mv_error *error);

    /* The folder is claimed: names the files that grow in it. */
    mv_job_slot *attach;
    /* * Saves or loads the state, starting with its version. `owner` is the work. */
    mv_transfer_function *transfer;
    /* Refuses a checkpoint for a cause that `transfer` has noted, whether or not that loaded. */
    mv_job_slot *restored;
    /* For a resumed job with nothing left to do: says so, and how to extend it. */
    void (*recap)(mv_work *work, const json_t *result, GString *text);
    /* Any checkpoint is restored. */
    mv_job_slot *begin;

    /* Required with a device. For the bench check: voltages that the job itself might apply, one an
     * electrode, and others for each `index`. */
    void (*probe)(mv_work *work, size_t index, double *volts);

    /* * Why the work is over, or NULL while there is more. */
    const char *(*stop_reason)(mv_work *work);
    /* * A piece of the work, short enough to stop after. */
    mv_job_slot *step;
    /* Stands in for the runner's plain loop over the first three calls below this struct. */
    mv_job_slot *drive;
    /* * Shows how far the work is. */
    void (*progress)(mv_work *work);
    /* Writes out the files that a checkpoint counts on. */
    mv_status (*flush)(mv_work *work, bool durable, mv_error *error);
    /* What follows the last step, unless the job failed or was stopped. */
    mv_job_slot *conclude;

    /* * Fills in the result and writes the files that go with it: now and then with `stop_reason`
     * NULL, and at every end, once hardware is parked. */
    mv_status (*publish)(mv_work *work, const char *stop_reason, json_t *result, mv_error *error);
    /* * Says in words what the result holds. */
    void (*summarise)(mv_work *work, const json_t *result, GString *text);
    /* * Also follows an `open` that failed. */
    void (*close)(mv_work *work);
} mv_job;

#define MV_DECLARE_JOB(name) extern const mv_job mv_##name##_job;
MV_JOBS(MV_DECLARE_JOB)

/* Ends with NULL. */
extern const mv_job *const mv_jobs[];

/* For `open`: sets `seconds` and `measurements` from the config's `stop`. */
void mv_work_take_budgets(mv_work *work);

/* Whether there is work, and time for it. */
bool mv_work_remains(mv_work *work);
mv_status mv_work_step(mv_work *work, mv_error *error);
/* Shows progress, and saves a checkpoint if one is due or `save` asks for it. */
mv_status mv_work_observe(mv_work *work, bool save, mv_error *error);
mv_status mv_work_checkpoint(mv_work *work, mv_error *error);

/* How a search ended, such as "ran out of time". */
const char *mv_ending_words(const char *stop_reason, bool had_goal);

/* Starts a job that works on the folder `source`, which may be NULL; see mv_job_start. */
mv_status mv_job_start_on(mv_runtime *runtime, const char *name, const char *source,
                          const mv_config *config, const char *out, mv_error *error);

#endif

/* An experiment: a device, a task and a criterion, which together give a genome its score. */
#ifndef MV_SEARCH_EXPERIMENT_H
#define MV_SEARCH_EXPERIMENT_H

#include "common/numeric/statistics.h"
#include "common/system/buffer.h"
#include "core/device/device.h"
#include "core/search/task/task.h"
#include <matevo/criterion.h>

/* The iterations of a search that only a budget ends. */
#define MV_NO_BOUND UINT64_C(1000000000000000)

/* Tasks of up to so many points are cheap to evaluate, and one reading of them proves little. */
enum { MV_FEW_POINTS = 16 };

struct mv_search;

/* Stands in for the optimizer of every search. `ask` fills in the search's, and may itself measure,
 * as long as it charges the allowance and leaves enough for one evaluation. */
typedef struct mv_guide {
    void *(*open)(void *owner);
    void (*close)(void *self);
    mv_status (*ask)(void *self, struct mv_search *search, mv_error *error);
    mv_status (*tell)(void *self, struct mv_search *search, mv_error *error);
    void (*transfer)(void *self, mv_state *state);
} mv_guide;

typedef struct mv_experiment {
    mv_runtime *runtime;
    const mv_config *given;
    mv_config *config; /* the same, with the choices of defaults.h */
    uint64_t seed;
    mv_device *device;
    const mv_device_info *info;
    mv_layout layout; /* of the first task: with `device.inputs: best`, each has its own */
    mv_range *control_ranges;
    size_t stages;
    mv_task *tasks[MV_MAX_STAGES];
    const mv_task *task; /* the first */
    mv_instance *criterion;
    mv_direction direction;
    const mv_guide *guide; /* NULL for none */
    void *guide_owner;
    mv_buffer column, repeated, scores, scratch; /* room for scoring */
} mv_experiment;

mv_status mv_experiment_open(mv_runtime *runtime, const mv_config *config, mv_device_use use,
                             mv_experiment **experiment, mv_error *error);
void mv_experiment_free(mv_experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_experiment, mv_experiment_free)

/* One range for each control of a layout; the caller frees them. */
mv_range *mv_experiment_ranges(const mv_experiment *experiment, const mv_layout *layout);

/* Some genomes at some points, and what came of them. Start from {0}; the buffers only grow, so a
 * trial that is used again allocates nothing. */
typedef struct mv_trial {
    mv_request request;
    const double *targets;
    double *outputs; /* genomes x points x readouts */
    double *fitness; /* in the criterion's own sign; NaN where unusable */
    bool *usable;
    mv_buffer numbers, flags, slopes;
} mv_trial;

void mv_trial_clear(mv_trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_trial, mv_trial_clear)

/* Fills in the request, with the experiment's seed. `controls` must last until it is scored. */
mv_status mv_trial_prepare(mv_trial *trial, const mv_experiment *experiment,
                           const mv_points *points, size_t genomes, const double *controls,
                           uint64_t first_evaluation, mv_error *error);
/* Scores the outputs of a request that has been evaluated. */
mv_status mv_trial_score(mv_trial *trial, mv_experiment *experiment, mv_error *error);
/* Evaluates a prepared trial and scores it. */
mv_status mv_trial_run(mv_trial *trial, mv_experiment *experiment, mv_error *error);

/* Scores made-up outputs, higher being better, and measures nothing. */
mv_status mv_trial_imagine(mv_trial *trial, mv_experiment *experiment, const mv_points *points,
                           size_t genomes, const double *controls, const double *outputs,
                           double *scores, mv_error *error);

/* One read-out of a trial's outputs as the criterion takes it; valid until the next such call. */
mv_status mv_trial_readout(const mv_trial *trial, mv_experiment *experiment, size_t readout,
                           mv_score_batch *batch, mv_error *error);

/* What a run reports of one genome; NaN where the targets give it no meaning. With several
 * read-outs, correlation and accuracy are means, the gap is the smallest, and the threshold is that
 * of the first. */
typedef struct mv_quality {
    double correlation, gap;
    mv_threshold threshold;
} mv_quality;

/* `outputs` is points x readouts, for no more points than a part of the task has. */
mv_quality mv_experiment_assess(mv_experiment *experiment, size_t points, const double *targets,
                                const double *outputs);
/* The threshold of one read-out. */
mv_threshold mv_experiment_threshold(mv_experiment *experiment, size_t points,
                                     const double *targets, const double *outputs, size_t readout);

#endif

/* `matevo validate`: measures what a run found once more, on another backend. */
#ifndef MV_VALIDATE_VALIDATION_H
#define MV_VALIDATE_VALIDATION_H

#include "core/jobs/validate/source.h"
#include "core/search/goal/goal.h"

typedef struct mv_remeasured {
    mv_solution solution; /* its verdict is the answer, with or without noise */
    double at_expected;   /* the accuracy at the run's own threshold */
    bool claims;          /* the run's solution is one that can hold or fail */
} mv_remeasured;

typedef struct mv_validation {
    mv_work work;
    mv_source_run source;
    mv_experiment *experiment; /* its tasks' points are at the run's voltages */
    size_t times;              /* the fewest readings of each point */
    GArray *findings;          /* of mv_finding */
    mv_remeasured *measured;   /* one a finding */
    uint64_t done;
    bool source_changed; /* since the checkpoint was saved */
} mv_validation;

static inline const mv_finding *mv_validation_finding(const mv_validation *validation,
                                                      size_t index) {
    return &g_array_index(validation->findings, mv_finding, index);
}

/* measure.c: the next finding. */
mv_job_slot mv_validation_step;

/* compare.c */
mv_status mv_validation_publish(mv_work *work, const char *stop_reason, json_t *result,
                                mv_error *error);
void mv_validation_summarise(mv_work *work, const json_t *result, GString *text);

#endif

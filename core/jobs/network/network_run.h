/* `matevo run` with a `network`. What its two ways, on a simulation and with a twin, share. */
#ifndef MV_JOBS_NETWORK_NETWORK_RUN_H
#define MV_JOBS_NETWORK_NETWORK_RUN_H

#include "core/jobs/job.h"
#include "core/runtime/folder/log.h"
#include "core/search/network/descent.h"

typedef struct mv_network_run {
    mv_work work;
    mv_network_experiment experiment;
    mv_descent_plan plan;
    mv_requirements required;
    mv_solution solution;
    float *values; /* the solution's */
    uint64_t claims;
    mv_log_file *history;
} mv_network_run;

mv_job_slot mv_network_run_open;
void mv_network_run_close(mv_work *work);
void mv_network_run_record(const mv_work *work, mv_config *record);
mv_status mv_network_run_flush(mv_work *work, bool durable, mv_error *error);
void mv_network_run_transfer(mv_network_run *self, mv_state *state);

/* Opens history.csv, with this header. */
mv_status mv_network_run_attach(mv_network_run *self, const char *header, mv_error *error);

bool mv_network_run_met(const mv_network_run *self);

/* Moves the solution's values to the network's own storage, and back. */
void mv_network_run_load(mv_network_run *self);
void mv_network_run_keep(mv_network_run *self);

/* All of the result but how the solution was found, and its files. */
mv_status mv_network_run_publish(mv_network_run *self, const char *stop_reason, json_t *result,
                                 mv_error *error);

/* Follows the first line of a summary. */
void mv_network_run_summarise(const mv_network_run *self, const json_t *result, GString *text);

#endif

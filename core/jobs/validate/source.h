/* The run that is validated, and its task at its own voltages. */
#ifndef MV_VALIDATE_SOURCE_H
#define MV_VALIDATE_SOURCE_H

#include "core/jobs/job.h"
#include "core/network/network.h"
#include "core/search/task/task.h"

typedef struct mv_source_run {
    mv_runtime *runtime;
    char *folder; /* as the user gave it */
    char *backend;
    json_t *result;
    bool rounded; /* the user has been told */
} mv_source_run;

/* The folder is the work's source, or else the one that the resumed job began with. */
mv_status mv_source_run_open(const mv_work *work, mv_source_run *source, mv_error *error);
void mv_source_run_clear(mv_source_run *source);

/* The ranges that the run's inputs were mapped onto, if its device was like this one. */
mv_status mv_source_run_ranges(const mv_source_run *source, const mv_device_info *info,
                               mv_range *ranges, mv_error *error);

/* Refuses a voltage outside this device's range, unless only by rounding. */
mv_status mv_source_run_fit(const mv_source_run *source, const mv_device_info *info,
                            size_t electrode, double *volts, mv_error *error);

/* The same for a genome, whose controls also move to the device's resolution. */
mv_status mv_source_run_fit_controls(mv_source_run *source, const mv_device *device,
                                     const mv_layout *layout, double *controls, mv_error *error);

/* Gives a network the run's parameters, and the ranges that its signals were mapped onto, which
 * must lie within those of its device. */
mv_status mv_source_run_load_network(mv_source_run *source, mv_network *network, mv_error *error);

/* Sets `source`, `backend` and `measurements`. */
void mv_source_run_describe(const mv_source_run *source, const mv_work *work, json_t *result);

/* The config of the run in `folder`, with the model, backend and device of `on`, which outlives it;
 * or with its own if that is NULL. */
mv_status mv_config_of_run_on(mv_runtime *runtime, const char *folder, const mv_config *on,
                              mv_config **config, mv_error *error);

#endif

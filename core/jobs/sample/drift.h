/* Drift: how far the readings of one fixed batch move from the first time that it was measured. */
#ifndef MV_SAMPLE_DRIFT_H
#define MV_SAMPLE_DRIFT_H

#include "core/device/device.h"
#include "core/jobs/sample/pattern.h"
#include "core/runtime/folder/folder.h"

typedef struct mv_drift mv_drift;

/* `options` is `sample.reference`. The folder is claimed. */
mv_drift *mv_drift_new(mv_runtime *runtime, const mv_value *options, const mv_pattern *pattern,
                       mv_device *device, mv_folder *folder);
void mv_drift_free(mv_drift *drift); /* accepts NULL */

/* The points that the checks add to a sampling of `length`. */
uint64_t mv_drift_cost(const mv_value *options, uint64_t length);

/* How many samples may follow the first `done` before the next regular check. */
uint64_t mv_drift_until_check(const mv_drift *drift, uint64_t done);
/* Whether a check is wanted after `done` samples. */
bool mv_drift_is_due(const mv_drift *drift, uint64_t done, bool last);

/* Measures the batch, and warns of too much drift. */
mv_status mv_drift_check(mv_drift *drift, uint64_t done, mv_error *error);

mv_status mv_drift_flush(mv_drift *drift, mv_error *error);
void mv_drift_transfer(mv_drift *drift, mv_state *state);

json_t *mv_drift_result(const mv_drift *drift);
void mv_drift_summarise(const mv_drift *drift, GString *text);

#endif

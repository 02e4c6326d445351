/* The parts of result.json that every job on an experiment writes alike. */
#ifndef MV_SEARCH_DESCRIBE_H
#define MV_SEARCH_DESCRIBE_H

#include "core/runtime/folder/json.h"
#include "core/search/experiment.h"

/* Sets `criterion` and `device`, and `classes` if a table names them, as they are for one of the
 * experiment's tasks. */
void mv_describe_experiment(const mv_experiment *experiment, const mv_task *task, json_t *result);

#endif

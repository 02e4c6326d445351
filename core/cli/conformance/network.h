/* Dense networks in plain arithmetic, as the measure for models and backends that run them. */
#ifndef MV_CONFORMANCE_NETWORK_H
#define MV_CONFORMANCE_NETWORK_H

#include "core/cli/conformance/plugin_test.h"
#include <matevo/dense.h>

/* Single precision, summed in any order, stays within this share of the largest current. */
#define MV_FLOAT_TOLERANCE 1e-4

/* Writes count x readouts currents for the rows from `first`. */
void mv_network_currents(const mv_dense_network *network, const mv_batch *batch, size_t first,
                         size_t count, double *currents);

/* A small random network with two read-outs, as a model that lasts as long as the check. It fails
 * a caller that misuses the workspace. Only if `dense` does it show its layers. */
const mv_instance *mv_stand_in_model(mv_plugin_test *test, bool dense);
/* From now on its `evaluate` fails. */
void mv_stand_in_break(const mv_instance *model);

#endif

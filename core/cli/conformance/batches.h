/* Voltages for the suites of models and backends. */
#ifndef MV_CONFORMANCE_BATCHES_H
#define MV_CONFORMANCE_BATCHES_H

#include "core/cli/conformance/plugin_test.h"
#include <matevo/model.h>

/* Fails unless the counts, ranges, clipping and noise make sense. */
mv_status mv_check_description(const mv_device_info *info, bool needs_ranges, mv_error *error);
/* The model's description, checked. */
mv_status mv_describe_model(mv_plugin_test *test, const mv_instance *model, mv_device_info *info,
                            mv_error *error);

/* Random voltages within the ranges, in sealed arrays. The inputs are the last electrodes, in
 * reverse; there are fewer than `inputs` if no control would be left. */
mv_batch mv_random_batch(mv_plugin_test *test, const mv_device_info *info, size_t inputs,
                         size_t genomes, size_t points);
/* One row as a batch of its own, in which every electrode is a control. */
mv_batch mv_row_as_batch(const mv_batch *batch, size_t row);

/* One thread's scratch memory, holding rubbish. */
void *mv_new_workspace(mv_plugin_test *test, const mv_instance *model);
/* Has the model evaluate `count` rows from `first`, and checks that it wrote every current. */
mv_status mv_model_currents(mv_plugin_test *test, const mv_instance *model, const mv_batch *batch,
                            size_t first, size_t count, double **currents, mv_error *error);

#endif

/* Random dense networks and batches, and what they give in plain double arithmetic. */
#ifndef MV_TESTS_SUPPORT_NETWORKS_H
#define MV_TESTS_SUPPORT_NETWORKS_H

#include "tests/support/support.h"
#include <matevo/dense.h>

/* Saves a surrogate with `depth` layers; `widths` starts with the electrodes. Returns its path,
 * which the next call overwrites. */
const char *test_network_file(mv_random *random, size_t depth, const size_t *widths,
                              mv_activation activation);

/* The mlp model on a file. `options` is more YAML, such as "kernel: avx2", or "". */
mv_status test_open_mlp(const char *path, const char *options, mv_instance **model,
                        mv_error *error);
mv_instance *test_open_backend(const mv_instance *model, const char *yaml);
const mv_dense_network *test_dense_network(const mv_instance *model);

/* Voltages within 1 V, on a random choice of `inputs` electrodes. Release it with g_free. */
mv_batch *test_random_batch(mv_random *random, size_t electrodes, size_t inputs, size_t genomes,
                            size_t points);

/* Both return rows x read-outs currents, for g_free. */
double *test_reference_currents(const mv_dense_network *network, const mv_batch *batch);
double *test_backend_currents(const mv_instance *backend, const mv_batch *batch, size_t readouts);
/* Rows x read-outs x electrodes, for g_free. */
double *test_reference_slopes(const mv_dense_network *network, const mv_batch *batch);

#endif

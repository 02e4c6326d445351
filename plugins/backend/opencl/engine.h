/* One device at work: the weights stay on it, and batches flow through two queues in turn, so that
 * one is packed and transferred while the other is computed. */
#ifndef MV_OPENCL_ENGINE_H
#define MV_OPENCL_ENGINE_H

#include "packing.h"

typedef struct opencl_engine opencl_engine;

/* `device` and `network` must outlive the engine, which needs freeing even after a failure. */
mv_status opencl_engine_new(const opencl_device *device, const opencl_network *network,
                            size_t max_batch_size, bool for_cpu, opencl_engine **engine,
                            mv_error *error);
void opencl_engine_free(opencl_engine *engine); /* accepts NULL */

/* Starts on some rows of a batch. Their results are written to `results`, from its start, by a
 * later call of this or of opencl_engine_finish. */
mv_status opencl_engine_submit(opencl_engine *engine, const mv_batch *batch, mv_row_span span,
                               opencl_results results, mv_error *error);
mv_status opencl_engine_finish(opencl_engine *engine, mv_error *error);

/* For work whose voltages and results stay on the device, while no batch is in hand. */
typedef struct opencl_site {
    const opencl_device *device;
    const opencl_network *network;
    cl_context context;
    cl_command_queue queue;
} opencl_site;

opencl_site opencl_engine_site(const opencl_engine *engine);

/* Queues the model on the site's queue. `volts` holds the numbers of the electrodes, in any order,
 * and then `rows` rows of their voltages. */
mv_status opencl_engine_launch(const opencl_engine *engine, cl_mem volts, size_t rows,
                               cl_mem results, mv_error *error);

/* Waits for the work in hand and throws it away. */
void opencl_engine_abandon(opencl_engine *engine);

#endif

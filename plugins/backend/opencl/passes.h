/* A network of devices on one OpenCL device. Only its values, inputs and outputs, and their
 * derivatives, cross to the host. */
#ifndef MV_OPENCL_PASSES_H
#define MV_OPENCL_PASSES_H

#include "engine.h"
#include <matevo/layers.h>

typedef struct opencl_passes opencl_passes;

bool opencl_passes_accept(const mv_layers_pass *pass);

/* `engine` must outlive them. Nodes go in pieces of whole rows, of about `piece` evaluations. */
mv_status opencl_passes_new(const opencl_engine *engine, size_t piece, opencl_passes **passes,
                            mv_error *error);
void opencl_passes_free(opencl_passes *passes); /* accepts NULL */

mv_status opencl_passes_forward(opencl_passes *passes, const mv_layers_pass *pass,
                                const float *inputs, float *outputs, mv_error *error);
/* The engine must be one with slopes. */
mv_status opencl_passes_backward(opencl_passes *passes, const mv_layers_pass *pass,
                                 const float *by_outputs, float *gradient, mv_error *error);

#endif

/* The kernel, built and shaped for one device and one network. */
#ifndef MV_OPENCL_PROGRAM_H
#define MV_OPENCL_PROGRAM_H

#include "packing.h"

typedef struct opencl_program {
    cl_program program;
    cl_kernel kernel;
    size_t group[2];     /* vectors of rows, and blocks of outputs */
    size_t tile_rows;    /* that a group takes at once */
    size_t scratch_size; /* bytes of activations for each group */
    bool in_local_memory;
    size_t max_groups;
} opencl_program;

/* The memory that one launch works on. `scratch` is NULL if activations are in local memory. */
typedef struct opencl_arguments {
    cl_mem weights, widths, scratch, upload, outputs;
} opencl_arguments;

/* With `for_cpu`, groups are single work-items with the device's widest vectors; otherwise many
 * work-items share a tile. `program` starts zeroed, and needs clearing even after a failure. */
mv_status opencl_program_build(cl_context context, const opencl_device *device,
                               const opencl_network *network, bool for_cpu, opencl_program *program,
                               mv_error *error);
void opencl_program_clear(opencl_program *program);

cl_int opencl_program_launch(const opencl_program *program, const opencl_network *network,
                             const opencl_arguments *memory, opencl_rows rows,
                             cl_command_queue queue);

#endif

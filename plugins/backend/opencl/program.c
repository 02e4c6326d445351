#include "program.h"

#include "kernel_source.h"

enum {
    NARROW_LANES = 4,
    GPU_VECTORS = 16,            /* in a tile, at most */
    GPU_GROUP_SIZE = 256,        /* work-items, at most */
    GROUPS_PER_UNIT = 4,         /* where each group needs global memory of its own */
    RESERVED_LOCAL_MEMORY = 1024 /* bytes that a driver may keep for itself */
};

static size_t choose_lanes(const opencl_device *device, bool for_cpu) {
    const bool wide = device->vector_width == 8 || device->vector_width == 16;
    return for_cpu && wide ? device->vector_width : NARROW_LANES;
}

static mv_status compile(cl_context context, const opencl_device *device, size_t lanes, bool slopes,
                         opencl_program *program, mv_error *error) {
    const bool local = program->in_local_memory;
    char flags[512];
    snprintf(
        flags, sizeof flags,
        "-w -DSLOPES=%d -DLANES=%zu -Dlanes=float%zu -DBLOCK=%d -DIN_LOCAL_MEMORY=%d -DSPACE=%s "
        "-DFENCE=CLK_%s_MEM_FENCE -DRELU=%d -DELU=%d -DTANH=%d -DSIGMOID=%d",
        slopes, lanes, lanes, OPENCL_BLOCK, local, local ? "local" : "global",
        local ? "LOCAL" : "GLOBAL", MV_RELU, MV_ELU, MV_TANH, MV_SIGMOID);
    MV_TRY(opencl_compile(context, device, opencl_kernel_source, flags, &program->program, error));
    cl_int code;
    program->kernel = clCreateKernel(program->program, "network", &code);
    return opencl_check(device, code, "make the kernel", error);
}

/* Makes the group as large as the kernel, the local memory and the layers allow. */
static mv_status widen_group(const opencl_device *device, const opencl_network *network,
                             size_t vector_size, opencl_program *program, mv_error *error) {
    size_t items;
    MV_TRY(opencl_check(device,
                        clGetKernelWorkGroupInfo(program->kernel, device->id,
                                                 CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items,
                                                 NULL),
                        "tell its work-group size", error));
    items = items < GPU_GROUP_SIZE ? items : GPU_GROUP_SIZE;
    size_t vectors = program->in_local_memory ? GPU_VECTORS : 1;
    while (vectors > 1 && (vectors > items ||
                           vectors * vector_size + RESERVED_LOCAL_MEMORY > device->local_memory)) {
        vectors /= 2;
    }
    const size_t blocks = network->width / OPENCL_BLOCK;
    program->group[0] = vectors;
    program->group[1] = blocks < items / vectors ? blocks : items / vectors;
    return MV_OK;
}

mv_status opencl_program_build(cl_context context, const opencl_device *device,
                               const opencl_network *network, bool for_cpu, opencl_program *program,
                               mv_error *error) {
    const size_t lanes = choose_lanes(device, for_cpu);
    /* One vector of rows needs a layer's inputs and its outputs; for slopes, every layer's too. */
    const size_t tiles = network->slopes ? 2 + network->source->depth : 2;
    const size_t vector_size = tiles * network->width * lanes * sizeof(float);
    program->in_local_memory = vector_size + RESERVED_LOCAL_MEMORY <= device->local_memory;
    program->max_groups =
        program->in_local_memory ? SIZE_MAX : (size_t)device->compute_units * GROUPS_PER_UNIT;
    program->group[0] = program->group[1] = 1;
    MV_TRY(compile(context, device, lanes, network->slopes, program, error));
    if (!for_cpu) {
        MV_TRY(widen_group(device, network, vector_size, program, error));
    }
    program->tile_rows = program->group[0] * lanes;
    program->scratch_size = program->group[0] * vector_size;
    return MV_OK;
}

void opencl_program_clear(opencl_program *program) {
    if (program->kernel) {
        clReleaseKernel(program->kernel);
    }
    if (program->program) {
        clReleaseProgram(program->program);
    }
}

cl_int opencl_program_launch(const opencl_program *program, const opencl_network *network,
                             const opencl_arguments *memory, opencl_rows rows,
                             cl_command_queue queue) {
    const cl_uint depth = (cl_uint)network->source->depth, width = (cl_uint)network->width;
    const cl_uint activation = network->source->activation;
    const bool local = program->in_local_memory;
    const struct {
        size_t size;
        const void *value;
    } arguments[] = {
        {sizeof(cl_mem), &memory->weights},
        {sizeof(cl_mem), &memory->widths},
        {sizeof depth, &depth},
        {sizeof activation, &activation},
        {sizeof width, &width},
        {local ? program->scratch_size : sizeof(cl_mem), local ? NULL : &memory->scratch},
        {sizeof(cl_mem), &memory->upload},
        {sizeof(cl_mem), &memory->outputs},
        {sizeof rows, &rows}};
    for (cl_uint i = 0; i < sizeof arguments / sizeof *arguments; i++) {
        const cl_int code =
            clSetKernelArg(program->kernel, i, arguments[i].size, arguments[i].value);
        if (code != CL_SUCCESS) {
            return code;
        }
    }
    const size_t tiles = mv_divide_up(rows.count, program->tile_rows);
    const size_t groups = tiles < program->max_groups ? tiles : program->max_groups;
    const size_t items[] = {groups * program->group[0], program->group[1]};
    return clEnqueueNDRangeKernel(queue, program->kernel, 2, NULL, items, program->group, 0, NULL,
                                  NULL);
}

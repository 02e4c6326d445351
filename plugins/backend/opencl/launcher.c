#include "launcher.h"

enum { GROUP = 64 };

#define DESCRIBE(name, grouped) [OPENCL_##name] = {#name, grouped},
static const struct {
    const char *name;
    bool grouped;
} kernels[] = {OPENCL_KERNELS(DESCRIBE)};

mv_status opencl_launcher_open(opencl_launcher *launcher, opencl_site site, mv_error *error) {
    launcher->site = site;
    char flags[128];
    snprintf(flags, sizeof flags, "-w -DELECTRODES=%zu -DREADOUTS=%zu -DRESULTS=%zu -DGROUP=%d",
             site.network->electrodes, site.network->readouts, site.network->results, GROUP);
    MV_TRY(opencl_compile(site.context, site.device, opencl_layer_source, flags, &launcher->program,
                          error));
    for (size_t i = OPENCL_NO_KERNEL + 1; i < OPENCL_KERNEL_COUNT; i++) {
        cl_int code;
        launcher->kernels[i] = clCreateKernel(launcher->program, kernels[i].name, &code);
        MV_TRY(opencl_check(site.device, code, "make the kernel", error));
        size_t most;
        code = clGetKernelWorkGroupInfo(launcher->kernels[i], site.device->id,
                                        CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
        MV_TRY(opencl_check(site.device, code, "tell its work-group size", error));
        launcher->groups[i] = most < GROUP ? most : GROUP;
    }
    return MV_OK;
}

void opencl_launcher_clear(opencl_launcher *launcher) {
    for (size_t i = 0; i < OPENCL_KERNEL_COUNT; i++) {
        if (launcher->kernels[i]) {
            clReleaseKernel(launcher->kernels[i]);
        }
    }
    if (launcher->program) {
        clReleaseProgram(launcher->program);
    }
}

mv_status opencl_launch(const opencl_launcher *launcher, opencl_kernel kernel, size_t count,
                        opencl_call call, mv_error *error) {
    if (kernel == OPENCL_NO_KERNEL) {
        return MV_OK;
    }
    call.facts.count = (cl_uint)count;
    const cl_mem buffers[] = {call.values,  call.gradient,   call.inputs,
                              call.outputs, call.by_outputs, call.by_inputs,
                              call.kept,    call.wiring,     call.volts};
    cl_kernel made = launcher->kernels[kernel];
    cl_int code = clSetKernelArg(made, 0, sizeof call.facts, &call.facts);
    for (cl_uint i = 0; code == CL_SUCCESS && i < sizeof buffers / sizeof *buffers; i++) {
        code = clSetKernelArg(made, 1 + i, sizeof(cl_mem), &buffers[i]);
    }
    const size_t group = launcher->groups[kernel];
    const size_t items = group * (kernels[kernel].grouped ? count : mv_divide_up(count, group));
    if (code == CL_SUCCESS) {
        code = clEnqueueNDRangeKernel(launcher->site.queue, made, 1, NULL, &items, &group, 0, NULL,
                                      NULL);
    }
    return opencl_check(launcher->site.device, code, "start a layer's kernel", error);
}

void opencl_release(opencl_buffer *buffer) {
    if (buffer->memory) {
        clReleaseMemObject(buffer->memory);
    }
    *buffer = (opencl_buffer){0};
}

mv_status opencl_reserve(const opencl_site *site, opencl_buffer *buffer, size_t count,
                         mv_error *error) {
    if (count <= buffer->count) {
        return MV_OK;
    }
    opencl_release(buffer);
    cl_int code;
    buffer->memory =
        clCreateBuffer(site->context, CL_MEM_READ_WRITE, count * sizeof(float), NULL, &code);
    buffer->count = code == CL_SUCCESS ? count : 0;
    return opencl_check(site->device, code, "allocate a buffer", error);
}

mv_status opencl_send(const opencl_site *site, cl_mem to, size_t first, size_t count,
                      const void *numbers, mv_error *error) {
    return opencl_check(site->device,
                        clEnqueueWriteBuffer(site->queue, to, CL_FALSE, first * sizeof(float),
                                             count * sizeof(float), numbers, 0, NULL, NULL),
                        "receive a network's numbers", error);
}

mv_status opencl_fetch(const opencl_site *site, cl_mem from, size_t first, size_t count,
                       float *numbers, mv_error *error) {
    return opencl_check(site->device,
                        clEnqueueReadBuffer(site->queue, from, CL_FALSE, first * sizeof(float),
                                            count * sizeof(float), numbers, 0, NULL, NULL),
                        "return a network's numbers", error);
}

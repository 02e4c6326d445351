#include "driver.h"

#include <stdlib.h>

enum { MAX_PLATFORMS = 16 };

mv_status opencl_check(const opencl_device *device, cl_int code, const char *action,
                       mv_error *error) {
    if (code == CL_SUCCESS) {
        return MV_OK;
    }
    const bool exhausted = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                           code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
    return mv_fail(error, MV_FAILED, "the OpenCL device '%s' could not %s (error %d)%s",
                   device->name, action, code,
                   exhausted ? ": too little memory is free; lower max_batch_size" : "");
}

static mv_status explain_build_failure(cl_program program, const opencl_device *device, cl_int code,
                                       mv_error *error) {
    const mv_status status = opencl_check(device, code, "compile the kernel", error);
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log) {
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
        mv_error_set(error, "%s\n%s", error->message, log);
    }
    free(log);
    return status;
}

mv_status opencl_compile(cl_context context, const opencl_device *device, const char *source,
                         const char *flags, cl_program *program, mv_error *error) {
    cl_int code;
    *program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    MV_TRY(opencl_check(device, code, "take the kernel's source", error));
    code = clBuildProgram(*program, 1, &device->id, flags, NULL, NULL);
    return code == CL_SUCCESS ? MV_OK : explain_build_failure(*program, device, code, error);
}

/* False for a device that does not answer. */
static bool describe_device(cl_device_id id, opencl_device *device) {
    device->id = id;
    const struct {
        cl_device_info key;
        void *field;
        size_t size;
    } queries[] = {
        {CL_DEVICE_NAME, device->name, sizeof device->name},
        {CL_DEVICE_TYPE, &device->type, sizeof device->type},
        {CL_DEVICE_MAX_COMPUTE_UNITS, &device->compute_units, sizeof device->compute_units},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, &device->vector_width, sizeof device->vector_width},
        {CL_DEVICE_GLOBAL_MEM_SIZE, &device->memory, sizeof device->memory},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, &device->largest_buffer, sizeof device->largest_buffer},
        {CL_DEVICE_LOCAL_MEM_SIZE, &device->local_memory, sizeof device->local_memory}};
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        if (clGetDeviceInfo(id, queries[i].key, queries[i].size, queries[i].field, NULL) !=
            CL_SUCCESS) {
            return false;
        }
    }
    return true;
}

static void add_devices(cl_platform_id platform, opencl_devices *found) {
    cl_device_id ids[OPENCL_MAX_DEVICES];
    cl_uint count;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, OPENCL_MAX_DEVICES, ids, &count) !=
        CL_SUCCESS) {
        return; /* a driver whose hardware is absent must not hide the others */
    }
    for (size_t i = 0; i < count && i < OPENCL_MAX_DEVICES; i++) {
        if (found->count < OPENCL_MAX_DEVICES &&
            describe_device(ids[i], &found->items[found->count])) {
            found->count++;
        }
    }
}

static mv_status find_devices(opencl_devices *found, mv_error *error) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS || count == 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "there is no OpenCL platform on this machine; install your GPU's OpenCL "
                       "driver or pocl-opencl-icd, or use the cpu backend");
    }
    for (size_t i = 0; i < count && i < MAX_PLATFORMS; i++) {
        add_devices(platforms[i], found);
    }
    if (found->count == 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "an OpenCL driver is installed, but it finds no device; check that this "
                       "process may use the GPU, or use the cpu backend");
    }
    return MV_OK;
}

static size_t default_device(const opencl_devices *found) {
    for (size_t i = 0; i < found->count; i++) {
        if (found->items[i].type & CL_DEVICE_TYPE_GPU) {
            return i;
        }
    }
    return 0;
}

static mv_status refuse_choice(const mv_value *culprit, const opencl_devices *found,
                               mv_error *error) {
    mv_error_set(error, "devices must list one or more different numbers from these:");
    for (size_t i = 0; i < found->count; i++) {
        mv_error_set(error, "%s\n  %zu: %s", error->message, i, found->items[i].name);
    }
    mv_error_locate(error, culprit->place);
    return MV_BAD_INPUT;
}

mv_status opencl_choose_devices(const mv_value *numbers, opencl_devices *chosen, mv_error *error) {
    opencl_devices found = {0};
    MV_TRY(find_devices(&found, error));
    chosen->count = 0;
    if (!numbers) {
        chosen->items[chosen->count++] = found.items[default_device(&found)];
        return MV_OK;
    }
    bool taken[OPENCL_MAX_DEVICES] = {0};
    for (size_t i = 0; i < numbers->count; i++) {
        const size_t number = (size_t)numbers->items[i]->integer;
        if (number >= found.count || taken[number]) {
            return refuse_choice(numbers->items[i], &found, error);
        }
        taken[number] = true;
        chosen->items[chosen->count++] = found.items[number];
    }
    return chosen->count > 0 ? MV_OK : refuse_choice(numbers, &found, error);
}

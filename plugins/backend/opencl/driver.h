/* OpenCL 1.2, and its failures as messages. */
#ifndef MV_OPENCL_DRIVER_H
#define MV_OPENCL_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <matevo/value.h>

#define OPENCL_C(...) #__VA_ARGS__

enum { OPENCL_MAX_DEVICES = 64 };

typedef struct opencl_device {
    cl_device_id id;
    char name[256];
    cl_device_type type;
    cl_uint compute_units, vector_width;
    cl_ulong memory, largest_buffer, local_memory; /* bytes */
} opencl_device;

typedef struct opencl_devices {
    size_t count;
    opencl_device items[OPENCL_MAX_DEVICES];
} opencl_devices;

/* `numbers` is a list that counts through the devices of all platforms. NULL chooses the first GPU,
 * or the first device if there is no GPU. */
mv_status opencl_choose_devices(const mv_value *numbers, opencl_devices *chosen, mv_error *error);

/* MV_OK for CL_SUCCESS. `action` completes the sentence "The device could not ...". */
mv_status opencl_check(const opencl_device *device, cl_int code, const char *action,
                       mv_error *error);

/* `*program` needs releasing if it is set, even after a failure. */
mv_status opencl_compile(cl_context context, const opencl_device *device, const char *source,
                         const char *flags, cl_program *program, mv_error *error);

#endif

#include "spy.h"

#include <dlfcn.h>
#include <glib.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

driver_spy spy;

void spy_on_two_pocl_devices(void) {
    g_setenv("OCL_ICD_VENDORS", "pocl.icd", true);
    g_setenv("POCL_DEVICES", "pthread pthread", true);
    g_setenv("POCL_MEMORY_LIMIT", "1", true); /* GiB */
    g_setenv("POCL_CACHE_DIR", BUILD_DIR "/test/pocl", true);
}

int spy_reset(void **state) {
    spy = (driver_spy){0};
    return 0;
}

MV_API cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name,
                              size_t param_value_size, void *param_value,
                              size_t *param_value_size_ret) {
    if (param_name == CL_DEVICE_LOCAL_MEM_SIZE && spy.local_memory > 0) {
        *(cl_ulong *)param_value = spy.local_memory;
        return CL_SUCCESS;
    }
    return REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                 param_value_size_ret);
}

MV_API cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                             cl_int *errcode_ret) {
    if (++spy.buffers_made == spy.failing_buffer) {
        *errcode_ret = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
}

MV_API cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer,
                                   cl_bool blocking_write, size_t offset, size_t size,
                                   const void *ptr, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event) {
    spy.bytes_sent += size;
    return REAL(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write, offset, size, ptr,
                                      num_events_in_wait_list, event_wait_list, event);
}

MV_API cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel,
                                     cl_uint work_dim, const size_t *global_work_offset,
                                     const size_t *global_work_size, const size_t *local_work_size,
                                     cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event) {
    if (++spy.launches == spy.failing_launch) {
        return CL_OUT_OF_RESOURCES;
    }
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                        global_work_size, local_work_size, num_events_in_wait_list,
                                        event_wait_list, event);
}

MV_API cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer,
                                  cl_bool blocking_read, size_t offset, size_t size, void *ptr,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event) {
    cl_device_id device;
    clGetCommandQueueInfo(command_queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    const size_t place = spy.devices[0] && spy.devices[0] != device;
    spy.devices[place] = device;
    spy.bytes_returned[place] += size;
    if (!blocking_read && ++spy.batches_in_flight > spy.most_batches_in_flight) {
        spy.most_batches_in_flight = spy.batches_in_flight;
    }
    return REAL(clEnqueueReadBuffer)(command_queue, buffer, blocking_read, offset, size, ptr,
                                     num_events_in_wait_list, event_wait_list, event);
}

MV_API cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list) {
    spy.batches_in_flight -= num_events;
    return REAL(clWaitForEvents)(num_events, event_list);
}

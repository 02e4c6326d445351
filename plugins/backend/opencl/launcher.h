/* The layers' kernels on a device, and the buffers that they work on. */
#ifndef MV_OPENCL_LAUNCHER_H
#define MV_OPENCL_LAUNCHER_H

#include "engine.h"
#include "layer_source.h"

/* The kernels of layer_source.h, and whether one has a work-group for each of its numbers. */
// clang-format off
#define OPENCL_KERNELS(EACH)                                                                       \
    EACH(linear_forward, false) EACH(linear_gradient, false) EACH(linear_backward, false)          \
    EACH(scale_forward, false) EACH(scale_gradient, false) EACH(scale_backward, false)             \
    EACH(relu_forward, false) EACH(relu_backward, false)                                           \
    EACH(pool_forward, false) EACH(pool_backward, false)                                           \
    EACH(norm_statistics, true) EACH(norm_forward, false) EACH(norm_gradient, true)                \
    EACH(norm_backward, false)                                                                     \
    EACH(nodes_volts, false) EACH(nodes_forward, false) EACH(nodes_gradient, true)                 \
    EACH(nodes_backward, false)
// clang-format on

#define OPENCL_KERNEL_NUMBER(name, grouped) OPENCL_##name,
typedef enum opencl_kernel {
    OPENCL_NO_KERNEL,
    OPENCL_KERNELS(OPENCL_KERNEL_NUMBER) OPENCL_KERNEL_COUNT
} opencl_kernel;

typedef struct opencl_launcher {
    opencl_site site;
    cl_program program;
    cl_kernel kernels[OPENCL_KERNEL_COUNT];
    size_t groups[OPENCL_KERNEL_COUNT]; /* work-items in each one's groups */
} opencl_launcher;

/* `launcher` starts zeroed, and needs clearing even after a failure. */
mv_status opencl_launcher_open(opencl_launcher *launcher, opencl_site site, mv_error *error);
void opencl_launcher_clear(opencl_launcher *launcher);

/* A kernel's arguments. A buffer that it does not use may be NULL. */
typedef struct opencl_call {
    OPENCL_LAYER_FACTS facts;
    cl_mem values, gradient, inputs, outputs, by_outputs, by_inputs, kept, wiring, volts;
} opencl_call;

/* Queues a kernel for `count` numbers; nothing for OPENCL_NO_KERNEL. */
mv_status opencl_launch(const opencl_launcher *launcher, opencl_kernel kernel, size_t count,
                        opencl_call call, mv_error *error);

/* Numbers of four bytes. It starts zeroed, and loses its contents when it grows. */
typedef struct opencl_buffer {
    cl_mem memory;
    size_t count;
} opencl_buffer;

mv_status opencl_reserve(const opencl_site *site, opencl_buffer *buffer, size_t count,
                         mv_error *error);
void opencl_release(opencl_buffer *buffer);

/* These two are only queued: the host's numbers must last until the queue is finished. */
mv_status opencl_send(const opencl_site *site, cl_mem to, size_t first, size_t count,
                      const void *numbers, mv_error *error);
mv_status opencl_fetch(const opencl_site *site, cl_mem from, size_t first, size_t count,
                       float *numbers, mv_error *error);

#endif

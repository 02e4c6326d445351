#include "engine.h"

#include "program.h"
#include <stdlib.h>

enum { STREAMS = 2, MEBIBYTE = 1 << 20 };

/* Host memory that the driver has pinned, without which a GPU cannot copy while it computes. */
typedef struct staging {
    cl_mem buffer;
    float *data;
} staging;

typedef struct stream {
    cl_command_queue queue;
    opencl_arguments memory;
    staging upload, outputs;
    cl_event arrived; /* of the batch in hand; NULL when idle */
    size_t rows;
    opencl_results results;
} stream;

struct opencl_engine {
    const opencl_device *device;
    const opencl_network *network;
    cl_context context;
    opencl_program program;
    cl_mem weights, widths;
    stream streams[STREAMS];
    size_t submitted;
};

/* Of each stream's buffers, in bytes. */
typedef struct stream_sizes {
    size_t upload, outputs, scratch;
} stream_sizes;

static mv_status check_memory(const opencl_engine *engine, stream_sizes sizes, mv_error *error) {
    const opencl_device *device = engine->device;
    const size_t weights = engine->network->weights_size;
    const size_t buffers[] = {weights, sizes.upload, sizes.outputs, sizes.scratch};
    size_t largest = 0;
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        largest = buffers[i] > largest ? buffers[i] : largest;
    }
    const size_t total = weights + STREAMS * (sizes.upload + sizes.outputs + sizes.scratch);
    if (total <= device->memory && largest <= device->largest_buffer) {
        return MV_OK;
    }
    const bool batches_matter = largest == sizes.upload || largest == sizes.outputs;
    return mv_fail(error, MV_BAD_INPUT,
                   "the OpenCL device '%s' has too little memory: this needs %zu MiB, %zu of them "
                   "in one buffer, and it has %zu MiB, at most %zu in one buffer; %s",
                   device->name, mv_divide_up(total, MEBIBYTE), mv_divide_up(largest, MEBIBYTE),
                   (size_t)(device->memory / MEBIBYTE), (size_t)(device->largest_buffer / MEBIBYTE),
                   batches_matter ? "lower max_batch_size" : "the network is too large for it");
}

static mv_status make_buffer(const opencl_engine *engine, cl_mem_flags flags, size_t size,
                             void *contents, cl_mem *buffer, mv_error *error) {
    cl_int code;
    *buffer = clCreateBuffer(engine->context, flags | (contents ? CL_MEM_COPY_HOST_PTR : 0), size,
                             contents, &code);
    return opencl_check(engine->device, code, "allocate a buffer", error);
}

static mv_status make_staging(const opencl_engine *engine, cl_command_queue queue, size_t size,
                              staging *made, mv_error *error) {
    MV_TRY(make_buffer(engine, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL, &made->buffer,
                       error));
    cl_int code;
    made->data = clEnqueueMapBuffer(queue, made->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    size, 0, NULL, NULL, &code);
    return opencl_check(engine->device, code, "map a buffer", error);
}

static mv_status open_stream(const opencl_engine *engine, stream_sizes sizes, stream *made,
                             mv_error *error) {
    cl_int code;
    made->queue = clCreateCommandQueue(engine->context, engine->device->id, 0, &code);
    MV_TRY(opencl_check(engine->device, code, "open a queue", error));
    opencl_arguments *memory = &made->memory;
    *memory = (opencl_arguments){.weights = engine->weights, .widths = engine->widths};
    if (sizes.scratch > 0) {
        MV_TRY(
            make_buffer(engine, CL_MEM_READ_WRITE, sizes.scratch, NULL, &memory->scratch, error));
    }
    MV_TRY(make_buffer(engine, CL_MEM_READ_ONLY, sizes.upload, NULL, &memory->upload, error));
    MV_TRY(make_buffer(engine, CL_MEM_WRITE_ONLY, sizes.outputs, NULL, &memory->outputs, error));
    MV_TRY(make_staging(engine, made->queue, sizes.upload, &made->upload, error));
    return make_staging(engine, made->queue, sizes.outputs, &made->outputs, error);
}

mv_status opencl_engine_new(const opencl_device *device, const opencl_network *network,
                            size_t max_batch_size, bool for_cpu, opencl_engine **engine,
                            mv_error *error) {
    opencl_engine *self = *engine = calloc(1, sizeof *self);
    if (!self) {
        return mv_fail_memory(error);
    }
    self->device = device;
    self->network = network;
    cl_int code;
    self->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    MV_TRY(opencl_check(device, code, "be opened", error));
    opencl_program *program = &self->program;
    MV_TRY(opencl_program_build(self->context, device, network, for_cpu, program, error));
    const stream_sizes sizes = {
        .upload = opencl_upload_size(network, max_batch_size),
        .outputs = max_batch_size * network->results * sizeof(float),
        .scratch = program->in_local_memory ? 0 : program->max_groups * program->scratch_size};
    MV_TRY(check_memory(self, sizes, error));
    MV_TRY(make_buffer(self, CL_MEM_READ_ONLY, network->weights_size, network->weights,
                       &self->weights, error));
    MV_TRY(make_buffer(self, CL_MEM_READ_ONLY, (network->source->depth + 1) * sizeof(cl_uint),
                       network->widths, &self->widths, error));
    for (size_t i = 0; i < STREAMS; i++) {
        MV_TRY(open_stream(self, sizes, &self->streams[i], error));
    }
    return MV_OK;
}

static void release_buffer(cl_mem buffer) {
    if (buffer) {
        clReleaseMemObject(buffer);
    }
}

static void release_staging(cl_command_queue queue, staging *used) {
    if (used->data) {
        clEnqueueUnmapMemObject(queue, used->buffer, used->data, 0, NULL, NULL);
        clFinish(queue);
    }
    release_buffer(used->buffer);
}

static void close_stream(stream *used) {
    release_staging(used->queue, &used->upload);
    release_staging(used->queue, &used->outputs);
    release_buffer(used->memory.scratch);
    release_buffer(used->memory.upload);
    release_buffer(used->memory.outputs);
    clReleaseCommandQueue(used->queue);
}

void opencl_engine_free(opencl_engine *engine) {
    if (engine && engine->context) {
        for (size_t i = 0; i < STREAMS && engine->streams[i].queue; i++) {
            close_stream(&engine->streams[i]);
        }
        release_buffer(engine->weights);
        release_buffer(engine->widths);
        opencl_program_clear(&engine->program);
        clReleaseContext(engine->context);
    }
    free(engine);
}

/* Waits until the stream is idle. */
static cl_int wait_for(stream *busy) {
    const cl_int code = clWaitForEvents(1, &busy->arrived);
    clReleaseEvent(busy->arrived);
    busy->arrived = NULL;
    return code;
}

static mv_status collect(const opencl_engine *engine, stream *from, mv_error *error) {
    if (from->arrived) {
        MV_TRY(opencl_check(engine->device, wait_for(from), "compute a batch", error));
        opencl_unpack(engine->network, from->outputs.data, from->rows, from->results);
    }
    return MV_OK;
}

mv_status opencl_engine_submit(opencl_engine *engine, const mv_batch *batch, mv_row_span span,
                               opencl_results results, mv_error *error) {
    stream *next = &engine->streams[engine->submitted++ % STREAMS];
    MV_TRY(collect(engine, next, error));
    next->rows = span.count;
    next->results = results;
    opencl_rows rows;
    const size_t upload_size = opencl_pack_rows(batch, span, &rows, next->upload.data);
    const size_t outputs_size = span.count * engine->network->results * sizeof(float);

    cl_int code = clEnqueueWriteBuffer(next->queue, next->memory.upload, CL_FALSE, 0, upload_size,
                                       next->upload.data, 0, NULL, NULL);
    MV_TRY(opencl_check(engine->device, code, "receive a batch", error));
    code =
        opencl_program_launch(&engine->program, engine->network, &next->memory, rows, next->queue);
    MV_TRY(opencl_check(engine->device, code, "start the kernel", error));
    code = clEnqueueReadBuffer(next->queue, next->memory.outputs, CL_FALSE, 0, outputs_size,
                               next->outputs.data, 0, NULL, &next->arrived);
    MV_TRY(opencl_check(engine->device, code, "return a batch", error));
    return opencl_check(engine->device, clFlush(next->queue), "start a batch", error);
}

mv_status opencl_engine_finish(opencl_engine *engine, mv_error *error) {
    for (size_t i = 0; i < STREAMS; i++) {
        MV_TRY(collect(engine, &engine->streams[(engine->submitted + i) % STREAMS], error));
    }
    return MV_OK;
}

opencl_site opencl_engine_site(const opencl_engine *engine) {
    return (opencl_site){engine->device, engine->network, engine->context, engine->streams->queue};
}

mv_status opencl_engine_launch(const opencl_engine *engine, cl_mem volts, size_t rows,
                               cl_mem results, mv_error *error) {
    opencl_arguments memory = engine->streams->memory;
    memory.upload = volts;
    memory.outputs = results;
    const opencl_rows table = {(cl_uint)rows, 1, 1, 0, (cl_uint)engine->network->electrodes};
    return opencl_check(engine->device,
                        opencl_program_launch(&engine->program, engine->network, &memory, table,
                                              engine->streams->queue),
                        "start the kernel", error);
}

void opencl_engine_abandon(opencl_engine *engine) {
    for (size_t i = 0; i < STREAMS; i++) {
        clFinish(engine->streams[i].queue);
        if (engine->streams[i].arrived) {
            wait_for(&engine->streams[i]);
        }
    }
}

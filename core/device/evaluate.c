/* Takes requests through the cache and the backend, then adds noise and clips. */
#include "common/plugin_support/jacobian.h"
#include "core/device/device_private.h"
#include "core/runtime/plugin/runtime.h"
#include <matevo/backend.h>
#include <matevo/hasher.h>

/* Seconds. */
static const double EXTRA_PATIENCE = 0.001;

typedef struct miss {
    double *currents; /* where its outputs belong */
    uint64_t key;
} miss;

void mv_device_cache(mv_device *device, const mv_instance *hasher, const double *inputs,
                     size_t points, size_t controls) {
    g_clear_pointer(&device->cache, mv_cache_free);
    device->hasher = hasher;
    device->cached_inputs = inputs;
    if (!mv_device_is_noisy(device)) {
        device->cache = mv_cache_new(mv_config_get(device->config, "cache"), controls,
                                     points * device->info.readouts);
    }
}

static void clip(const mv_device *device, double *currents, size_t count) {
    if (!device->info.clipping) {
        return;
    }
    const mv_range limits = device->clipping;
    for (size_t i = 0; i < count; i++) { /* NaN stays NaN */
        currents[i] = CLAMP(currents[i], limits.low, limits.high);
    }
}

/* Each evaluation has a stream of its own, so its noise does not depend on how it was batched. */
static void add_noise(const mv_device *device, const mv_request *request) {
    const size_t outputs = request->batch.points * device->info.readouts;
    const mv_random first =
        mv_random_stream(mv_runtime_host(device->runtime), request->seed, "noise");
    for (size_t genome = 0; genome < request->batch.genomes; genome++) {
        mv_random stream = first;
        stream.purpose += request->batch.first_evaluation + genome;
        double *currents = request->currents + genome * outputs;
        for (size_t i = 0; i < outputs; i++) {
            currents[i] += device->info.noise_std * mv_random_normal(&stream);
        }
    }
}

/* With the points always in one order, drift and memory would pass for a function of them. */
static size_t *shuffle_rows(const mv_device *device, const mv_request *request) {
    const mv_batch *batch = &request->batch;
    size_t *order = g_new(size_t, mv_batch_rows(batch));
    for (size_t row = 0; row < mv_batch_rows(batch); row++) {
        order[row] = row;
    }
    for (size_t genome = 0; !(request->kind & MV_REQUEST_IN_ORDER) && genome < batch->genomes;
         genome++) {
        mv_random stream =
            mv_random_stream(mv_runtime_host(device->runtime), request->seed, "order");
        stream.purpose += batch->first_evaluation + genome;
        mv_random_shuffle(&stream, order + genome * batch->points, batch->points);
    }
    return order;
}

static mv_status call_rig(mv_device *device, const mv_request *request, mv_error *error) {
    g_autofree size_t *order = shuffle_rows(device, request);
    const double settling = request->kind & MV_REQUEST_PATIENT
                                ? 2 * device->settling + EXTRA_PATIENCE
                                : device->settling;
    const uint64_t before = mv_rig_points_taken(device->rig);
    const mv_status status = mv_rig_measure(device->rig, &request->batch, order, settling,
                                            request->currents, request->samples, error);
    *(status == MV_OK ? &device->counts.measurements : &device->unfinished) +=
        mv_rig_points_taken(device->rig) - before;
    return status;
}

static mv_status call_model(const mv_device *device, const mv_request *request, mv_error *error) {
    enum { ALIGNMENT = 64 };
    const mv_instance *model = device->model;
    const mv_model_ops *ops = mv_model_of(model);
    mv_device_info own = {.size = sizeof own};
    ops->describe(model->self, &own);
    if (own.electrodes != device->info.electrodes || own.readouts != device->info.readouts) {
        return mv_fail(error, MV_FAILED, "the backend simulates another device than the model");
    }
    void *workspace = g_aligned_alloc0(
        1, (ops->workspace_size ? ops->workspace_size(model->self) : 0) + ALIGNMENT, ALIGNMENT);
    const mv_status status =
        ops->evaluate(model->self, &request->batch, 0, mv_batch_rows(&request->batch), workspace,
                      request->currents, error);
    g_aligned_free(workspace);
    return status;
}

static mv_status call_backend(mv_device *device, const mv_request *request, mv_error *error) {
    const size_t rows = mv_batch_rows(&request->batch);
    if (rows == 0) {
        return MV_OK;
    }
    if (device->rig) {
        return call_rig(device, request, error);
    }
    if (request->kind & MV_REQUEST_ASIDE) {
        return call_model(device, request, error);
    }
    MV_TRY_SLOT(device->backend, error,
                mv_backend_of(device->backend)
                    ->evaluate(device->backend->self, &request->batch, request->currents, error));
    device->counts.measurements += rows;
    return MV_OK;
}

static mv_status differentiate(mv_device *device, const mv_request *request, mv_error *error) {
    const size_t rows = mv_batch_rows(&request->batch);
    if (rows > 0) {
        MV_TRY_SLOT(device->backend, error,
                    mv_backend_differentiate(device->backend, device->model, &request->batch,
                                             request->currents, request->slopes, error));
    }
    device->counts.measurements += rows;
    return MV_OK;
}

static void flatten_clipped(const mv_device *device, const mv_request *request, size_t outputs) {
    const size_t electrodes = device->info.electrodes;
    const mv_range limits = device->clipping;
    for (size_t i = 0; i < outputs; i++) {
        if (request->currents[i] < limits.low || request->currents[i] > limits.high) {
            memset(request->slopes + i * electrodes, 0, electrodes * sizeof(float));
        }
    }
}

static bool is_cached(const mv_device *device, const mv_request *request) {
    return device->cache && request->batch.inputs == device->cached_inputs;
}

/* Answers what the cache can, and appends the other genomes to `gathered`. */
static mv_status gather(mv_device *device, const mv_request *request, mv_batch *gathered,
                        mv_error *error) {
    const mv_batch *batch = &request->batch;
    const size_t length = batch->layout.control_count;
    const size_t outputs = batch->points * device->info.readouts;
    const bool cached = is_cached(device, request);
    uint64_t *keys = device->keys.data;
    if (cached) {
        const mv_rows rows = {sizeof rows, MV_FLOAT64, batch->genomes, length, batch->controls};
        MV_TRY_SLOT(device->hasher, error, mv_hash(device->hasher, &rows, keys, error));
    }
    for (size_t i = 0; i < batch->genomes; i++) {
        const double *genome = batch->controls + i * length;
        const miss entry = {request->currents + i * outputs, cached ? keys[i] : 0};
        if (cached && !(request->kind & MV_REQUEST_FRESH) &&
            mv_cache_find(device->cache, entry.key, genome, entry.currents)) {
            device->counts.cache_hits++;
            continue;
        }
        ((miss *)device->misses.data)[gathered->genomes] = entry;
        memcpy((double *)device->controls.data + gathered->genomes++ * length, genome,
               length * sizeof *genome);
    }
    return MV_OK;
}

static mv_status evaluate_together(mv_device *device, const mv_request *requests, size_t count,
                                   mv_error *error) {
    mv_batch batch = requests->batch;
    const size_t length = batch.layout.control_count;
    const size_t outputs = batch.points * device->info.readouts;
    size_t genomes = 0;
    for (size_t i = 0; i < count; i++) {
        genomes += requests[i].batch.genomes;
    }
    MV_TRY(mv_buffer_reserve(&device->keys, genomes, sizeof(uint64_t), error));
    MV_TRY(mv_buffer_reserve(&device->misses, genomes, sizeof(miss), error));
    MV_TRY(mv_buffer_reserve(&device->controls, genomes, length * sizeof(double), error));
    MV_TRY(mv_buffer_reserve(&device->currents, genomes, outputs * sizeof(double), error));
    batch.genomes = 0;
    batch.controls = device->controls.data;
    for (size_t i = 0; i < count; i++) {
        MV_TRY(gather(device, &requests[i], &batch, error));
    }
    MV_TRY(call_backend(device, &(mv_request){.batch = batch, .currents = device->currents.data},
                        error));
    for (size_t i = 0; i < batch.genomes; i++) {
        const miss *entry = (const miss *)device->misses.data + i;
        memcpy(entry->currents, (const double *)device->currents.data + i * outputs,
               outputs * sizeof(double));
        if (is_cached(device, requests)) {
            mv_cache_store(device->cache, entry->key, batch.controls + i * length, entry->currents);
        }
    }
    return MV_OK;
}

/* How many requests from the first may share a batch. A backend with randomness of its own keys it
 * by the batch's first evaluation, so there each request goes alone. */
static size_t count_alike(const mv_device *device, const mv_request *requests, size_t count) {
    size_t alike = 1;
    while (!device->info.noisy && alike < count && !requests->slopes && !requests[alike].slopes &&
           requests[alike].batch.inputs == requests->batch.inputs &&
           requests[alike].batch.points == requests->batch.points) {
        alike++;
    }
    return alike;
}

mv_status mv_device_evaluate(mv_device *device, const mv_request *requests, size_t count,
                             mv_error *error) {
    for (size_t first = 0, alike; first < count; first += alike) {
        const mv_request *request = &requests[first];
        alike = count_alike(device, request, count - first);
        if (request->slopes) {
            MV_TRY(differentiate(device, request, error));
            continue;
        }
        MV_TRY(alike > 1 || is_cached(device, request)
                   ? evaluate_together(device, request, alike, error)
                   : call_backend(device, request, error));
    }
    for (const mv_request *request = requests; request < requests + count; request++) {
        const size_t outputs = mv_batch_rows(&request->batch) * device->info.readouts;
        if (device->info.noise_std > 0 && !(request->kind & MV_REQUEST_ASIDE)) {
            add_noise(device, request);
        }
        if (request->slopes && device->info.clipping) {
            flatten_clipped(device, request, outputs);
        }
        clip(device, request->currents, outputs);
        if (request->samples) {
            clip(device, request->samples, outputs * mv_device_samples_per_point(device));
        }
        if (device->listener && !(request->kind & MV_REQUEST_ASIDE)) {
            device->listener(device->listener_owner, request);
        }
    }
    return MV_OK;
}

mv_request mv_device_request(const mv_device *device, size_t rows, const double *volts,
                             double *currents) {
    return (mv_request){.batch = {.size = sizeof(mv_batch),
                                  .layout = {.control_count = device->info.electrodes,
                                             .controls = device->in_order},
                                  .genomes = rows,
                                  .points = 1,
                                  .controls = volts,
                                  .first_evaluation = device->rows_measured},
                        .seed = (uint64_t)mv_get_int(mv_config_root(device->config), "seed"),
                        .currents = currents};
}

static mv_status measure_table(mv_device *device, size_t rows, const double *volts,
                               double *currents, float *slopes, mv_error *error) {
    mv_request request = mv_device_request(device, rows, volts, currents);
    request.slopes = slopes;
    MV_TRY(mv_device_evaluate(device, &request, 1, error));
    device->rows_measured += rows;
    return MV_OK;
}

mv_status mv_device_measure(mv_device *device, size_t rows, const double *volts, double *currents,
                            mv_error *error) {
    return measure_table(device, rows, volts, currents, NULL, error);
}

mv_status mv_device_differentiate(mv_device *device, size_t rows, const double *volts,
                                  double *currents, float *slopes, mv_error *error) {
    if (!mv_device_has_slopes(device)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "the %s '%s' has no gradient; fit a surrogate to it, with sample and train",
                       device->model ? "model" : "hardware backend",
                       (device->model ? device->model : device->backend)->plugin->name);
    }
    return measure_table(device, rows, volts, currents, slopes, error);
}

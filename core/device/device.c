/* Opens and closes a device. */
#include "core/device/device_private.h"
#include "core/runtime/launch/cluster.h"
#include "core/runtime/plugin/runtime.h"
#include <matevo/backend.h>

static mv_setup setup_of(const mv_device *device) {
    return (mv_setup){.size = sizeof(mv_setup),
                      .seed = (uint64_t)mv_config_get(device->config, "seed")->integer,
                      .model = device->model};
}

static mv_status open_model(mv_device *device, mv_error *error) {
    const mv_setup setup = setup_of(device);
    MV_TRY(mv_instance_create(device->runtime, MV_MODEL, mv_config_get(device->config, "model"),
                              &setup, &device->model, error));
    mv_model_of(device->model)->describe(device->model->self, &device->info);
    return MV_OK;
}

static mv_status open_backend(mv_device *device, mv_device_use use, mv_error *error) {
    const mv_setup setup = setup_of(device);
    if (use == MV_DEVICE_MODEL_ONLY) {
        return mv_instance_open(device->runtime, MV_BACKEND, "cpu", &setup, &device->backend,
                                error);
    }
    MV_TRY(mv_instance_create(device->runtime, MV_BACKEND, mv_config_get(device->config, "backend"),
                              &setup, &device->backend, error));
    const mv_backend_ops *ops = mv_backend_of(device->backend);
    if (ops->describe) {
        ops->describe(device->backend->self, &device->info);
    }
    return MV_OK;
}

mv_status mv_device_open_for(mv_runtime *runtime, const mv_config *config, mv_device_use use,
                             mv_device **device, mv_error *error) {
    g_autoptr(mv_device) made = g_new0(mv_device, 1);
    made->runtime = runtime;
    made->config = config;
    made->info.size = sizeof made->info;
    for (size_t i = 0; i < MV_MAX_ELECTRODES; i++) {
        made->in_order[i] = i;
    }
    const bool hardware = use != MV_DEVICE_MODEL_ONLY && mv_config_is_hardware(runtime, config);
    if (!hardware) {
        MV_TRY(open_model(made, error));
    }
    MV_TRY(open_backend(made, use, error));
    MV_TRY(mv_device_apply_limits(made, hardware, error));
    if (use != MV_DEVICE_MODEL_ONLY) {
        MV_TRY(
            mv_cluster_join(runtime, config, made->backend, use == MV_DEVICE_AS_CONFIGURED, error));
    }
    if (hardware) {
        made->info.noisy = true;
        made->settling = mv_get_real(mv_config_get(config, "device"), "settling");
        MV_TRY(mv_rig_new(runtime, config, made->backend, &made->info, &made->rig, error));
    }
    *device = g_steal_pointer(&made);
    return MV_OK;
}

mv_status mv_device_open(mv_runtime *runtime, const mv_config *config, mv_device **device,
                         mv_error *error) {
    return mv_device_open_for(runtime, config, MV_DEVICE_AS_CONFIGURED, device, error);
}

mv_status mv_device_park(mv_device *device, mv_error *error) {
    return device->rig ? mv_rig_park(device->rig, error) : MV_OK;
}

mv_status mv_device_pause(mv_device *device, mv_error *error) {
    return device->rig ? mv_rig_pause(device->rig, error) : MV_OK;
}

void mv_device_free(mv_device *device) {
    if (!device) {
        return;
    }
    mv_error error;
    if (mv_device_park(device, &error) != MV_OK) {
        mv_warn(device->runtime, "%s", error.message);
    }
    g_clear_pointer(&device->rig, mv_rig_free);
    mv_instance_close(device->backend);
    mv_instance_close(device->model);
    mv_cache_free(device->cache);
    mv_buffer_clear(&device->keys);
    mv_buffer_clear(&device->misses);
    mv_buffer_clear(&device->controls);
    mv_buffer_clear(&device->currents);
    g_free(device->layouts);
    g_free(device);
}

const mv_device_info *mv_device_describe(const mv_device *device) {
    return &device->info;
}

const mv_instance *mv_device_model(const mv_device *device) {
    return device->model;
}

const mv_instance *mv_device_backend(const mv_device *device) {
    return device->backend;
}

mv_rig *mv_device_rig(const mv_device *device) {
    return device->rig;
}

bool mv_device_is_hardware(const mv_device *device) {
    return device->rig != NULL;
}

bool mv_device_is_noisy(const mv_device *device) {
    return device->info.noisy || device->info.noise_std > 0;
}

bool mv_device_has_slopes(const mv_device *device) {
    const mv_instance *model = device->model;
    if (!model || !(mv_plugin_extension(model->plugin, MV_MODEL_JACOBIAN_EXTENSION) ||
                    mv_plugin_extension(model->plugin, MV_MODEL_GRADIENT_EXTENSION))) {
        return false;
    }
    mv_device_info own = {.size = sizeof own}; /* a backend may simulate something else */
    mv_model_of(model)->describe(model->self, &own);
    return own.electrodes == device->info.electrodes && own.readouts == device->info.readouts;
}

size_t mv_device_samples_per_point(const mv_device *device) {
    return device->rig ? mv_rig_samples_per_point(device->rig) : 1;
}

mv_device_counts mv_device_count(const mv_device *device) {
    mv_device_counts counts = device->counts;
    counts.measurements += device->unfinished;
    return counts;
}

void mv_device_limit_time(mv_device *device, int64_t deadline) {
    if (device->rig) {
        mv_rig_limit_time(device->rig, deadline);
    }
}

void mv_device_listen(mv_device *device, mv_device_listener *listener, void *owner) {
    device->listener = listener;
    device->listener_owner = owner;
}

void mv_device_set_noise(mv_device *device, double nanoamperes) {
    device->info.noise_std = nanoamperes;
}

mv_status mv_device_keep_journal(mv_device *device, const char *folder, mv_error *error) {
    return device->rig ? mv_rig_keep_journal(device->rig, folder, error) : MV_OK;
}

void mv_device_transfer(mv_device *device, mv_state *state) {
    const uint32_t version = mv_state_version(state, 2);
    MV_STATE_FIELD(state, device->counts.measurements);
    MV_STATE_FIELD(state, device->counts.cache_hits);
    MV_STATE_FIELD(state, device->rows_measured);
    if (device->rig) {
        mv_rig_transfer(device->rig, state);
    }
    if (device->rig && version > 1) {
        MV_STATE_FIELD(state, device->check);
        MV_STATE_FIELD(state, device->settling);
    }
}

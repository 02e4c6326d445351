/* Hands a network's whole pass to a backend that can take it. */
#include "core/device/device_private.h"
#include "core/runtime/plugin/runtime.h"

static const mv_backend_layers_extension *layers_of(const mv_device *device) {
    return mv_plugin_extension(device->backend->plugin, MV_BACKEND_LAYERS_EXTENSION);
}

/* A listener must see every reading. */
bool mv_device_accepts_layers(const mv_device *device, mv_layers_pass *pass) {
    pass->noise_std = device->info.noise_std;
    pass->clipping = mv_current_range(&device->info);
    return !device->rig && !device->listener && layers_of(device) &&
           layers_of(device)->accepts(device->backend->self, pass);
}

mv_status mv_device_forward_layers(mv_device *device, const mv_layers_pass *pass,
                                   const float *inputs, float *outputs, mv_error *error) {
    MV_TRY_SLOT(device->backend, error,
                layers_of(device)->forward(device->backend->self, pass, inputs, outputs, error));
    for (size_t i = 0; i < pass->depth; i++) {
        device->counts.measurements += pass->rows * pass->layers[i].use_count;
    }
    return MV_OK;
}

mv_status mv_device_backward_layers(mv_device *device, const mv_layers_pass *pass,
                                    const float *by_outputs, float *gradient, mv_error *error) {
    MV_TRY_SLOT(
        device->backend, error,
        layers_of(device)->backward(device->backend->self, pass, by_outputs, gradient, error));
    return MV_OK;
}

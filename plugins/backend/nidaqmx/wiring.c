#include "wiring.h"

#include <inttypes.h>

static gboolean same_name(const void *a, const void *b) {
    return g_ascii_strcasecmp(a, b) == 0;
}

static bool is_listed(GPtrArray *names, const char *name) {
    return g_ptr_array_find_with_equal_func(names, name, same_name, NULL);
}

static char *channel_name(const mv_value *instrument, const char *kind, const mv_value *number) {
    return g_strdup_printf("%s/%s%" PRId64, instrument->text, kind, number->integer);
}

static bool is_unmasked(const mv_value *mask, size_t index) {
    return !mask || mask->items[index]->integer != 0;
}

static mv_status add_channels(ni_wiring *wiring, GPtrArray *names, const mv_value *instrument,
                              const mv_value *channels, const mv_value *mask, mv_error *error) {
    if (!*instrument->text || strpbrk(instrument->text, ",:")) { /* DAQmx would read a list */
        return mv_fail_at(error, instrument, "'%s' is not the name of one instrument",
                          instrument->text);
    }
    if (!is_listed(wiring->instruments, instrument->text)) {
        g_ptr_array_add(wiring->instruments, g_ascii_strdown(instrument->text, -1));
    }
    for (size_t i = 0; i < channels->count; i++) {
        g_autofree char *name =
            channel_name(instrument, names == wiring->outputs ? "ao" : "ai", channels->items[i]);
        if (!is_unmasked(mask, i)) {
            continue;
        }
        if (is_listed(names, name)) {
            return mv_fail_at(error, channels->items[i], "%s is listed twice", name);
        }
        g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return MV_OK;
}

static mv_status add_device(ni_wiring *wiring, const mv_value *device, bool *used,
                            mv_error *error) {
    const mv_value *channels = mv_get(device, "activation_channels");
    const mv_value *mask = mv_get(device, "activation_channel_mask");
    if (mask && mask->count != channels->count) {
        return mv_fail_at(error, mask, "the mask has %zu entries, but there are %zu channels",
                          mask->count, channels->count);
    }
    *used = false;
    for (size_t i = 0; i < channels->count; i++) {
        *used = *used || is_unmasked(mask, i);
    }
    if (!*used) {
        return MV_OK;
    }
    MV_TRY(add_channels(wiring, wiring->outputs, mv_get(device, "activation_instrument"), channels,
                        mask, error));
    return add_channels(wiring, wiring->inputs, mv_get(device, "readout_instrument"),
                        mv_get(device, "readout_channels"), NULL, error);
}

/* The spike is no ramp, so it must never reach an electrode, not even a masked one. */
static mv_status add_sync_wire(ni_wiring *wiring, const mv_value *options, const mv_value *first,
                               mv_error *error) {
    const mv_value *source = mv_get(first, "activation_instrument");
    const mv_value *output = mv_get(options, "sync_output_channel");
    const mv_value *input = mv_get(options, "sync_input_channel");
    wiring->sync_output = channel_name(source, "ao", output);
    wiring->sync_input = channel_name(mv_get(first, "readout_instrument"), "ai", input);
    if (is_listed(wiring->inputs, wiring->sync_input)) {
        return mv_fail_at(error, input, "%s is a read-out; choose another sync_input_channel",
                          wiring->sync_input);
    }
    const mv_value *devices = mv_get(options, "devices");
    for (size_t i = 0; i < devices->count; i++) {
        const mv_value *channels = mv_get(devices->items[i], "activation_channels");
        const char *instrument = mv_get_text(devices->items[i], "activation_instrument");
        for (size_t k = 0; same_name(instrument, source->text) && k < channels->count; k++) {
            if (channels->items[k]->integer == output->integer) {
                return mv_fail_at(error, channels->items[k],
                                  "%s carries the 1 V spike; choose another sync_output_channel",
                                  wiring->sync_output);
            }
        }
    }
    return MV_OK;
}

mv_status ni_wiring_read(const mv_value *options, ni_wiring *wiring, mv_error *error) {
    *wiring = (ni_wiring){.outputs = g_ptr_array_new_with_free_func(g_free),
                          .inputs = g_ptr_array_new_with_free_func(g_free),
                          .instruments = g_ptr_array_new_null_terminated(1, g_free, TRUE)};
    const mv_value *devices = mv_get(options, "devices"), *first = NULL;
    for (size_t i = 0; i < devices->count; i++) {
        bool used;
        MV_TRY(add_device(wiring, devices->items[i], &used, error));
        first = used && !first ? devices->items[i] : first;
    }
    if (!first) {
        return mv_fail_at(error, devices, "no device has an activation channel that is unmasked");
    }
    const bool triggered = strcmp(mv_get_text(options, "instrument_type"), "cdaq_to_cdaq") == 0;
    return triggered ? MV_OK : add_sync_wire(wiring, options, first, error);
}

void ni_wiring_clear(ni_wiring *wiring) {
    g_ptr_array_unref(wiring->outputs);
    g_ptr_array_unref(wiring->inputs);
    g_ptr_array_unref(wiring->instruments);
    g_free(wiring->sync_output);
    g_free(wiring->sync_input);
}

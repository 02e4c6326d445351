/* The electrodes' limits and roles, from the config and from the model or backend. */
#include "common/numeric/resolution.h"
#include "core/device/device_private.h"
#include "core/runtime/plugin/runtime.h"
#include <math.h>

/* Files hold ranges in single precision, and people type them rounded. */
static const double RANGE_SLACK = 1e-3;

static mv_range range_of(const mv_value *pair) {
    return (mv_range){pair->items[0]->real, pair->items[1]->real};
}

static const char *source_name(const mv_device *device) {
    return (device->model ? device->model : device->backend)->plugin->name;
}

static mv_status check_size(const mv_device *device, mv_error *error) {
    const mv_device_info *info = &device->info;
    if (info->electrodes < 1 || info->electrodes > MV_MAX_ELECTRODES || info->readouts < 1 ||
        info->readouts > MV_MAX_READOUTS) {
        return mv_fail(error, MV_BAD_INPUT,
                       "'%s' describes %zu electrodes and %zu read-outs, but a device has 1 to %d "
                       "and 1 to %d",
                       source_name(device), info->electrodes, info->readouts, MV_MAX_ELECTRODES,
                       MV_MAX_READOUTS);
    }
    return MV_OK;
}

static bool exceeds_model(const mv_device *device, size_t electrode) {
    const mv_range *own = device->own_ranges, used = device->ranges[electrode];
    return own && (used.low < own[electrode].low - RANGE_SLACK ||
                   used.high > own[electrode].high + RANGE_SLACK);
}

void mv_device_describe_misuse(const mv_device *device, json_t *result) {
    g_autoptr(json_t) list = json_array();
    for (size_t i = 0; i < device->info.electrodes; i++) {
        if (exceeds_model(device, i)) {
            json_array_append_new(list,
                                  json_pack("{sI s[ff] s[ff]}", "electrode", (json_int_t)i, "used",
                                            device->ranges[i].low, device->ranges[i].high, "fitted",
                                            device->own_ranges[i].low, device->own_ranges[i].high));
        }
    }
    if (json_array_size(list) > 0) {
        json_object_set(result, "outside_model_ranges", list);
    }
}

static mv_status take_given_ranges(mv_device *device, const mv_value *given, mv_error *error) {
    const mv_device_info *info = &device->info;
    if (given->count != info->electrodes && !mv_tree_marked(given, MV_MARK_ALONE)) {
        return mv_fail_at(error, given,
                          "device.ranges has %zu ranges, but '%s' has %zu electrodes; give one "
                          "for each, or a single [low, high] for all",
                          given->count, source_name(device), info->electrodes);
    }
    device->own_ranges = device->model ? info->ranges : NULL;
    bool warned = false;
    for (size_t i = 0; i < info->electrodes; i++) {
        device->ranges[i] = range_of(given->items[i % given->count]);
        if (!warned && exceeds_model(device, i)) {
            mv_warn(device->runtime,
                    "device.ranges takes electrode %zu outside the model's own range, %g to %g V",
                    i, info->ranges[i].low, info->ranges[i].high);
            warned = true;
        }
    }
    return MV_OK;
}

static mv_status take_own_ranges(mv_device *device, mv_error *error) {
    for (size_t i = 0; i < device->info.electrodes; i++) {
        const mv_range range = device->ranges[i] = device->info.ranges[i];
        if (!(range.low < range.high) || !isfinite(range.high - range.low)) {
            return mv_fail(error, MV_BAD_INPUT,
                           "'%s' gives electrode %zu the empty range %g to %g V; set device.ranges",
                           source_name(device), i, range.low, range.high);
        }
    }
    return MV_OK;
}

static void apply_clipping(mv_device *device) {
    const mv_value *given = mv_config_get(device->config, "device.clipping");
    if (!given && !device->info.clipping) {
        return;
    }
    device->clipping = given ? range_of(given) : *device->info.clipping;
    device->info.clipping = &device->clipping;
}

void mv_device_record(const mv_device *device, mv_config *record) {
    const mv_device_info *info = &device->info;
    mv_tree *tree = mv_config_tree(record);
    if (!mv_config_get(record, "device.ranges")) {
        mv_value *list = mv_tree_value(tree, MV_LIST);
        for (size_t i = 0; i < info->electrodes; i++) {
            mv_tree_append(tree, list,
                           mv_tree_range(tree, info->ranges[i].low, info->ranges[i].high));
        }
        mv_config_set(record, "device.ranges", list);
    }
    const mv_range *clipping = info->clipping;
    if (!mv_config_get(record, "device.clipping") && clipping &&
        isfinite(clipping->high - clipping->low)) {
        mv_config_set(record, "device.clipping",
                      mv_tree_range(tree, clipping->low, clipping->high));
    }
    if (device->rig) { /* it is true only now */
        mv_config_set(record, "device.start", NULL);
    }
}

double mv_device_resolution(const mv_device *device) {
    const mv_value *given = mv_config_get(device->config, "device.resolution");
    return given ? given->real : 0;
}

static mv_status check_resolution(const mv_device *device, mv_error *error) {
    const double step = mv_device_resolution(device);
    for (size_t i = 0; step > 0 && i < device->info.electrodes; i++) {
        const mv_range range = device->ranges[i];
        const double volts = mv_nearest_step(range.low, step, range);
        if (volts < range.low || volts > range.high) {
            return mv_fail_at(
                error, mv_config_get(device->config, "device.resolution"),
                "no multiple of device.resolution lies in the range of electrode %zu, %g to %g V",
                i, range.low, range.high);
        }
    }
    return MV_OK;
}

mv_status mv_device_apply_limits(mv_device *device, bool hardware, mv_error *error) {
    const mv_value *section = mv_config_get(device->config, "device");
    const mv_value *given = mv_get(section, "ranges");
    if (!given && (hardware || !device->info.ranges)) {
        return mv_fail_at(error, section,
                          "device.ranges is missing: %s needs a [low, high] in volts for each "
                          "electrode",
                          hardware ? "hardware" : "a model that states no ranges");
    }
    if (hardware && device->info.electrodes == 0) { /* the backend leaves that to the config */
        device->info.electrodes = given->count;
    }
    MV_TRY(check_size(device, error));
    MV_TRY(given ? take_given_ranges(device, given, error) : take_own_ranges(device, error));
    device->info.ranges = device->ranges;
    apply_clipping(device);
    return check_resolution(device, error);
}

static bool is_pinned(const mv_device *device, size_t electrode) {
    return device->ranges[electrode].low == device->ranges[electrode].high;
}

/* `by_role` begins with the inputs, and gets the other electrodes after them. */
static mv_layout complete_layout(const mv_device *device, size_t inputs, size_t *by_role) {
    bool is_input[MV_MAX_ELECTRODES] = {0};
    for (size_t i = 0; i < inputs; i++) {
        is_input[by_role[i]] = true;
    }
    size_t count = inputs;
    for (size_t electrode = 0; electrode < device->info.electrodes; electrode++) {
        if (!is_input[electrode]) {
            by_role[count++] = electrode;
        }
    }
    return (mv_layout){inputs, count - inputs, by_role, by_role + inputs};
}

bool mv_device_chooses_inputs(const mv_device *device) {
    const mv_value *inputs = mv_config_get(device->config, "device.inputs");
    return inputs->count == 1 && inputs->items[0]->type == MV_TEXT;
}

mv_status mv_device_layouts(mv_device *device, size_t inputs, size_t most,
                            const mv_layout **layouts, size_t *count, mv_error *error) {
    const size_t electrodes = device->info.electrodes;
    size_t open[MV_MAX_ELECTRODES] = {0}, picks[MV_MAX_ELECTRODES] = {0}, open_count = 0;
    for (size_t i = 0; i < electrodes; i++) {
        picks[i] = open[open_count] = i;
        open_count += !is_pinned(device, i);
    }
    double choices = 1;
    for (size_t i = 0; i < inputs; i++) {
        choices = choices * ((double)open_count - (double)i) / (double)(i + 1);
    }
    if (inputs >= open_count || choices > (double)most) {
        g_autofree char *cause = inputs >= open_count
                                     ? g_strdup("it takes one more for a control")
                                     : g_strdup_printf("it compares at most %zu choices", most);
        return mv_fail_at(
            error, mv_config_get(device->config, "device.inputs"),
            "device.inputs cannot choose %zu of %zu electrodes that are not pinned: %s", inputs,
            open_count, cause);
    }
    *count = (size_t)choices;
    *layouts = device->layouts =
        g_realloc_n(device->layouts, *count, sizeof(mv_layout) + electrodes * sizeof(size_t));
    for (size_t choice = 0; choice < *count; choice++) {
        size_t *by_role = (size_t *)(device->layouts + *count) + choice * electrodes, moved = 0;
        for (size_t i = 0; i < inputs; i++) {
            by_role[i] = open[picks[i]];
            moved = picks[i] + inputs < open_count + i ? i : moved;
        }
        device->layouts[choice] = complete_layout(device, inputs, by_role);
        for (size_t i = moved; i < inputs; i++) {
            picks[i] = i == moved ? picks[i] + 1 : picks[i - 1] + 1;
        }
    }
    return MV_OK;
}

mv_status mv_device_layout(mv_device *device, mv_layout *layout, mv_error *error) {
    const mv_value *inputs = mv_config_get(device->config, "device.inputs");
    const size_t electrodes = device->info.electrodes;
    bool is_input[MV_MAX_ELECTRODES] = {0};
    size_t count = 0;
    for (; count < inputs->count; count++) {
        const mv_value *item = inputs->items[count];
        const size_t electrode = (size_t)item->integer;
        if (item->type == MV_TEXT) {
            return mv_fail_at(error, item,
                              "device.inputs may be 'best' only on its own, and only in a run on "
                              "one device; name the electrodes");
        }
        if (electrode >= electrodes) {
            return mv_fail_at(
                error, item->place.line ? item : inputs,
                "device.inputs names electrode %zu, but '%s' has %zu, numbered from 0", electrode,
                source_name(device), electrodes);
        }
        if (is_input[electrode]) {
            return mv_fail_at(error, item, "device.inputs names electrode %zu twice", electrode);
        }
        if (is_pinned(device, electrode)) {
            return mv_fail_at(error, item->place.line ? item : inputs,
                              "device.inputs names electrode %zu, which device.ranges pins",
                              electrode);
        }
        is_input[electrode] = true;
        device->by_role[count] = electrode;
    }
    if (count == 0 || count == electrodes) {
        return mv_fail_at(error, inputs, "device.inputs leaves no electrode for %s",
                          count ? "a control" : "the data");
    }
    *layout = complete_layout(device, count, device->by_role);
    return MV_OK;
}

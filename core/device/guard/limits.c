#include "core/device/guard/limits.h"

#include "common/system/text.h"

enum { MOST_READINGS_OF_A_POINT = 1 << 22 };

/* Reads a key that has one value for all `count` things, or one each. Without it, all are NaN. */
static mv_status read_each(const mv_value *device, const char *key, size_t count,
                           const char *things, double *values, mv_error *error) {
    const mv_value *given = mv_get(device, key);
    if (given && given->count != 1 && given->count != count) {
        return mv_fail_at(error, given, "device.%s has %zu values, but the backend has %zu %s", key,
                          given->count, count, things);
    }
    for (size_t i = 0; i < count; i++) {
        const mv_value *item = given ? given->items[i % given->count] : NULL;
        values[i] = !item ? NAN : item->type == MV_BOOL ? (double)item->integer : item->real;
    }
    return MV_OK;
}

static mv_status take_ranges(const mv_value *device, const mv_range *ranges, mv_limits *limits,
                             mv_error *error) {
    for (size_t i = 0; i < limits->electrodes; i++) {
        limits->ranges[i] = ranges[i];
        if (ranges[i].low < -MV_MOST_VOLTS || ranges[i].high > MV_MOST_VOLTS) {
            return mv_fail_at(error, mv_get(device, "ranges"),
                              "device.ranges must lie within +-%.0f V", MV_MOST_VOLTS);
        }
    }
    return MV_OK;
}

static mv_status read_resting_places(const mv_value *device, mv_limits *limits, mv_error *error) {
    MV_TRY(read_each(device, "park", limits->electrodes, "electrodes", limits->park, error));
    if (mv_limits_admit(limits, limits->park, error) != MV_OK) {
        return mv_fail_at(error, mv_get(device, "park"), "device.park must lie in range: %s",
                          error->message);
    }
    const mv_value *start = mv_get(device, "start");
    if (start && start->place.line > 0) {
        return mv_fail_at(error, start,
                          "device.start is true of one moment, and in a file it would make a later "
                          "run jump; give it with --set device.start=[...]");
    }
    MV_TRY(read_each(device, "start", limits->electrodes, "electrodes", limits->start, error));
    for (size_t i = 0; start && i < limits->electrodes; i++) {
        if (fabs(limits->start[i]) > MV_MOST_VOLTS) {
            return mv_fail_at(error, start, "device.start must lie within +-%.0f V", MV_MOST_VOLTS);
        }
    }
    return MV_OK;
}

static mv_status read_gains(const mv_value *device, mv_limits *limits, mv_error *error) {
    double inverted[MV_MAX_READOUTS];
    MV_TRY(read_each(device, "amplification", limits->readouts, "read-outs", limits->gain, error));
    MV_TRY(read_each(device, "inverted", limits->readouts, "read-outs", inverted, error));
    for (size_t i = 0; i < limits->readouts; i++) {
        limits->gain[i] *= inverted[i] != 0 ? -1 : 1;
    }
    return MV_OK;
}

mv_status mv_limits_read(const mv_config *config, const mv_device_info *info, mv_limits *limits,
                         mv_error *error) {
    const mv_value *device = mv_config_get(config, "device");
    const mv_value *own = mv_get(device, "max_current");
    *limits = (mv_limits){.electrodes = info->electrodes,
                          .readouts = info->readouts,
                          .max_step = mv_get_real(device, "max_step"),
                          .max_slew = mv_get_real(device, "max_slew"),
                          .max_current = own ? own->real : MV_DEFAULT_MAX_CURRENT,
                          .own_max_current = own != NULL,
                          .clips = mv_get(device, "clipping") != NULL,
                          .clipping = info->clipping ? *info->clipping : (mv_range){0},
                          .settling = mv_get_real(device, "settling"),
                          .plateau_length = mv_get_size(device, "plateau_length"),
                          .slope_length = mv_get_size(device, "slope_length"),
                          .retries = mv_get_size(device, "retries"),
                          .average_plateaus = mv_get_bool(device, "average_plateaus")};
    if (limits->plateau_length * limits->readouts > MOST_READINGS_OF_A_POINT) {
        return mv_fail_at(error, mv_get(device, "plateau_length"),
                          "device.plateau_length times the read-outs must be at most %d",
                          MOST_READINGS_OF_A_POINT);
    }
    MV_TRY(take_ranges(device, info->ranges, limits, error));
    MV_TRY(read_resting_places(device, limits, error));
    MV_TRY(read_gains(device, limits, error));
    return MV_OK;
}

mv_status mv_limits_admit(const mv_limits *limits, const double *volts, mv_error *error) {
    for (size_t i = 0; i < limits->electrodes; i++) {
        const mv_range range = limits->ranges[i];
        if (!mv_range_holds(range, volts[i])) {
            return mv_fail(error, MV_BAD_INPUT, "%s V on electrode %zu is outside [%s, %s]",
                           mv_format_real(volts[i]).text, i, mv_format_real(range.low).text,
                           mv_format_real(range.high).text);
        }
    }
    return MV_OK;
}

double mv_limits_step(const mv_limits *limits, double period) {
    return period > 0 ? MIN(limits->max_step, limits->max_slew * period) : limits->max_step;
}

char *mv_format_list(const double *values, size_t count) {
    GString *text = g_string_new("[");
    for (size_t i = 0; i < count; i++) {
        g_string_append(text, i ? ", " : "");
        g_string_append(text, mv_format_real(values[i]).text);
    }
    return g_string_free(g_string_append_c(text, ']'), FALSE);
}

/* A driver of National Instruments devices: the nidaqmx backend, and the guard's limits. */
#include "core/tools/import/sections.h"

#include "common/formats/smg_facts.h"
#include "common/system/text.h"
#include <math.h>

static const struct {
    const char *key;
    mv_expected expected;
} WIRING[] = {{"activation_instrument", MV_EXPECT_TEXT},
              {"activation_channels", MV_EXPECT_NUMBERS},
              {"readout_instrument", MV_EXPECT_TEXT},
              {"readout_channels", MV_EXPECT_NUMBERS}};

static bool is_range(const mv_value *pair) {
    return pair->count == 2 && pair->items[0]->type != MV_LIST && pair->items[1]->type != MV_LIST &&
           pair->items[0]->real < pair->items[1]->real;
}

/* Older configs give the two ends as separate lists. */
static const mv_value *take_ranges(mv_conversion *conversion, const mv_value *device) {
    const mv_value *ranges =
        mv_conversion_take(conversion, device, "activation_voltage_ranges", MV_EXPECT_NUMBERS);
    if (ranges) {
        return ranges;
    }
    const mv_value *lows =
        mv_conversion_take(conversion, device, "min_activation_voltages", MV_EXPECT_NUMBERS);
    const mv_value *highs =
        mv_conversion_take(conversion, device, "max_activation_voltages", MV_EXPECT_NUMBERS);
    if (!lows || !highs) {
        return NULL;
    }
    mv_value *paired = mv_tree_value(conversion->tree, MV_LIST);
    paired->place = lows->place;
    for (size_t i = 0; i < MIN(lows->count, highs->count); i++) {
        mv_tree_append(
            conversion->tree, paired,
            mv_tree_range(conversion->tree, lows->items[i]->real, highs->items[i]->real));
    }
    return paired;
}

/* Appends the ranges of the channels that `mask`, which may be NULL, leaves on. */
static void add_ranges(mv_conversion *conversion, const mv_value *device, const mv_value *mask,
                       mv_value *all) {
    const mv_value *ranges = take_ranges(conversion, device);
    const mv_value *channels = mv_get(device, "activation_channels");
    if (!ranges || !channels) {
        return;
    }
    if (ranges->count != channels->count || (mask && mask->count != channels->count)) {
        mv_conversion_refuse(conversion, channels,
                             "the %zu activation_channels need as many voltage ranges%s",
                             channels->count, mask ? " and entries of the mask" : "");
        return;
    }
    for (size_t i = 0; i < ranges->count; i++) {
        if (mask && mask->items[i]->real == 0) {
            continue;
        }
        if (is_range(ranges->items[i])) {
            mv_tree_append(conversion->tree, all, ranges->items[i]);
        } else {
            mv_conversion_refuse(conversion, ranges, "voltage range %zu is not [low, high]", i);
        }
    }
}

static void add_device(mv_conversion *conversion, const mv_value *device, bool masked,
                       mv_value *devices, mv_value *ranges) {
    mv_value *made = mv_tree_value(conversion->tree, MV_MAP);
    made->place = device->place;
    for (size_t i = 0; i < G_N_ELEMENTS(WIRING); i++) {
        const mv_value *value =
            mv_conversion_take(conversion, device, WIRING[i].key, WIRING[i].expected);
        if (value) {
            mv_tree_add(conversion->tree, made, WIRING[i].key, value);
        }
    }
    const mv_value *mask =
        mv_conversion_take(conversion, device, "activation_channel_mask", MV_EXPECT_NUMBERS);
    if (mask && masked) {
        mv_tree_add(conversion->tree, made, mask->key, mask);
    } else {
        mv_conversion_remark(conversion, mask, "ignored, as brains-py does with a single device");
    }
    add_ranges(conversion, device, masked ? mask : NULL, ranges);
    mv_tree_append(conversion->tree, devices, made);
}

static void import_devices(mv_conversion *conversion, const mv_value *instruments) {
    mv_value *devices = mv_tree_value(conversion->tree, MV_LIST);
    mv_value *ranges = mv_tree_value(conversion->tree, MV_LIST);
    const mv_value *flag =
        mv_conversion_take(conversion, instruments, "multiple_devices", MV_EXPECT_BOOL);
    const bool several = flag ? flag->integer : !mv_get(instruments, "activation_channels");
    if (!several) {
        add_device(conversion, instruments, false, devices, ranges);
    }
    for (size_t i = 0; several && i < instruments->count; i++) {
        if (instruments->items[i]->type == MV_MAP) {
            add_device(conversion, instruments->items[i], true, devices, ranges);
        }
    }
    mv_conversion_put(conversion, "backend.devices", devices);
    if (ranges->count > 0) {
        mv_conversion_put(conversion, "device.ranges", ranges);
    } else {
        mv_conversion_note(conversion,
                           "to do: give device.ranges, the volts that each electrode may take");
    }
}

/* Older configs have one rate, in the driver. */
static double import_rate(mv_conversion *conversion, const mv_value *driver,
                          const mv_value *instruments, const char *key) {
    const mv_value *rate = mv_conversion_take(conversion, instruments, key, MV_EXPECT_NUMBER);
    rate = rate ? rate
                : mv_conversion_take(conversion, driver, "sampling_frequency", MV_EXPECT_NUMBER);
    g_autofree char *dotted = g_strconcat("backend.", key, NULL);
    mv_conversion_put(conversion, dotted, rate);
    return rate ? rate->real : 0;
}

/* Without device.clipping, an amplifier that saturates would end the run. */
static void import_saturation(mv_conversion *conversion, const mv_value *driver) {
    const mv_value *own =
        mv_conversion_take(conversion, driver, "output_clipping_range", MV_EXPECT_NUMBERS);
    const double gain = mv_smg_saturation(mv_tree_find(conversion->made, "device.amplification")) /
                        MV_SMG_SATURATION_VOLTS;
    const mv_range volts = own && is_range(own)
                               ? (mv_range){own->items[0]->real, own->items[1]->real}
                               : (mv_range){-MV_SMG_SATURATION_VOLTS, MV_SMG_SATURATION_VOLTS};
    if (isnormal(gain * (volts.high - volts.low))) {
        mv_conversion_put(conversion, "device.clipping",
                          mv_tree_range(conversion->tree, gain * volts.low, gain * volts.high));
        mv_conversion_remark(conversion, mv_get(driver, "amplification"),
                             "changed: it also gives device.clipping, by the %g to %g V at which "
                             "the amplifier saturates",
                             volts.low, volts.high);
    } else {
        mv_conversion_remark(conversion, own, "ignored; give device.clipping, in nA");
    }
}

double mv_import_driver(mv_conversion *conversion, const mv_value *driver,
                        const mv_value *instruments) {
    if (!instruments) {
        mv_conversion_refuse(conversion, driver, "the driver lacks its instruments_setup");
        return 0;
    }
    mv_conversion_put_text(conversion, "backend.plugin", "nidaqmx");
    mv_conversion_move(conversion, driver, "instrument_type", MV_EXPECT_TEXT,
                       "backend.instrument_type");
    const double rate =
        import_rate(conversion, driver, instruments, "activation_sampling_frequency");
    import_rate(conversion, driver, instruments, "readout_sampling_frequency");
    import_devices(conversion, instruments);
    if (!mv_conversion_move(conversion, driver, "amplification", MV_EXPECT_NUMBERS,
                            "device.amplification")) {
        mv_conversion_note(conversion,
                           "to do: give device.amplification, the nA in a volt at the read-out");
    }
    import_saturation(conversion, driver);
    mv_conversion_move(conversion, driver, "inverted_output", MV_EXPECT_BOOL, "device.inverted");
    const mv_value *averaged =
        mv_conversion_take(conversion, instruments, "average_io_point_difference", MV_EXPECT_BOOL);
    if (averaged && !averaged->integer) {
        mv_conversion_remark(conversion, averaged,
                             "changed: the readings taken during one sample are always averaged");
    }
    return rate;
}

/* To six digits, upward, so that the ramp that a limit came from stays within it. */
static double round_up(double limit) {
    const double scale = pow(10, 5 - floor(log10(limit)));
    return ceil(limit * scale * (1 - 1e-12)) / scale;
}

void mv_import_ramp(mv_conversion *conversion, const mv_value *entry, double samples, double rate,
                    bool from_zero) {
    const mv_value *ranges = mv_tree_find(conversion->made, "device.ranges");
    double swing = 0;
    for (size_t i = 0; ranges && i < ranges->count; i++) {
        const double low = ranges->items[i]->items[0]->real,
                     high = ranges->items[i]->items[1]->real;
        swing = fmax(swing, from_zero ? fmax(fabs(low), fabs(high)) : high - low);
    }
    const double step = round_up(swing / samples), slew = round_up(step * rate);
    if (samples < 2 || !isnormal(step) || !isnormal(slew)) {
        mv_conversion_remark(
            conversion, entry,
            "changed: no ramp limits follow from this, so the guard ramps within its "
            "defaults for device.max_step and device.max_slew");
        return;
    }
    mv_conversion_put(conversion, "device.max_step", mv_tree_real(conversion->tree, step));
    mv_conversion_put(conversion, "device.max_slew", mv_tree_real(conversion->tree, slew));
    mv_conversion_remark(
        conversion, entry,
        "changed: the steepest ramp, %.6g V in %.6g samples at %.6g Hz, is now the "
        "guard's limit: device.max_step %s V and device.max_slew %s V/s; lower them "
        "if your chip needs it",
        swing, samples, rate, mv_format_real(step).text, mv_format_real(slew).text);
}

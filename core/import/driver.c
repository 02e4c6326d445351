/* A driver of National Instruments devices: the nidaqmx backend, and the guard's limits. */
#include "core/import/sections.h"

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
static const mv_value *take_ranges(mv_ledger *ledger, const mv_value *device) {
    const mv_value *ranges =
        mv_ledger_take(ledger, device, "activation_voltage_ranges", MV_EXPECT_NUMBERS);
    if (ranges) {
        return ranges;
    }
    const mv_value *lows =
        mv_ledger_take(ledger, device, "min_activation_voltages", MV_EXPECT_NUMBERS);
    const mv_value *highs =
        mv_ledger_take(ledger, device, "max_activation_voltages", MV_EXPECT_NUMBERS);
    if (!lows || !highs) {
        return NULL;
    }
    mv_value *paired = mv_tree_value(ledger->tree, MV_LIST);
    paired->place = lows->place;
    for (size_t i = 0; i < MIN(lows->count, highs->count); i++) {
        mv_tree_append(ledger->tree, paired,
                       mv_tree_range(ledger->tree, lows->items[i]->real, highs->items[i]->real));
    }
    return paired;
}

/* Appends the ranges of the channels that `mask`, which may be NULL, leaves on. */
static void add_ranges(mv_ledger *ledger, const mv_value *device, const mv_value *mask,
                       mv_value *all) {
    const mv_value *ranges = take_ranges(ledger, device);
    const mv_value *channels = mv_get(device, "activation_channels");
    if (!ranges || !channels) {
        return;
    }
    if (ranges->count != channels->count || (mask && mask->count != channels->count)) {
        mv_ledger_refuse(ledger, channels,
                         "the %zu activation_channels need as many voltage ranges%s",
                         channels->count, mask ? " and entries of the mask" : "");
        return;
    }
    for (size_t i = 0; i < ranges->count; i++) {
        if (mask && mask->items[i]->real == 0) {
            continue;
        }
        if (is_range(ranges->items[i])) {
            mv_tree_append(ledger->tree, all, ranges->items[i]);
        } else {
            mv_ledger_refuse(ledger, ranges, "voltage range %zu is not [low, high]", i);
        }
    }
}

static void add_device(mv_ledger *ledger, const mv_value *device, bool masked, mv_value *devices,
                       mv_value *ranges) {
    mv_value *made = mv_tree_value(ledger->tree, MV_MAP);
    made->place = device->place;
    for (size_t i = 0; i < G_N_ELEMENTS(WIRING); i++) {
        const mv_value *value = mv_ledger_take(ledger, device, WIRING[i].key, WIRING[i].expected);
        if (value) {
            mv_tree_add(ledger->tree, made, WIRING[i].key, value);
        }
    }
    const mv_value *mask =
        mv_ledger_take(ledger, device, "activation_channel_mask", MV_EXPECT_NUMBERS);
    if (mask && masked) {
        mv_tree_add(ledger->tree, made, mask->key, mask);
    } else {
        mv_ledger_remark(ledger, mask, "ignored, as brains-py does with a single device");
    }
    add_ranges(ledger, device, masked ? mask : NULL, ranges);
    mv_tree_append(ledger->tree, devices, made);
}

static void import_devices(mv_ledger *ledger, const mv_value *instruments) {
    mv_value *devices = mv_tree_value(ledger->tree, MV_LIST);
    mv_value *ranges = mv_tree_value(ledger->tree, MV_LIST);
    const mv_value *flag = mv_ledger_take(ledger, instruments, "multiple_devices", MV_EXPECT_BOOL);
    const bool several = flag ? flag->integer : !mv_get(instruments, "activation_channels");
    if (!several) {
        add_device(ledger, instruments, false, devices, ranges);
    }
    for (size_t i = 0; several && i < instruments->count; i++) {
        if (instruments->items[i]->type == MV_MAP) {
            add_device(ledger, instruments->items[i], true, devices, ranges);
        }
    }
    mv_ledger_put(ledger, "backend.devices", devices);
    if (ranges->count > 0) {
        mv_ledger_put(ledger, "device.ranges", ranges);
    } else {
        mv_ledger_note(ledger, "to do: give device.ranges, the volts that each electrode may take");
    }
}

/* Older configs have one rate, in the driver. */
static double import_rate(mv_ledger *ledger, const mv_value *driver, const mv_value *instruments,
                          const char *key) {
    const mv_value *rate = mv_ledger_take(ledger, instruments, key, MV_EXPECT_NUMBER);
    rate = rate ? rate : mv_ledger_take(ledger, driver, "sampling_frequency", MV_EXPECT_NUMBER);
    g_autofree char *dotted = g_strconcat("backend.", key, NULL);
    mv_ledger_put(ledger, dotted, rate);
    return rate ? rate->real : 0;
}

double mv_import_driver(mv_ledger *ledger, const mv_value *driver, const mv_value *instruments) {
    if (!instruments) {
        mv_ledger_refuse(ledger, driver, "the driver lacks its instruments_setup");
        return 0;
    }
    mv_ledger_put_text(ledger, "backend.plugin", "nidaqmx");
    mv_ledger_move(ledger, driver, "instrument_type", MV_EXPECT_TEXT, "backend.instrument_type");
    mv_ledger_move(ledger, instruments, "trigger_source", MV_EXPECT_TEXT, "backend.trigger_source");
    const double rate = import_rate(ledger, driver, instruments, "activation_sampling_frequency");
    import_rate(ledger, driver, instruments, "readout_sampling_frequency");
    import_devices(ledger, instruments);
    if (!mv_ledger_move(ledger, driver, "amplification", MV_EXPECT_NUMBERS,
                        "device.amplification")) {
        mv_ledger_note(ledger,
                       "to do: give device.amplification, the nA in a volt at the read-out");
    }
    mv_ledger_move(ledger, driver, "inverted_output", MV_EXPECT_BOOL, "device.inverted");
    const mv_value *averaged =
        mv_ledger_take(ledger, instruments, "average_io_point_difference", MV_EXPECT_BOOL);
    if (averaged && !averaged->integer) {
        mv_ledger_remark(ledger, averaged,
                         "changed: the readings taken during one sample are always averaged");
    }
    return rate;
}

/* To six digits, upward, so that the ramp that a limit came from stays within it. */
static double round_up(double limit) {
    const double scale = pow(10, 5 - floor(log10(limit)));
    return ceil(limit * scale * (1 - 1e-12)) / scale;
}

void mv_import_ramp(mv_ledger *ledger, const mv_value *entry, double samples, double rate,
                    bool from_zero) {
    const mv_value *ranges = mv_tree_find(ledger->made, "device.ranges");
    double swing = 0;
    for (size_t i = 0; ranges && i < ranges->count; i++) {
        const double low = ranges->items[i]->items[0]->real,
                     high = ranges->items[i]->items[1]->real;
        swing = fmax(swing, from_zero ? fmax(fabs(low), fabs(high)) : high - low);
    }
    const double step = round_up(swing / samples), slew = round_up(step * rate);
    if (samples < 2 || !isnormal(step) || !isnormal(slew)) {
        mv_ledger_remark(ledger, entry,
                         "changed: no ramp limits follow from this, so the guard ramps within its "
                         "defaults for device.max_step and device.max_slew");
        return;
    }
    mv_ledger_put(ledger, "device.max_step", mv_tree_real(ledger->tree, step));
    mv_ledger_put(ledger, "device.max_slew", mv_tree_real(ledger->tree, slew));
    mv_ledger_remark(ledger, entry,
                     "changed: the steepest ramp, %.6g V in %.6g samples at %.6g Hz, is now the "
                     "guard's limit: device.max_step %s V and device.max_slew %s V/s; lower them "
                     "if your chip needs it",
                     swing, samples, rate, mv_format_real(step).text, mv_format_real(slew).text);
}

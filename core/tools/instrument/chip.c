#include "core/tools/instrument/chip.h"

#include "common/system/text.h"
#include "core/device/device.h"
#include "core/device/guard/limits.h"
#include "core/runtime/plugin/runtime.h"
#include <errno.h>
#include <inttypes.h>

struct mv_chip {
    mv_device *device;
    const mv_device_info *info;
    double noise_std, drift, lag, memory;
    double previous[MV_MAX_READOUTS]; /* the true current at the last reading */
    mv_random noise;
    int64_t began; /* microseconds, as are the other times */
    FILE *log;
    double levels[MV_MAX_ELECTRODES], volts[MV_MAX_ELECTRODES];
    bool off[MV_MAX_ELECTRODES];
    int64_t set_at[MV_MAX_ELECTRODES];
    double felt[MV_MAX_ELECTRODES]; /* what had reached the device at `felt_at` */
    int64_t felt_at;
    uint64_t sets, readings, outside;
    double largest_step, fastest_slew;
};

static int64_t elapsed(const mv_chip *chip) {
    return g_get_monotonic_time() - chip->began;
}

static double seconds_of(int64_t microseconds) {
    return (double)microseconds / G_USEC_PER_SEC;
}

mv_status mv_chip_new(mv_runtime *runtime, const mv_config *config, const mv_value *options,
                      mv_chip **chip, mv_error *error) {
    g_autoptr(mv_chip) made = g_new0(mv_chip, 1);
    MV_TRY(mv_device_open_for(runtime, config, MV_DEVICE_MODEL_ONLY, &made->device, error));
    made->info = mv_device_describe(made->device);
    made->noise_std = mv_get_real(options, "noise_std");
    made->drift = mv_get_real(options, "drift");
    made->lag = mv_get_real(options, "lag");
    made->memory = mv_get_real(options, "memory");
    made->noise = mv_random_stream(mv_runtime_host(runtime),
                                   (uint64_t)mv_config_get(config, "seed")->integer, "instrument");
    made->began = g_get_monotonic_time();

    const mv_value *start = mv_get(options, "start");
    if (start->count != 1 && start->count != made->info->electrodes) {
        return mv_fail_at(error, start,
                          "instrument.start has %zu values, but the model has %zu electrodes",
                          start->count, made->info->electrodes);
    }
    for (size_t i = 0; i < made->info->electrodes; i++) {
        made->felt[i] = made->volts[i] = made->levels[i] = start->items[i % start->count]->real;
    }
    *chip = g_steal_pointer(&made);
    return MV_OK;
}

void mv_chip_free(mv_chip *chip) {
    if (chip) {
        g_clear_pointer(&chip->log, fclose);
        mv_device_free(chip->device);
        g_free(chip);
    }
}

size_t mv_chip_electrodes(const mv_chip *chip) {
    return chip->info->electrodes;
}

size_t mv_chip_readouts(const mv_chip *chip) {
    return chip->info->readouts;
}

static void log_start(mv_chip *chip, int64_t time, const char *event) {
    fprintf(chip->log, "%" PRId64 ".%06" PRId64 ",%s,", time / G_USEC_PER_SEC,
            time % G_USEC_PER_SEC, event);
}

static void log_value(mv_chip *chip, int64_t time, const char *event, size_t index, double value) {
    log_start(chip, time, event);
    fprintf(chip->log, "%zu,%s\n", index + 1, mv_format_real(value).text);
}

void mv_chip_note(mv_chip *chip, const char *event) {
    log_start(chip, elapsed(chip), event);
    fputs(",\n", chip->log);
}

mv_status mv_chip_open_log(mv_chip *chip, const char *path, mv_error *error) {
    chip->log = fopen(path, "wxe");
    if (!chip->log) {
        return mv_fail(error, MV_BAD_INPUT, "cannot make %s: %s", path, g_strerror(errno));
    }
    fputs("seconds,event,channel,value\n", chip->log);
    for (size_t i = 0; i < chip->info->electrodes; i++) {
        log_value(chip, 0, "start", i, chip->volts[i]);
    }
    return mv_chip_flush_log(chip, error);
}

mv_status mv_chip_flush_log(mv_chip *chip, mv_error *error) {
    return fflush(chip->log) == 0
               ? MV_OK
               : mv_fail(error, MV_FAILED, "cannot write the log: %s", g_strerror(errno));
}

static void follow_outputs(mv_chip *chip, int64_t now) {
    const double left = chip->lag > 0 ? exp(-seconds_of(now - chip->felt_at) / chip->lag) : 0;
    for (size_t i = 0; i < chip->info->electrodes; i++) {
        chip->felt[i] = chip->volts[i] + (chip->felt[i] - chip->volts[i]) * left;
    }
    chip->felt_at = now;
}

double mv_chip_get(const mv_chip *chip, size_t electrode) {
    return chip->levels[electrode];
}

void mv_chip_set(mv_chip *chip, size_t electrode, double volts) {
    chip->levels[electrode] = volts;
    if (chip->off[electrode]) {
        return;
    }
    const int64_t now = elapsed(chip);
    follow_outputs(chip, now);
    const double step = fabs(volts - chip->volts[electrode]);
    const double seconds = seconds_of(now - chip->set_at[electrode] + 1);
    chip->largest_step = fmax(chip->largest_step, step);
    chip->fastest_slew = fmax(chip->fastest_slew, step / seconds);
    const mv_range range = chip->info->ranges[electrode];
    const double slack = 1e-6; /* models hold their ranges in single precision */
    chip->outside += !mv_range_holds((mv_range){range.low - slack, range.high + slack}, volts);
    chip->sets++;
    chip->volts[electrode] = volts;
    chip->set_at[electrode] = now;
    log_value(chip, now, "set", electrode, volts);
}

void mv_chip_switch(mv_chip *chip, size_t electrode, bool on) {
    chip->off[electrode] = !on;
    if (on) {
        mv_chip_set(chip, electrode, chip->levels[electrode]);
        return;
    }
    const int64_t now = elapsed(chip);
    follow_outputs(chip, now);
    chip->volts[electrode] = 0;
    log_value(chip, now, "off", electrode, 0);
}

bool mv_chip_is_on(const mv_chip *chip, size_t electrode) {
    return !chip->off[electrode];
}

double mv_chip_read(mv_chip *chip, size_t readout, double limit) {
    const int64_t now = elapsed(chip);
    follow_outputs(chip, now);
    double currents[MV_MAX_READOUTS];
    mv_error ignored;
    const bool measured =
        mv_device_measure(chip->device, 1, chip->felt, currents, &ignored) == MV_OK;
    const double truth = measured ? currents[readout] : NAN;
    const double unlimited = truth + chip->memory * chip->previous[readout] +
                             chip->drift * seconds_of(now) +
                             chip->noise_std * mv_random_normal(&chip->noise);
    const double current = CLAMP(unlimited, -limit, limit);
    chip->previous[readout] = isfinite(truth) ? truth : 0;
    chip->readings++;
    log_value(chip, now, "read", chip->info->electrodes + readout, current);
    return current;
}

char *mv_chip_summary(const mv_chip *chip) {
    g_autofree char *volts = mv_format_list(chip->volts, chip->info->electrodes);
    return g_strdup_printf("%" PRIu64 " voltages set, %" PRIu64 " of them out of range; %" PRIu64
                           " readings\nLargest step %.4g V, fastest slew %.4g V/s\n"
                           "The outputs are left at %s V\n",
                           chip->sets, chip->outside, chip->readings, chip->largest_step,
                           chip->fastest_slew, volts);
}

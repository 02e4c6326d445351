#include "core/hardware/drive.h"

#include "common/system/text.h"
#include "core/hardware/waveform.h"
#include <poll.h>

enum { MOST_QUEUED_VALUES = 1 << 20 };

static double now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void copy_volts(const mv_drive *drive, double *to, const double *from) {
    memcpy(to, from, drive->setup.limits->electrodes * sizeof *to);
}

void mv_drive_init(mv_drive *drive, const mv_drive_setup *setup) {
    *drive = (mv_drive){.setup = *setup,
                        .queued_volts = g_array_new(FALSE, FALSE, sizeof(double)),
                        .queued_reads = g_array_new(FALSE, FALSE, sizeof(bool)),
                        .currents = g_array_new(FALSE, FALSE, sizeof(double))};
}

void mv_drive_clear(mv_drive *drive) {
    mv_drive_disconnect(drive);
    g_array_unref(drive->queued_volts);
    g_array_unref(drive->queued_reads);
    g_array_unref(drive->currents);
}

mv_status mv_drive_wait(const mv_drive *drive, double seconds, mv_error *error) {
    struct pollfd stop = {drive->parking ? -1 : drive->setup.stop, POLLRDHUP, 0};
    const double until = now() + seconds;
    do {
        const double left = CLAMP(until - now(), 0, 0.5);
        if (ppoll(&stop, 1, &(struct timespec){0, (long)(left * 1e9)}, NULL) > 0) {
            return mv_fail(error, MV_STOPPED, "stopped on request");
        }
    } while (now() < until);
    return MV_OK;
}

mv_status mv_drive_read_back(mv_drive *drive, double *volts, mv_error *error) {
    const size_t electrodes = drive->setup.limits->electrodes;
    for (size_t i = 0; i < electrodes; i++) {
        volts[i] = NAN;
    }
    if (drive->setup.hardware->read_back) {
        mv_error_set(error, "the backend could not read back its outputs");
        MV_TRY(drive->setup.hardware->read_back(drive->setup.backend, volts, error));
    }
    for (size_t i = 0; i < electrodes; i++) {
        if (fabs(volts[i]) > MV_MOST_VOLTS) {
            return mv_fail(error, MV_FAILED, "electrode %zu is reported to be at %s V", i,
                           mv_format_real(volts[i]).text);
        }
    }
    return MV_OK;
}

static mv_status open_connection(mv_drive *drive, mv_error *error) {
    const mv_hardware_extension *hardware = drive->setup.hardware;
    memset(drive->unreachable, 0, sizeof drive->unreachable);
    mv_connection connection = {.size = sizeof connection,
                                .electrodes = drive->setup.limits->electrodes,
                                .ranges = drive->setup.limits->ranges,
                                .outputs_only = drive->parking,
                                .period =
                                    hardware->period ? hardware->period(drive->setup.backend) : 0,
                                .unreachable = drive->parking ? drive->unreachable : NULL};
    drive->connected = true;
    if (hardware->connect) {
        mv_error_set(error, "the backend could not connect");
        MV_TRY(hardware->connect(drive->setup.backend, &connection, error));
    }
    drive->period = connection.period;
    if (drive->period != 0 && !(drive->period >= 1e-9 && drive->period <= 3600)) {
        return mv_fail(error, MV_BAD_INPUT, "the backend's clock has a period of %s s",
                       mv_format_real(drive->period).text);
    }
    return MV_OK;
}

/* An output on the edge of its range may be reported just past it. The first slope leaves room for
 * taking it to be on the edge. */
static double undo_rounding(const mv_drive *drive, size_t electrode, double reported) {
    const mv_range range = drive->setup.limits->ranges[electrode];
    const double inside = CLAMP(reported, range.low, range.high);
    const double slack = mv_limits_step(drive->setup.limits, drive->period) / 100;
    return fabs(reported - inside) <= slack ? inside : reported;
}

mv_status mv_drive_connect(mv_drive *drive, mv_error *error) {
    double reported[MV_MAX_ELECTRODES];
    MV_TRY(open_connection(drive, error));
    MV_TRY(mv_drive_read_back(drive, reported, error));
    drive->all_reported = true;
    for (size_t i = 0; i < drive->setup.limits->electrodes; i++) {
        drive->all_reported = drive->all_reported && !isnan(reported[i]);
        drive->position[i] =
            isnan(reported[i]) ? drive->position[i] : undo_rounding(drive, i, reported[i]);
    }

    drive->moved_at = now();
    mv_drive_discard(drive);
    return MV_OK;
}

void mv_drive_disconnect(mv_drive *drive) {
    if (drive->connected && drive->setup.hardware->disconnect) {
        drive->setup.hardware->disconnect(drive->setup.backend);
    }
    drive->connected = false;
}

void mv_drive_discard(mv_drive *drive) {
    g_array_set_size(drive->queued_volts, 0);
    g_array_set_size(drive->queued_reads, 0);
    copy_volts(drive, drive->latest, drive->position);
}

/* The slopes are planned to pass this; it is here so that no mistake in them can reach a chip. */
static mv_status check_sample(const mv_drive *drive, const double *volts, mv_error *error) {
    const mv_limits *limits = drive->setup.limits;
    const double step = mv_limits_step(limits, drive->period);
    for (size_t i = 0; i < limits->electrodes; i++) {
        const double from = drive->latest[i];
        const mv_range allowed = {fmin(limits->ranges[i].low, from),
                                  fmax(limits->ranges[i].high, from)};
        if (!mv_range_holds(allowed, volts[i]) || !(fabs(volts[i] - from) <= step)) {
            return mv_fail(error, MV_BAD_INPUT,
                           "the guard refused to move electrode %zu from %s V to %s V", i,
                           mv_format_real(from).text, mv_format_real(volts[i]).text);
        }
    }
    return MV_OK;
}

mv_status mv_drive_send(mv_drive *drive, const double *volts, bool read, mv_error *error) {
    MV_TRY(check_sample(drive, volts, error));
    const mv_limits *limits = drive->setup.limits;
    g_array_append_vals(drive->queued_volts, volts, (guint)limits->electrodes);
    g_array_append_val(drive->queued_reads, read);
    copy_volts(drive, drive->latest, volts);
    const guint count = drive->queued_reads->len;
    const bool due = drive->period == 0 || count * drive->period >= MV_BURST_SECONDS ||
                     count * (limits->electrodes + limits->readouts) >= MOST_QUEUED_VALUES;
    return due ? mv_drive_flush(drive, error) : MV_OK;
}

/* Where to take the outputs to be if the samples fail at an unknown place. One sample leaves each
 * output at one of two voltages a step apart, and sending either again is safe: take the old one,
 * which the instrument has accepted, unless that would lead away from the range. */
static void position_if_lost(const mv_drive *drive, const mv_samples *samples, double *volts) {
    const mv_limits *limits = drive->setup.limits;
    for (size_t i = 0; i < limits->electrodes; i++) {
        const double old = drive->position[i];
        volts[i] = mv_range_holds(limits->ranges[i], old) ? old : samples->volts[i];
        for (size_t k = 1; k < samples->count && !isnan(volts[i]); k++) {
            if (samples->volts[k * limits->electrodes + i] != samples->volts[i]) {
                volts[i] = NAN;
            }
        }
    }
}

/* Parking goes on even if the disk is full. */
static mv_status record_live(mv_drive *drive, const double *volts, mv_error *error) {
    const mv_status status = mv_lock_record(drive->setup.lock, MV_OUTPUTS_LIVE, volts,
                                            drive->setup.limits->electrodes, error);
    return drive->parking ? MV_OK : status;
}

static mv_status play(mv_drive *drive, mv_samples *samples, mv_error *error) {
    const size_t electrodes = drive->setup.limits->electrodes;
    double if_lost[MV_MAX_ELECTRODES];
    position_if_lost(drive, samples, if_lost);
    MV_TRY(record_live(drive, if_lost, error));

    mv_error_set(error, "the backend could not apply the voltages");
    const mv_status status = drive->setup.hardware->play(drive->setup.backend, samples, error);
    drive->moved_at = now();
    drive->unsure = status != MV_OK;
    const size_t played = status == MV_OK ? samples->count : samples->played;
    if (played > samples->count) {
        copy_volts(drive, drive->position, if_lost);
    } else if (played > 0) {
        copy_volts(drive, drive->position, samples->volts + (played - 1) * electrodes);
    }
    MV_TRY(status);
    return drive->period > 0 ? record_live(drive, drive->position, error) : MV_OK;
}

static mv_status take_readings(mv_drive *drive, const double *readings, size_t count,
                               mv_error *error) {
    const mv_limits *limits = drive->setup.limits;
    for (size_t i = 0; i < count; i++) {
        const size_t readout = i % limits->readouts;
        const double current = readings[i] * limits->gain[readout];
        if (!isfinite(current)) {
            return mv_fail(error, MV_FAILED, "read-out %zu gave no finite number", readout);
        }
        if (fabs(current) > limits->max_current) {
            drive->tripped = true;
            return mv_fail(error, MV_FAILED,
                           "read-out %zu gave %.6g nA, past device.max_current of %s nA", readout,
                           current, mv_format_real(limits->max_current).text);
        }
        g_array_append_val(drive->currents, current);
    }
    return MV_OK;
}

mv_status mv_drive_flush(mv_drive *drive, mv_error *error) {
    const mv_limits *limits = drive->setup.limits;
    mv_samples samples = {.size = sizeof samples,
                          .count = drive->queued_reads->len,
                          .period = drive->period,
                          .volts = (const double *)drive->queued_volts->data,
                          .read = (const bool *)drive->queued_reads->data,
                          .played = MV_PLAYED_UNKNOWN};
    if (samples.count == 0) {
        return MV_OK;
    }
    size_t expected = 0;
    for (size_t i = 0; i < samples.count; i++) {
        expected += samples.read[i] ? limits->readouts : 0;
    }
    g_autofree double *readings = samples.readings = g_new(double, expected + 1);
    for (size_t i = 0; i < expected; i++) {
        readings[i] = NAN;
    }

    const double step = drive->unsure
                            ? mv_limits_step(limits, drive->period)
                            : mv_volts_distance(drive->position, samples.volts, limits->electrodes);
    const double due =
        drive->moved_at + fmax(drive->period, MV_ROUNDING_ROOM * step / limits->max_slew);
    MV_TRY(mv_drive_wait(drive, due - now(), error));
    const mv_status status = play(drive, &samples, error);
    mv_drive_discard(drive);
    return status == MV_OK ? take_readings(drive, readings, expected, error) : status;
}

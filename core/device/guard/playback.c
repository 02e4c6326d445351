#include "core/device/guard/playback.h"

#include "common/system/text.h"
#include "core/device/guard/waveform.h"
#include <poll.h>

enum { MOST_QUEUED_VALUES = 1 << 20 };

static double now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void copy_volts(const mv_playback *playback, double *to, const double *from) {
    memcpy(to, from, playback->setup.limits->electrodes * sizeof *to);
}

void mv_playback_init(mv_playback *playback, const mv_playback_setup *setup) {
    *playback = (mv_playback){.setup = *setup,
                              .current_limit = {.limits = setup->limits},
                              .queued_volts = g_array_new(FALSE, FALSE, sizeof(double)),
                              .queued_reads = g_array_new(FALSE, FALSE, sizeof(bool)),
                              .currents = g_array_new(FALSE, FALSE, sizeof(double))};
}

void mv_playback_clear(mv_playback *playback) {
    mv_playback_disconnect(playback);
    g_array_unref(playback->queued_volts);
    g_array_unref(playback->queued_reads);
    g_array_unref(playback->currents);
}

bool mv_playback_sees_suspension(mv_playback *playback) {
    if (playback->setup.runner > 0 && now() >= playback->looked_at + MV_GLANCE_SECONDS / 2) {
        g_autofree char *path = g_strdup_printf("/proc/%d/stat", playback->setup.runner);
        g_autofree char *text = NULL;
        const char *name_end =
            g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
        playback->suspended = name_end && g_str_has_prefix(name_end, ") T");
        playback->looked_at = now();
    }
    return playback->suspended;
}

mv_status mv_playback_wait(mv_playback *playback, double seconds, mv_error *error) {
    struct pollfd stop = {playback->parking ? -1 : playback->setup.stop, POLLRDHUP, 0};
    const double until = now() + seconds;
    do {
        const double left = CLAMP(until - now(), 0, MV_GLANCE_SECONDS);
        if (ppoll(&stop, 1, &(struct timespec){0, (long)(left * 1e9)}, NULL) > 0 ||
            (!playback->parking && mv_playback_sees_suspension(playback))) {
            return mv_fail(error, MV_STOPPED, "stopped on request");
        }
    } while (now() < until);
    return MV_OK;
}

mv_status mv_playback_read_back(mv_playback *playback, double *volts, mv_error *error) {
    const size_t electrodes = playback->setup.limits->electrodes;
    for (size_t i = 0; i < electrodes; i++) {
        volts[i] = NAN;
    }
    if (playback->setup.hardware->read_back) {
        mv_error_set(error, "the backend could not read back its outputs");
        MV_TRY(playback->setup.hardware->read_back(playback->setup.backend, volts, error));
    }
    for (size_t i = 0; i < electrodes; i++) {
        if (fabs(volts[i]) > MV_MOST_VOLTS) {
            return mv_fail(error, MV_FAILED, "electrode %zu is reported to be at %s V", i,
                           mv_format_real(volts[i]).text);
        }
    }
    return MV_OK;
}

static mv_status open_connection(mv_playback *playback, mv_error *error) {
    const mv_hardware_extension *hardware = playback->setup.hardware;
    const mv_limits *limits = playback->setup.limits;
    double largest_readings[MV_MAX_READOUTS];
    for (size_t i = 0; i < limits->readouts; i++) {
        largest_readings[i] = limits->max_current / fabs(limits->gain[i]);
    }
    memset(playback->unreachable, 0, sizeof playback->unreachable);
    mv_connection connection = {
        .size = sizeof connection,
        .electrodes = limits->electrodes,
        .ranges = limits->ranges,
        .outputs_only = playback->parking,
        .period = hardware->period ? hardware->period(playback->setup.backend) : 0,
        .unreachable = playback->parking ? playback->unreachable : NULL,
        .volts = playback->position,
        .largest_readings = largest_readings};
    playback->connected = true;
    if (hardware->connect) {
        mv_error_set(error, "the backend could not connect");
        const mv_status status = hardware->connect(playback->setup.backend, &connection, error);
        playback->disturbed = playback->disturbed || connection.disturbed;
        MV_TRY(status);
    }
    playback->period = connection.period;
    if (playback->period != 0 && !(playback->period >= 1e-9 && playback->period <= 3600)) {
        return mv_fail(error, MV_BAD_INPUT, "the backend's clock has a period of %s s",
                       mv_format_real(playback->period).text);
    }
    return playback->parking
               ? MV_OK
               : mv_current_limit_learn(&playback->current_limit, playback->setup.reach,
                                        playback->setup.backend, error);
}

/* An output on the edge of its range may be reported just past it. The first slope leaves room for
 * taking it to be on the edge. */
static double undo_rounding(const mv_playback *playback, size_t electrode, double reported) {
    const mv_range range = playback->setup.limits->ranges[electrode];
    const double inside = CLAMP(reported, range.low, range.high);
    const double slack = mv_limits_step(playback->setup.limits, playback->period) / 100;
    return fabs(reported - inside) <= slack ? inside : reported;
}

mv_status mv_playback_connect(mv_playback *playback, mv_error *error) {
    double reported[MV_MAX_ELECTRODES];
    if (playback->unsure) { /* a backend that sets `position` again may be taking a step */
        const mv_limits *limits = playback->setup.limits;
        const double step = mv_limits_step(limits, playback->period);
        MV_TRY(mv_playback_wait(playback, MV_ROUNDING_ROOM * step / limits->max_slew, error));
    }
    MV_TRY(open_connection(playback, error));
    MV_TRY(mv_playback_read_back(playback, reported, error));
    playback->all_reported = true;
    for (size_t i = 0; i < playback->setup.limits->electrodes; i++) {
        playback->all_reported = playback->all_reported && !isnan(reported[i]);
        playback->position[i] =
            isnan(reported[i]) ? playback->position[i] : undo_rounding(playback, i, reported[i]);
    }

    playback->moved_at = now();
    mv_playback_discard(playback);
    return MV_OK;
}

void mv_playback_disconnect(mv_playback *playback) {
    if (playback->connected && playback->setup.hardware->disconnect) {
        playback->setup.hardware->disconnect(playback->setup.backend);
    }
    playback->connected = false;
}

void mv_playback_discard(mv_playback *playback) {
    g_array_set_size(playback->queued_volts, 0);
    g_array_set_size(playback->queued_reads, 0);
    copy_volts(playback, playback->latest, playback->position);
}

int64_t mv_playback_queue_end(const mv_playback *playback) {
    return (int64_t)((now() + playback->queued_reads->len * playback->period) * G_USEC_PER_SEC);
}

/* The slopes are planned to pass this; it is here so that no mistake in them can reach a chip. */
static mv_status check_sample(const mv_playback *playback, const double *volts, mv_error *error) {
    const mv_limits *limits = playback->setup.limits;
    const double step = mv_limits_step(limits, playback->period);
    for (size_t i = 0; i < limits->electrodes; i++) {
        const double from = playback->latest[i];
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

mv_status mv_playback_send(mv_playback *playback, const double *volts, bool read, mv_error *error) {
    MV_TRY(check_sample(playback, volts, error));
    const mv_limits *limits = playback->setup.limits;
    g_array_append_vals(playback->queued_volts, volts, (guint)limits->electrodes);
    g_array_append_val(playback->queued_reads, read);
    copy_volts(playback, playback->latest, volts);
    const guint count = playback->queued_reads->len;
    const bool due = playback->period == 0 || count * playback->period >= MV_BURST_SECONDS ||
                     count * (limits->electrodes + limits->readouts) >= MOST_QUEUED_VALUES;
    return due ? mv_playback_flush(playback, error) : MV_OK;
}

/* Where to take the outputs to be if the samples fail at an unknown place. One sample leaves each
 * output at one of two voltages a step apart, and sending either again is safe: take the old one,
 * which the instrument has accepted, unless that would lead away from the range. */
static void position_if_lost(const mv_playback *playback, const mv_samples *samples,
                             double *volts) {
    const mv_limits *limits = playback->setup.limits;
    for (size_t i = 0; i < limits->electrodes; i++) {
        const double old = playback->position[i];
        volts[i] = mv_range_holds(limits->ranges[i], old) ? old : samples->volts[i];
        for (size_t k = 1; k < samples->count && !isnan(volts[i]); k++) {
            if (samples->volts[k * limits->electrodes + i] != samples->volts[i]) {
                volts[i] = NAN;
            }
        }
    }
}

/* Parking goes on even if the disk is full. */
static mv_status record_live(mv_playback *playback, const double *volts, mv_error *error) {
    const mv_status status = mv_lock_record(playback->setup.lock, MV_OUTPUTS_LIVE, volts,
                                            playback->setup.limits->electrodes, error);
    return playback->parking ? MV_OK : status;
}

static mv_status play(mv_playback *playback, mv_samples *samples, mv_error *error) {
    const size_t electrodes = playback->setup.limits->electrodes;
    double if_lost[MV_MAX_ELECTRODES];
    position_if_lost(playback, samples, if_lost);
    MV_TRY(record_live(playback, if_lost, error));

    mv_error_set(error, "the backend could not apply the voltages");
    const mv_status status =
        playback->setup.hardware->play(playback->setup.backend, samples, error);
    playback->moved_at = now();
    playback->unsure = status != MV_OK;
    const size_t played = status == MV_OK ? samples->count : samples->played;
    if (played > samples->count) {
        copy_volts(playback, playback->position, if_lost);
    } else if (played > 0) {
        copy_volts(playback, playback->position, samples->volts + (played - 1) * electrodes);
    }
    MV_TRY(status);
    return playback->period > 0 ? record_live(playback, playback->position, error) : MV_OK;
}

/* The first cause is the one that is told. */
static void trip(mv_playback *playback, const double *volts, const mv_error *cause,
                 mv_error *error) {
    *error = playback->tripped ? *error : *cause;
    playback->tripped = true;
    mv_error unkept;
    if (mv_overcurrents_add(playback->setup.overcurrents, volts, &unkept) != MV_OK) {
        mv_error_set(error, "%.300s; %.1000s", error->message, unkept.message);
    }
}

/* Keeps the readings up to the first fault, but looks at all: too much current outranks any other
 * fault, which would have the point sent again. */
static mv_status take_readings(mv_playback *playback, const mv_samples *samples, mv_status status,
                               mv_error *error) {
    const mv_limits *limits = playback->setup.limits;
    const double *reading = samples->readings;
    for (size_t sample = 0; sample < samples->count; sample++) {
        const double *volts = samples->volts + sample * limits->electrodes;
        if (samples->in_compliance && samples->read[sample]) {
            trip(playback, volts, error, error);
        }
        for (size_t i = 0; samples->read[sample] && i < limits->readouts; i++) {
            double current;
            mv_error cause;
            if (mv_current_limit_admit(&playback->current_limit, i, *reading++, &current, &cause) !=
                MV_OK) {
                trip(playback, volts, &cause, error);
            }
            status = playback->tripped ? MV_FAILED : status;
            if (status == MV_OK && isnan(current)) {
                status = mv_fail(error, MV_FAILED, "read-out %zu gave no finite number", i);
            } else if (status == MV_OK) {
                g_array_append_val(playback->currents, current);
            }
        }
    }
    return status;
}

mv_status mv_playback_flush(mv_playback *playback, mv_error *error) {
    const mv_limits *limits = playback->setup.limits;
    mv_samples samples = {.size = sizeof samples,
                          .count = playback->queued_reads->len,
                          .period = playback->period,
                          .volts = (const double *)playback->queued_volts->data,
                          .read = (const bool *)playback->queued_reads->data,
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

    const double step =
        playback->unsure ? mv_limits_step(limits, playback->period)
                         : mv_volts_distance(playback->position, samples.volts, limits->electrodes);
    const double due =
        playback->moved_at + fmax(playback->period, MV_ROUNDING_ROOM * step / limits->max_slew);
    MV_TRY(mv_playback_wait(playback, due - now(), error));
    const mv_status status =
        take_readings(playback, &samples, play(playback, &samples, error), error);
    mv_playback_discard(playback);
    return status;
}

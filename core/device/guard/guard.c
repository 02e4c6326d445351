#include "core/device/guard/guard.h"

#include "common/system/text.h"
#include "core/device/guard/waveform.h"
#include <poll.h>

/* How far from its parking place an output may be reported, for the instrument's resolution. */
static const double read_back_tolerance = 0.005;

/* After so many saturated points in a row, a reading is taken at a share of the next one's distance
 * from parking: a chip comes out of saturation there, and a short circuit does not. The number
 * doubles each time that the chip is cleared. */
enum { FEWEST_SATURATED = 16, MOST_SATURATED = 1024 };
static const double gentle_share = 0.1, recovery_seconds = 0.05;

struct mv_guard {
    mv_playback playback;
    const mv_limits *limits;
    mv_guard_listener listener;
    bool engaged;
    bool first_move; /* since connecting */
    bool cut_off;    /* the last attempt to connect failed */
    bool paused;     /* parked, until the next point */
    size_t delivered, saturated_points;
};

/* Where the outputs are taken to be if they cannot be read back. An old record of live outputs is
 * not believed: the instruments may have been switched off since. */
static void assume_position(mv_guard *guard, const mv_outputs_record *found, bool taking_over) {
    const mv_limits *limits = guard->limits;
    bool all_zero = true;
    for (size_t i = 0; i < found->electrodes; i++) {
        all_zero = all_zero && found->volts[i] == 0;
    }
    const bool at_rest = found->state != MV_OUTPUTS_LIVE;
    const bool usable = (at_rest || taking_over) && found->electrodes == limits->electrodes;
    for (size_t i = 0; i < limits->electrodes; i++) {
        const double recorded = usable ? found->volts[i] : at_rest && all_zero ? 0 : NAN;
        guard->playback.position[i] =
            taking_over || isnan(limits->start[i]) ? recorded : limits->start[i];
    }
}

/* To the microvolt, for people. */
static char *format_volts(const double *volts, size_t electrodes) {
    double rounded[MV_MAX_ELECTRODES];
    for (size_t i = 0; i < electrodes; i++) {
        rounded[i] = round(volts[i] * 1e6) / 1e6;
    }
    return mv_format_list(rounded, electrodes);
}

mv_guard *mv_guard_new(const mv_playback_setup *setup, const mv_guard_listener *listener,
                       mv_guard_role role) {
    mv_guard *guard = g_new0(mv_guard, 1);
    mv_playback_init(&guard->playback, setup);
    guard->limits = setup->limits;
    guard->listener = *listener;
    guard->saturated_points = FEWEST_SATURATED;
    const mv_outputs_record *found = mv_lock_found(setup->lock);
    assume_position(guard, found, role == MV_GUARD_TAKES_OVER);
    if (role == MV_GUARD_TAKES_OVER) {
        guard->engaged = guard->playback.unsure = found->state == MV_OUTPUTS_LIVE && found->own;
    } else if (found->state == MV_OUTPUTS_LIVE) {
        guard->engaged = role == MV_GUARD_CLEARS_UP;
        g_autofree char *volts = format_volts(found->volts, found->electrodes);
        mv_log(listener->host, MV_WARNING,
               "the last run on these instruments ended without parking; it left the outputs "
               "near %s V",
               volts);
    }
    return guard;
}

void mv_guard_free(mv_guard *guard) {
    if (guard) {
        mv_playback_clear(&guard->playback);
        g_free(guard);
    }
}

bool mv_guard_engaged(const mv_guard *guard) {
    return guard->engaged || guard->playback.disturbed;
}

static bool is_position_known(const mv_guard *guard) {
    bool known = true;
    for (size_t i = 0; i < guard->limits->electrodes; i++) {
        known = known && !isnan(guard->playback.position[i]);
    }
    return known;
}

static mv_status ensure_connected(mv_guard *guard, mv_error *error) {
    mv_playback *playback = &guard->playback;
    if (!playback->connected) {
        guard->cut_off = true;
        MV_TRY(mv_playback_connect(playback, error));
        guard->cut_off = false;
        guard->first_move = true;
    }
    if (!is_position_known(guard)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "the voltages are unknown and cannot be read back, so no move is safe; "
                       "measure the outputs, and give them with --set device.start=[...]");
    }
    if (!guard->engaged && !playback->all_reported && isnan(guard->limits->start[0]) &&
        mv_lock_found(playback->setup.lock)->state == MV_OUTPUTS_UNUSED) {
        mv_log(guard->listener.host, MV_NOTE,
               "outputs that cannot be read back are taken to be at 0 V");
    }
    guard->engaged = true;
    guard->paused = false;
    return MV_OK;
}

static mv_status ramp(mv_guard *guard, mv_slope_kind kind, const double *target, mv_error *error) {
    mv_playback *playback = &guard->playback;
    const size_t electrodes = guard->limits->electrodes;
    double from[MV_MAX_ELECTRODES], volts[MV_MAX_ELECTRODES];
    memcpy(from, playback->latest, electrodes * sizeof *from);
    /* Voltages that were read back may be rounded, so the first steps leave room for that. */
    const double step =
        mv_limits_step(guard->limits, playback->period) / (guard->first_move ? 2 : 1);
    mv_slope slope = mv_slope_plan(kind, guard->limits->slope_length,
                                   mv_volts_distance(from, target, electrodes), step);
    if (guard->first_move && playback->unsure) {
        slope.first = 0;
    }
    guard->first_move = false;
    for (size_t cut = slope.first; cut < slope.end; cut++) {
        mv_slope_sample(slope, cut, from, target, electrodes, volts);
        MV_TRY(mv_playback_send(playback, volts, false, error));
    }
    return MV_OK;
}

static mv_status settle(mv_guard *guard, const double *point, double seconds, mv_error *error) {
    mv_playback *playback = &guard->playback;
    if (seconds > 0 && playback->period == 0) {
        MV_TRY(mv_playback_send(playback, point, false, error));
        return mv_playback_wait(playback, seconds, error);
    }
    for (size_t i = 0; (double)i * playback->period < seconds; i++) {
        MV_TRY(mv_playback_send(playback, point, false, error));
    }
    return MV_OK;
}

static mv_status visit(mv_guard *guard, const double *point, double settling, mv_error *error) {
    MV_TRY(ramp(guard, guard->first_move ? MV_SLOPE_FIRST : MV_SLOPE_INNER, point, error));
    MV_TRY(settle(guard, point, settling, error));
    for (size_t i = 0; i < guard->limits->plateau_length; i++) {
        MV_TRY(mv_playback_send(&guard->playback, point, true, error));
    }
    return MV_OK;
}

static void deliver_whole_plateaus(mv_guard *guard) {
    GArray *currents = guard->playback.currents;
    const size_t size = guard->limits->plateau_length * guard->limits->readouts;
    size_t taken = 0;
    for (; taken + size <= currents->len; taken += size) {
        guard->listener.measured(guard->listener.context, &g_array_index(currents, double, taken),
                                 size);
        guard->delivered++;
    }
    g_array_remove_range(currents, 0, (guint)taken);
}

mv_status mv_deadline_check(int64_t deadline, mv_error *error) {
    return g_get_monotonic_time() < deadline ? MV_OK : mv_fail(error, MV_STOPPED, "the time is up");
}

static mv_status complete_points(mv_guard *guard, mv_error *error) {
    MV_TRY(mv_playback_flush(&guard->playback, error));
    deliver_whole_plateaus(guard);
    return MV_OK;
}

static mv_status pass_over(mv_guard *guard, mv_error *error) {
    MV_TRY(complete_points(guard, error));
    const double unknown = NAN;
    for (size_t i = 0; i < guard->limits->plateau_length * guard->limits->readouts; i++) {
        g_array_append_val(guard->playback.currents, unknown);
    }
    return MV_OK;
}

static mv_status rule_out_short_circuit(mv_guard *guard, const double *point, double settling,
                                        mv_error *error) {
    mv_playback *playback = &guard->playback;
    const mv_current_limit *limit = &playback->current_limit;
    if (mv_current_limit_check_saturation(limit, guard->saturated_points, error) == MV_OK) {
        return MV_OK;
    }
    double gentle[MV_MAX_ELECTRODES];
    for (size_t i = 0; i < guard->limits->electrodes; i++) {
        gentle[i] = guard->limits->park[i] + gentle_share * (point[i] - guard->limits->park[i]);
    }
    MV_TRY(complete_points(guard, error));
    mv_status status = visit(guard, gentle, 2 * settling + recovery_seconds, error);
    status = status == MV_OK ? mv_playback_flush(playback, error) : status;
    g_array_set_size(playback->currents, 0);
    MV_TRY(status);
    status = mv_current_limit_check_saturation(limit, guard->saturated_points, error);
    playback->tripped = status != MV_OK;
    guard->saturated_points = MIN(2 * guard->saturated_points, MOST_SATURATED);
    return status;
}

static mv_status visit_rest(mv_guard *guard, const mv_points_request *request, mv_error *error) {
    mv_playback *playback = &guard->playback;
    g_array_set_size(playback->currents, 0);
    MV_TRY(ensure_connected(guard, error));
    for (size_t i = guard->delivered; i < request->count; i++) {
        if (mv_playback_queue_end(playback) >= request->deadline) {
            MV_TRY(mv_playback_flush(playback, error));
            MV_TRY(mv_deadline_check(request->deadline, error));
        }
        const double *point = request->volts + i * guard->limits->electrodes;
        if (mv_overcurrents_hold(playback->setup.overcurrents, point)) {
            MV_TRY(pass_over(guard, error));
        } else {
            MV_TRY(rule_out_short_circuit(guard, point, request->settling, error));
            MV_TRY(visit(guard, point, request->settling, error));
        }
        deliver_whole_plateaus(guard);
    }
    return mv_playback_flush(playback, error);
}

/* The first retry is immediate. Later ones give an instrument time to come back, and more of it if
 * live outputs cannot be reached meanwhile. */
static mv_status back_off(mv_guard *guard, size_t failures, mv_error *error) {
    const bool patient = guard->playback.parking || (guard->engaged && guard->cut_off);
    const double seconds = (patient ? 1 : 0.1) * (exp2((double)failures - 1) - 1);
    return mv_playback_wait(&guard->playback, fmin(seconds, 4), error);
}

mv_status mv_guard_pause(mv_guard *guard, mv_error *error) {
    MV_TRY(mv_guard_park(guard, error));
    guard->playback.parking = false;
    guard->paused = true;
    return MV_OK;
}

mv_status mv_guard_attend(mv_guard *guard, mv_error *error) {
    mv_playback *playback = &guard->playback;
    if (!mv_playback_sees_suspension(playback)) {
        return MV_OK;
    }
    const mv_status status = mv_guard_pause(guard, error);
    guard->listener.suspended(status == MV_OK ? NULL : error->message);
    MV_TRY(status);
    struct pollfd stop = {playback->setup.stop, POLLRDHUP, 0};
    while (mv_playback_sees_suspension(playback)) {
        if (poll(&stop, 1, (int)(MV_GLANCE_SECONDS * 1000)) > 0) {
            return mv_fail(error, MV_STOPPED, "stopped on request");
        }
    }
    return MV_OK;
}

/* Gives MV_OK if it was a suspension that cut the work short, once that is over. */
static mv_status outlast(mv_guard *guard, mv_status status, mv_error *error) {
    return status == MV_STOPPED && guard->playback.suspended ? mv_guard_attend(guard, error)
                                                             : status;
}

mv_status mv_guard_measure(mv_guard *guard, const mv_points_request *request, mv_error *error) {
    const mv_limits *limits = guard->limits;
    for (size_t i = 0; i < request->count; i++) {
        MV_TRY(mv_limits_admit(limits, request->volts + i * limits->electrodes, error));
    }
    guard->delivered = 0;
    for (size_t failures = 0;;) {
        const size_t before = guard->delivered;
        const mv_status status = visit_rest(guard, request, error);
        deliver_whole_plateaus(guard);
        if (status == MV_OK || guard->playback.tripped) {
            return status;
        }
        if (status == MV_STOPPED) {
            MV_TRY(outlast(guard, status, error));
            continue;
        }
        mv_playback_disconnect(&guard->playback);
        if (status != MV_FAILED) { /* once under way, any refusal is a failure of the run */
            return status == MV_BAD_INPUT && mv_guard_engaged(guard) ? MV_FAILED : status;
        }
        failures = guard->delivered > before ? 1 : failures + 1;
        if (failures > limits->retries) {
            return failures == 1
                       ? status
                       : mv_fail(error, status, "%s (tried %zu times)", error->message, failures);
        }
        mv_log(guard->listener.host, MV_WARNING, "%s; trying again (%zu of %zu)", error->message,
               failures, limits->retries);
        MV_TRY(outlast(guard, back_off(guard, failures, error), error));
    }
}

static mv_status confirm_parked(mv_guard *guard, mv_error *error) {
    const mv_limits *limits = guard->limits;
    double reported[MV_MAX_ELECTRODES];
    MV_TRY(mv_playback_read_back(&guard->playback, reported, error));
    for (size_t i = 0; i < limits->electrodes; i++) {
        if (guard->playback.unreachable[i]) {
            guard->playback.unsure = true;
            return mv_fail(error, MV_FAILED, "the source of electrode %zu cannot be reached", i);
        }
        if (fabs(reported[i] - limits->park[i]) > fmax(read_back_tolerance, limits->max_step / 2)) {
            guard->playback.position[i] = reported[i];
            return mv_fail(error, MV_FAILED, "electrode %zu is still reported at %s V", i,
                           mv_format_real(reported[i]).text);
        }
    }
    return MV_OK;
}

static mv_status try_parking(mv_guard *guard, mv_error *error) {
    mv_playback *playback = &guard->playback;
    MV_TRY(ensure_connected(guard, error));
    double target[MV_MAX_ELECTRODES];
    for (size_t i = 0; i < guard->limits->electrodes; i++) {
        target[i] = playback->unreachable[i] ? playback->position[i] : guard->limits->park[i];
    }
    MV_TRY(ramp(guard, MV_SLOPE_LAST, target, error));
    MV_TRY(mv_playback_flush(playback, error));
    return confirm_parked(guard, error);
}

/* An attempt that gets nearer than any before does not count, so a flaky link still parks. */
static mv_status park_persistently(mv_guard *guard, mv_error *error) {
    mv_playback *playback = &guard->playback;
    const mv_limits *limits = guard->limits;
    double nearest = INFINITY;
    for (size_t failures = 0;;) {
        const mv_status status = try_parking(guard, error);
        mv_playback_disconnect(playback);
        const double distance =
            mv_volts_distance(playback->position, limits->park, limits->electrodes);
        if (distance < nearest - mv_limits_step(limits, playback->period) / 8) {
            nearest = distance;
            failures = 0;
        }
        if (status != MV_FAILED || ++failures > MAX(limits->retries, 1)) {
            return status;
        }
        MV_TRY(back_off(guard, failures, error));
    }
}

mv_status mv_guard_park(mv_guard *guard, mv_error *error) {
    mv_playback *playback = &guard->playback;
    const size_t electrodes = guard->limits->electrodes;
    if (!mv_guard_engaged(guard) || (guard->paused && !playback->disturbed)) {
        return MV_OK;
    }
    playback->parking = true;
    mv_playback_discard(playback);
    const bool parked = park_persistently(guard, error) == MV_OK;
    if (!parked && !is_position_known(guard)) {
        return MV_FAILED; /* the record already says that they are live */
    }
    mv_error unrecorded;
    if (mv_lock_record(playback->setup.lock, parked ? MV_OUTPUTS_PARKED : MV_OUTPUTS_LIVE,
                       playback->position, electrodes, &unrecorded) != MV_OK) {
        mv_log(guard->listener.host, MV_WARNING, "%s", unrecorded.message);
    }
    if (parked) {
        return MV_OK;
    }
    g_autofree char *volts = format_volts(playback->position, electrodes);
    return mv_fail(error, MV_FAILED, "%s. They were last known to be near %s V", error->message,
                   volts);
}

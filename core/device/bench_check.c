/* The settling time is found from the contrast between two points that are visited in turn, at
 * several waits. Neither steady drift nor a memory of the last reading changes that with the wait.
 */
#include "common/numeric/moments.h"
#include "core/device/device_private.h"
#include "core/runtime/plugin/runtime.h"

enum { SWING = 3, HOLD = 8, FEWEST_READINGS = MV_BENCH_PROBES + 1 + 2 * SWING + 2 * HOLD };

/* Seconds. */
static const double SHORTEST_WAIT = 0.001, USUAL_WAIT = 0.032, LONGEST_WAIT = 4;

static const double SETTLED_SHARE = 0.01, SAFETY = 1.5, SURE_ERRORS = 4;

typedef struct checker {
    mv_device *device;
    const double *probes, *ends[2];
    uint32_t barred; /* a bit for each end that gave NaN, having once drawn too much current */
    size_t at;       /* the end that was read last */
    size_t readout;
    double wander; /* between the two readings of one end in the latest swing */
    uint64_t readings, most;
    mv_error *error;
} checker;

static mv_status read_all(checker *self, const double *volts, double wait, double *currents) {
    mv_device *device = self->device;
    const double usual = device->settling;
    device->settling = wait;
    const mv_status status = mv_device_measure(device, 1, volts, currents, self->error);
    device->settling = usual;
    self->readings++;
    return status;
}

static mv_status read_end(checker *self, double wait, double *current) {
    double currents[MV_MAX_READOUTS];
    MV_TRY(read_all(self, self->ends[self->at], wait, currents));
    *current = currents[self->readout];
    const size_t probe =
        (size_t)(self->ends[self->at] - self->probes) / self->device->info.electrodes;
    self->barred |= isnan(*current) ? 1U << probe : 0;
    return MV_OK;
}

/* Picks the two probes, and the read-out, that differ most. */
static mv_status choose_ends(checker *self, const double *probes) {
    const size_t electrodes = self->device->info.electrodes, readouts = self->device->info.readouts;
    g_autofree double *currents = g_new(double, MV_BENCH_PROBES *readouts);
    double widest = -1;
    self->ends[0] = self->ends[1] = probes;
    for (size_t i = 0; i < MV_BENCH_PROBES; i++) {
        MV_TRY(read_all(self, probes + i * electrodes, fmax(self->device->settling, USUAL_WAIT / 4),
                        currents + i * readouts));
        for (size_t k = 0; self->barred & 1U << i && k < readouts; k++) {
            currents[i * readouts + k] = NAN; /* the journal may have recalled it from before */
        }
        for (size_t k = 0; k < i * readouts; k++) {
            const double contrast = fabs(currents[i * readouts + k % readouts] - currents[k]);
            if (contrast > widest) {
                widest = contrast;
                self->ends[0] = probes + i * electrodes;
                self->ends[1] = probes + k / readouts * electrodes;
                self->readout = k % readouts;
            }
        }
    }
    return MV_OK;
}

static mv_status swing(checker *self, double wait, double *contrast) {
    double currents[SWING];
    for (size_t i = 0; i < SWING; i++) {
        self->at = !self->at;
        MV_TRY(read_end(self, wait, &currents[i]));
    }
    self->wander = fabs(currents[2] - currents[0]);
    *contrast = (self->at ? 1 : -1) * ((currents[0] + currents[2]) / 2 - currents[1]);
    return MV_OK;
}

typedef struct level {
    double mean, variance, time;
} level;

/* The first reading still remembers the other end. The variance is of steps, which drift hardly
 * moves. */
static mv_status hold(checker *self, double wait, level *found) {
    mv_moments values = {0}, steps = {0};
    double current, last = NAN;
    for (size_t i = 0; i < HOLD; i++, last = current) {
        MV_TRY(read_end(self, i == 0 ? wait : 0, &current));
        if (i > 0) {
            mv_moments_add(&values, current);
        }
        if (i > 1) {
            mv_moments_add(&steps, current - last);
        }
    }
    *found = (level){values.mean, steps.squares / (steps.count - 1) / 2,
                     mv_rig_last_time(self->device->rig)};
    return MV_OK;
}

static bool are_alike(double first, double second, double noise) {
    return !(fabs(first - second) >
             fmax(SURE_ERRORS * sqrt(3) * noise, SETTLED_SHARE * fabs(second)));
}

static bool can_swing(const checker *self) {
    return self->readings + SWING + 2 * HOLD <= self->most;
}

/* `wait` gave `settled`, and a shorter one, `hasty`, did not. Leaves the shortest that is enough.
 */
static mv_status find_wait(checker *self, double hasty, double noise, double *wait,
                           double *settled) {
    const double first = *wait;
    for (double longer; *wait < LONGEST_WAIT && can_swing(self); *wait *= 2, *settled = longer) {
        MV_TRY(swing(self, 2 * *wait, &longer));
        if (are_alike(*settled, longer, fmax(noise, self->wander / SURE_ERRORS))) {
            *settled = longer;
            break;
        }
    }
    for (double shorter;
         *wait <= first && *wait / 2 > hasty && *wait > SHORTEST_WAIT && can_swing(self);
         *wait /= 2) {
        MV_TRY(swing(self, *wait / 2, &shorter));
        if (!are_alike(shorter, *settled, noise)) {
            break;
        }
    }
    return MV_OK;
}

static mv_status measure(checker *self, const double *probes, mv_bench_check *found) {
    const double given = self->device->settling;
    double wait = fmax(USUAL_WAIT, 2 * given), hasty, settled;
    level before, after;
    MV_TRY(choose_ends(self, probes));
    MV_TRY(read_end(self, 0, &settled)); /* so that each reading of a swing follows the other end */
    MV_TRY(swing(self, wait, &settled));
    const double wander = self->wander;
    MV_TRY(hold(self, 0, &before));
    MV_TRY(swing(self, given, &hasty));
    found->settling = given;
    if (!are_alike(hasty, settled,
                   fmax(sqrt(before.variance), wander / SURE_ERRORS / SURE_ERRORS))) {
        MV_TRY(find_wait(self, given, sqrt(before.variance), &wait, &settled));
        found->settling = SAFETY * wait;
        MV_TRY(self->readings + 2 * HOLD <= self->most ? hold(self, 2 * wait, &before) : MV_OK);
    } else {
        self->at = !self->at;
    }
    MV_TRY(hold(self, fmax(wait, 2 * USUAL_WAIT), &after));
    found->noise = sqrt((before.variance + after.variance) / 2);
    found->response = fabs(settled) > SURE_ERRORS * sqrt(1.5) * found->noise ? fabs(settled) : 0;
    const double change = after.mean - before.mean;
    const double doubt =
        fmax(SAFETY * SURE_ERRORS * found->noise * sqrt(2.0 / (HOLD - 1)), fabs(settled) * 1e-4);
    found->drift =
        fabs(change) > doubt && after.time > before.time ? change / (after.time - before.time) : 0;
    found->readings = self->readings;
    return MV_OK;
}

bool mv_bench_check_is_due(const mv_device *device) {
    return device->rig && !device->check.done &&
           mv_config_get(device->config, "device.check")->integer;
}

void mv_bench_check_skip(mv_device *device) {
    device->check.done = true;
}

const mv_bench_check *mv_bench_check_of(const mv_device *device) {
    return &device->check;
}

mv_status mv_bench_check_run(mv_device *device, const double *probes, uint64_t most,
                             mv_error *error) {
    checker self = {.device = device, .probes = probes, .error = error};
    mv_bench_check found = {.done = true};
    for (size_t i = 0;
         i < MV_BENCH_PROBES && !found.readings && self.readings + FEWEST_READINGS <= most; i++) {
        const uint32_t barred = self.barred;
        self.most = MIN(most, self.readings + MV_BENCH_MOST_READINGS);
        MV_TRY(measure(&self, probes, &found));
        found =
            self.barred == barred && !isnan(found.noise) ? found : (mv_bench_check){.done = true};
    }
    if (!found.readings) {
        mv_warn(device->runtime, "%s no room to check the noise and the settling time",
                self.barred ? "overcurrents leave" : "stop.measurements leaves");
        device->check = found;
        return MV_OK;
    }
    device->check = found;
    if (found.response == 0) {
        mv_warn(
            device->runtime,
            "the current does not respond to the voltages: it changed by no more than its noise, "
            "%.2g nA, between %d points. Check the wiring and the amplifier",
            found.noise, MV_BENCH_PROBES);
    }
    if (!mv_config_get(device->config, "device.settling")) {
        device->settling = found.settling;
    } else if (found.settling > SAFETY * device->settling) {
        mv_warn(device->runtime,
                "device.settling of %g s is too short: the current needs about %.2g s to settle",
                device->settling, found.settling);
    }
    g_autoptr(json_t) result = json_object();
    g_autoptr(GString) line = g_string_new(NULL);
    mv_bench_check_describe(device, result);
    mv_bench_check_summarise(result, line);
    mv_note(device->runtime, "%s", g_strchomp(line->str));
    return MV_OK;
}

void mv_bench_check_describe(const mv_device *device, json_t *result) {
    const mv_bench_check *check = &device->check;
    if (check->readings > 0) {
        json_object_set_new(result, "check",
                            json_pack("{sI so sb sf sf so}", "readings",
                                      (json_int_t)check->readings, "noise",
                                      mv_json_real(check->noise), "responds", check->response > 0,
                                      "settling", device->settling, "settling_needed",
                                      check->settling, "drift", mv_json_real(check->drift)));
    }
}

void mv_bench_check_summarise(const json_t *result, GString *text) {
    if (json_object_get(result, "check")) {
        const double drift = mv_real_at(result, "check.drift");
        g_string_append_printf(text, "Bench check, %zu readings: noise %.2g nA, settling %.3g s, ",
                               mv_size_at(result, "check.readings"),
                               mv_real_at(result, "check.noise"),
                               mv_real_at(result, "check.settling"));
        g_string_append_printf(text, drift != 0 ? "drift %.2g nA/s\n" : "no drift seen\n", drift);
        if (drift != 0 && mv_real_at(result, "best.gap") > 0) {
            g_string_append_printf(text,
                                   "  At that rate the outputs cross half the gap in %.2g s, and "
                                   "the threshold below is then stale.\n",
                                   mv_real_at(result, "best.gap") / 2 / fabs(drift));
        }
    }
}

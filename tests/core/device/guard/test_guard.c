/* The guard on a backend that lives in this process and checks every sample itself. */
#include "core/device/guard/guard.h"
#include "core/device/guard/waveform.h"
#include "tests/support/support.h"

enum { ELECTRODES = 2 };

typedef struct bench {
    mv_limits limits;
    double period;
    bool reports;
    double fault_rate;
    mv_random random;
    double volts[ELECTRODES];
    GArray *played, *mask, *delivered;
} bench;

static double period(void *self) {
    return ((bench *)self)->period;
}

static mv_status read_back(void *context, double *volts, mv_error *error) {
    const bench *self = context;
    memcpy(volts, self->volts, self->reports ? sizeof self->volts : 0);
    return MV_OK;
}

static void apply(bench *self, size_t electrode, double volts) {
    const mv_range range = self->limits.ranges[electrode];
    const double old = self->volts[electrode], step = fabs(volts - old);
    assert_true(step <= self->limits.max_step);
    assert_true(self->period == 0 || step <= self->limits.max_slew * self->period);
    assert_true(volts >= fmin(range.low, old) && volts <= fmax(range.high, old));
    self->volts[electrode] = volts;
}

/* Each read-out reads its own electrode. A fault leaves a lone sample half applied. */
static mv_status play(void *context, mv_samples *samples, mv_error *error) {
    bench *self = context;
    double *readings = samples->readings;
    for (size_t i = 0; i < samples->count; i++) {
        const double *volts = samples->volts + i * ELECTRODES;
        if (mv_random_uniform(&self->random) < self->fault_rate) {
            if (self->period > 0) {
                samples->played = i;
            } else {
                apply(self, 0, volts[0]);
            }
            return mv_fail(error, MV_FAILED, "fault");
        }
        apply(self, 0, volts[0]);
        apply(self, 1, volts[1]);
        g_array_append_vals(self->played, volts, ELECTRODES);
        g_array_append_val(self->mask, samples->read[i]);
        if (samples->read[i]) {
            memcpy(readings, volts, sizeof self->volts);
            readings += ELECTRODES;
        }
    }
    return MV_OK;
}

static const mv_hardware_extension hardware = {
    .period = period, .read_back = read_back, .play = play};

static void deliver(void *self, const double *currents, size_t count) {
    g_array_append_vals(((bench *)self)->delivered, currents, count);
}

static bench *bench_new(void) {
    bench *self = g_new0(bench, 1);
    self->limits = (mv_limits){.electrodes = ELECTRODES,
                               .readouts = ELECTRODES,
                               .ranges = {{-9, 9}, {-9, 9}},
                               .gain = {1, 1},
                               .max_step = 1000,
                               .max_slew = 1e12,
                               .max_current = INFINITY,
                               .plateau_length = 1,
                               .retries = 100};
    self->random = test_random("faults");
    self->played = g_array_new(FALSE, FALSE, sizeof(double));
    self->mask = g_array_new(FALSE, FALSE, sizeof(bool));
    self->delivered = g_array_new(FALSE, FALSE, sizeof(double));
    return self;
}

static void bench_free(bench *self) {
    g_array_unref(self->played);
    g_array_unref(self->mask);
    g_array_unref(self->delivered);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bench, bench_free)

/* Measures and parks, under a lock on no instrument. */
static mv_status session(bench *self, size_t count, const double *points, mv_error *error) {
    g_autoptr(mv_lock) lock = NULL;
    MV_TRY(mv_lock_take((const char *[]){NULL}, 0, &lock, error));
    g_autoptr(mv_overcurrents) overcurrents = NULL;
    MV_TRY(mv_overcurrents_open("", ELECTRODES, &overcurrents, error));
    const mv_playback_setup setup = {&self->limits, &hardware, self, lock, -1, overcurrents};
    const mv_guard_listener listener = {mv_runtime_host(test_runtime()), deliver, self};
    g_autoptr(mv_guard) guard = mv_guard_new(&setup, &listener, MV_GUARD_MEASURES);
    const size_t size = count * ELECTRODES * sizeof *points;
    g_autofree mv_points_request *request = g_malloc(sizeof *request + size);
    *request = (mv_points_request){.count = count, .deadline = INT64_MAX};
    memcpy(request->volts, points, size);
    MV_TRY(mv_guard_measure(guard, request, error));
    return mv_guard_park(guard, error);
}

static double *flatten(const json_t *rows) {
    double *numbers = g_new(double, json_array_size(rows) * ELECTRODES);
    for (size_t i = 0; i < json_array_size(rows) * ELECTRODES; i++) {
        const json_t *row = json_array_get(rows, i / ELECTRODES);
        numbers[i] =
            json_number_value(json_array_get(row, i % MIN(ELECTRODES, json_array_size(row))));
    }
    return numbers;
}

static void assert_rows(const void *actual, const json_t *rows) {
    g_autofree double *expected = flatten(rows);
    assert_true(json_array_size(rows) > 0);
    for (size_t i = 0; i < json_array_size(rows) * ELECTRODES; i++) {
        assert_close(((const double *)actual)[i], expected[i], 1e-12);
    }
}

static void check_vector(const json_t *vector, double clock) {
    mv_error error;
    g_autoptr(bench) self = bench_new();
    self->period = clock;
    self->limits.plateau_length = json_integer_value(json_object_get(vector, "plateau_length"));
    self->limits.slope_length = json_integer_value(json_object_get(vector, "slope_length"));
    const size_t count = json_array_size(json_object_get(vector, "points"));
    g_autofree double *points = flatten(json_object_get(vector, "points"));
    assert_ok(session(self, count, points, &error));

    /* With no slopes brains-py stays at the last point, whereas the guard parks. */
    const json_t *mask = json_object_get(vector, "generate_mask");
    assert_int_equal(self->mask->len, json_array_size(mask) + (self->limits.slope_length == 0));
    for (size_t i = 0; i < json_array_size(mask); i++) {
        assert_int_equal(self->mask->data[i], json_integer_value(json_array_get(mask, i)));
    }
    assert_rows(self->played->data, json_object_get(vector, "points_to_waveform"));
    assert_rows(self->delivered->data, json_object_get(vector, "points_to_plateaus"));

    g_autofree double *plateaus = flatten(json_object_get(vector, "plateaus_input"));
    for (size_t i = 0; i < count; i++) {
        mv_plateau_mean(plateaus + i * self->limits.plateau_length * ELECTRODES,
                        self->limits.plateau_length, ELECTRODES, points + i * ELECTRODES);
    }
    assert_rows(points, json_object_get(vector, "plateaus_to_points"));
}

static void waveforms_match_the_vectors(void **state) {
    json_t *vectors = test_vectors("waveform"), *vector;
    size_t i;
    json_array_foreach(json_object_get(vectors, "cases"), i, vector) {
        check_vector(vector, 0);
        check_vector(vector, 1e-6);
    }
    assert_int_equal(i, 8);
    json_decref(vectors);
}

static void draw_bench(bench *self, mv_random *random) {
    mv_limits *limits = &self->limits;
    self->period = mv_random_below(random, 2) ? 1e-6 : 0;
    self->reports = mv_random_below(random, 2);
    self->fault_rate = 2e-4;
    self->random.position = mv_random_bits(random);
    limits->max_step = 0.05 * (double)(1 + mv_random_below(random, 6));
    limits->max_slew = self->period ? mv_random_between(random, 5e4, 4e5) : 1e12;
    limits->plateau_length = 1 + mv_random_below(random, 3);
    limits->slope_length = mv_random_below(random, 8);
    for (size_t i = 0; i < ELECTRODES; i++) {
        const double low = mv_random_between(random, -2, 0.5);
        limits->ranges[i] = (mv_range){low, low + 0.1 * (double)(1 + mv_random_below(random, 20))};
        limits->park[i] = mv_random_between(random, low, limits->ranges[i].high);
        self->volts[i] = mv_random_between(random, -3, 3);
        limits->start[i] = self->reports ? NAN : self->volts[i];
    }
}

static void any_session_keeps_the_limits_reads_its_points_and_parks(void **state) {
    enum { POINTS = 12 };
    mv_error error;
    mv_random random = test_random("sessions");
    for (size_t round = 0; round < 1500; round++) {
        g_autoptr(bench) self = bench_new();
        draw_bench(self, &random);
        double points[POINTS][ELECTRODES];
        for (size_t i = 0; i < POINTS * ELECTRODES; i++) {
            const mv_range range = self->limits.ranges[i % ELECTRODES];
            const double choices[] = {range.low, range.high,
                                      mv_random_between(&random, range.low, range.high)};
            points[i / ELECTRODES][i % ELECTRODES] = choices[mv_random_below(&random, 3)];
        }
        assert_ok(session(self, POINTS, *points, &error));
        const size_t length = self->limits.plateau_length;
        assert_int_equal(self->delivered->len, POINTS * length * ELECTRODES);
        for (size_t i = 0; i < POINTS * length; i++) {
            assert_memory_equal(&g_array_index(self->delivered, double, i *ELECTRODES),
                                points[i / length], sizeof *points);
        }
        assert_memory_equal(self->volts, self->limits.park, sizeof self->volts);
    }
}

static void a_bad_point_stops_all_from_being_sent(void **state) {
    const double bad[] = {NAN, INFINITY, -INFINITY, 9.000001};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        mv_error error;
        g_autoptr(bench) self = bench_new();
        assert_refused(session(self, 2, (double[]){1, 1, 0, bad[i]}, &error), "electrode 1");
        assert_int_equal(self->played->len, 0);
    }
}

static void a_rounded_report_is_not_sent_back_out_of_range(void **state) {
    mv_error error;
    g_autoptr(bench) self = bench_new();
    self->limits.slope_length = 3;
    self->reports = true;
    self->volts[0] = 9.0001;
    assert_ok(session(self, 1, (double[]){0, 0}, &error));
    assert_true(g_array_index(self->played, double, 0) == 9);
}

static void the_gate_refuses_what_no_slope_should_hold(void **state) {
    mv_error error;
    g_autoptr(bench) self = bench_new();
    self->limits.max_step = 1;
    self->reports = true;
    self->volts[0] = 9.5;
    g_autofree mv_playback *drive = g_new(mv_playback, 1);
    mv_playback_init(drive, &(mv_playback_setup){&self->limits, &hardware, self, NULL, -1});
    assert_ok(mv_playback_connect(drive, &error));
    const double bad[][ELECTRODES] = {{9.6, 0}, {9, 1.01}, {9, NAN}};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_refused(mv_playback_send(drive, bad[i], false, &error), "the guard refused");
    }
    assert_int_equal(self->played->len, 0);
    mv_playback_clear(drive);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waveforms_match_the_vectors),
        cmocka_unit_test(any_session_keeps_the_limits_reads_its_points_and_parks),
        cmocka_unit_test(a_bad_point_stops_all_from_being_sent),
        cmocka_unit_test(a_rounded_report_is_not_sent_back_out_of_range),
        cmocka_unit_test(the_gate_refuses_what_no_slope_should_hold)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

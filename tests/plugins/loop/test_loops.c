/* The three loops, through the public API. */
#include "tests/support/support.h"
#include <matevo/loop.h>

static const char *const loops[] = {"while", "step", "scan", "{plugin: scan, keep: true}"};

typedef struct problem {
    double x; /* first, as the part that scan keeps */
    double limit;
    const char *name;
    int64_t steps, turns, saves;
    int64_t failing_step, stopping_turn; /* from 1; 0 for never */
    gulong step_microseconds;
} problem;

static bool condition(void *state) {
    const problem *p = state;
    return strcmp(p->name, "newton") == 0 ? fabs(p->x * p->x - 2) > p->limit : p->x < p->limit;
}

static mv_status body(void *state, mv_error *error) {
    problem *p = state;
    if (++p->steps == p->failing_step) {
        return mv_fail(error, MV_FAILED, "the body failed");
    }
    p->x = strcmp(p->name, "count") == 0    ? p->x + 1
           : strcmp(p->name, "double") == 0 ? 2 * p->x
                                            : (p->x + 2 / p->x) / 2;
    if (p->step_microseconds > 0) {
        g_usleep(p->step_microseconds);
    }
    return MV_OK;
}

static mv_status observe(void *state, bool save, mv_error *error) {
    problem *p = state;
    p->saves += save;
    return ++p->turns == p->stopping_turn ? mv_fail(error, MV_STOPPED, "stopped") : MV_OK;
}

static mv_loop_work work_on(problem *p, int64_t bound) {
    return (mv_loop_work){.size = sizeof(mv_loop_work),
                          .state = p,
                          .max_iterations = bound,
                          .condition = condition,
                          .body = body,
                          .observe = observe};
}

static mv_status run(const char *yaml, mv_loop_work work, int64_t *iterations, mv_error *error) {
    g_autoptr(mv_instance) loop = NULL;
    MV_TRY(mv_instance_open(test_runtime(), MV_LOOP, yaml, NULL, &loop, error));
    return mv_loop_run(loop, &work, iterations, error);
}

static void match_the_vectors(void **state) {
    static const char *const strategies[][2] = {
        {"python", "step"}, {"python", "{unroll: true, jit: false}"},
        {"scan", "scan"},   {"scan", "{unroll: true, jit: true}"},
        {"lax", "while"},   {"lax", "{unroll: false, jit: true}"}};
    mv_error error;
    json_t *vectors = test_vectors("loop"), *entry;
    size_t index;
    json_array_foreach(json_object_get(vectors, "cases"), index, entry) {
        for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++) {
            problem p = {0};
            json_int_t bound, expected_iterations;
            double expected;
            assert_false(json_unpack(entry, "{s:s s:F s:F s:I s:{s:I s:F}}", "problem", &p.name,
                                     "init", &p.x, "limit", &p.limit, "maxiter", &bound,
                                     strategies[i][0], "iterations", &expected_iterations, "value",
                                     &expected));
            int64_t iterations = -1;
            assert_ok(run(strategies[i][1], work_on(&p, bound), &iterations, &error));
            assert_int_equal(iterations, expected_iterations);
            assert_close(p.x, expected, 0);
        }
    }
    assert_int_equal(index, 15);
    json_decref(vectors);
}

static void flags_choose_the_loop(void **state) {
    static const char *const choices[][2] = {{"{unroll: true, jit: false}", "step"},
                                             {"{unroll: true, jit: true}", "scan"},
                                             {"{unroll: false, jit: true}", "while"}};
    mv_error error;
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_autoptr(mv_instance) loop = NULL;
        assert_ok(mv_instance_open(test_runtime(), MV_LOOP, choices[i][0], NULL, &loop, &error));
        assert_string_equal(loop->plugin->name, choices[i][1]);
        assert_int_equal(mv_loop_of(loop)->lock_step, strcmp(choices[i][1], "scan") == 0);
    }
    assert_refused(run("{unroll: false, jit: false}", (mv_loop_work){0}, NULL, &error),
                   "cannot both be false");
}

static void all_end_at_the_limit_or_the_bound(void **state) {
    mv_error error;
    mv_random stream = test_random("loops");
    for (int trial = 0; trial < 100; trial++) {
        const int64_t limit = (int64_t)mv_random_below(&stream, 40);
        const int64_t bound = trial == 0 ? INT64_MAX : (int64_t)mv_random_below(&stream, 44) - 4;
        for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
            problem p = {.name = "count", .limit = (double)limit};
            mv_loop_work work = work_on(&p, bound);
            work.observe = trial % 2 ? observe : NULL;
            int64_t iterations = -1;
            assert_ok(run(loops[i], work, &iterations, &error));
            assert_int_equal(iterations, CLAMP(bound, 0, limit));
            assert_int_equal(p.steps, iterations);
        }
    }
}

static void a_failure_ends_the_loop_and_is_not_counted(void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        mv_error error;
        problem p = {.name = "count", .limit = 10, .failing_step = 4};
        int64_t iterations = -1;
        assert_int_equal(run(loops[i], work_on(&p, 10), &iterations, &error), MV_FAILED);
        assert_string_equal(error.message, "the body failed");
        assert_int_equal(iterations, 3);
    }
}

static void only_step_saves_after_every_iteration(void **state) {
    enum { STEPS = 100000 };
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        mv_error error;
        problem p = {.name = "count", .limit = STEPS};
        int64_t iterations = -1;
        assert_ok(run(loops[i], work_on(&p, STEPS), &iterations, &error));
        const bool each = strcmp(loops[i], "step") == 0;
        assert_int_equal(p.saves, each ? STEPS : 0);
        assert_int_equal(p.turns == STEPS, each);
    }
}

static void the_host_can_stop_any_loop(void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        mv_error error;
        problem p = {.name = "count", .limit = 1e9, .stopping_turn = 2, .step_microseconds = 1000};
        int64_t iterations = -1;
        assert_int_equal(run(loops[i], work_on(&p, 5000), &iterations, &error), MV_STOPPED);
        assert_int_equal(iterations, p.steps);
    }
}

static void scan_keeps_every_slot_when_asked(void **state) {
    static const double iterates[] = {2, 4, 8, 8, 8, 0}, nothing[6] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        mv_error error;
        problem p = {.name = "double", .x = 1, .limit = 5};
        double kept[6] = {0};
        mv_loop_work work = work_on(&p, 5);
        work.kept = kept;
        work.state_size = sizeof p.x;
        int64_t iterations = -1;
        assert_ok(run(loops[i], work, &iterations, &error));
        assert_int_equal(iterations, 3);
        assert_memory_equal(kept, strstr(loops[i], "keep") ? iterates : nothing, sizeof kept);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(match_the_vectors),
                                       cmocka_unit_test(flags_choose_the_loop),
                                       cmocka_unit_test(all_end_at_the_limit_or_the_bound),
                                       cmocka_unit_test(a_failure_ends_the_loop_and_is_not_counted),
                                       cmocka_unit_test(only_step_saves_after_every_iteration),
                                       cmocka_unit_test(the_host_can_stop_any_loop),
                                       cmocka_unit_test(scan_keeps_every_slot_when_asked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

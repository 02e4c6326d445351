/* The conformance suite for loops. */
#include "core/cli/conformance/fenced.h"
#include "core/cli/conformance/plugin_test.h"
#include <matevo/loop.h>

#define NEVER INT64_MAX

typedef struct scenario {
    const char *name;
    int64_t bound, goal;
    int64_t failing_step; /* the body fails when so many steps are done */
    int64_t expected_steps;
} scenario;

/* The loop's state. `steps` comes first, as the part that a loop may keep. */
typedef struct counter {
    int64_t steps;
    const scenario *plan;
    const char *offence; /* the first call that should not have come */
    bool ended;          /* a call has returned another status than MV_OK */
} counter;

static bool condition(void *state) {
    const counter *count = state;
    return count->steps < count->plan->goal;
}

static mv_status body(void *state, mv_error *error) {
    counter *count = state;
    const char *offence = count->ended                         ? "after a call had failed"
                          : count->steps >= count->plan->bound ? "beyond max_iterations"
                          : !condition(state)                  ? "though the condition is false"
                                                               : NULL;
    count->offence = count->offence ? count->offence : offence;
    if (offence || count->steps == count->plan->failing_step) {
        count->ended = true;
        return mv_fail(error, MV_FAILED, "the test's body failed");
    }
    count->steps++;
    return MV_OK;
}

static mv_status observe_quietly(void *state, bool save, mv_error *error) {
    (void)state, (void)save, (void)error;
    return MV_OK;
}

static mv_loop_work work_on(counter *count) {
    return (mv_loop_work){.size = sizeof(mv_loop_work),
                          .state = count,
                          .max_iterations = count->plan->bound,
                          .condition = condition,
                          .body = body,
                          .observe = observe_quietly};
}

/* Runs the work, and checks what must hold however it ends. */
static mv_status run(mv_plugin_test *test, const mv_instance *loop, const mv_loop_work *work,
                     mv_status *outcome, mv_error *error) {
    const counter *count = work->state;
    const char *name = count->plan->name;
    int64_t iterations = -1;
    mv_plugin_test_enter(test, "`run` (%s)", name);
    *outcome = mv_loop_run(loop, work, &iterations, error);
    if (count->offence) {
        return mv_fail(error, MV_FAILED, "%s, it ran the body %s", name, count->offence);
    }
    if (!count->ended) {
        MV_TRY(mv_plugin_test_expect_ok(test, *outcome, error));
    } else if (*outcome == MV_OK) {
        return mv_fail(error, MV_FAILED, "%s, it returned MV_OK; pass the status on", name);
    }
    if (iterations != count->steps) {
        return mv_fail(error, MV_FAILED,
                       "%s, the body completed %" G_GINT64_FORMAT " times, but `iterations` is "
                       "%" G_GINT64_FORMAT "; set it however the loop ends",
                       name, count->steps, iterations);
    }
    return MV_OK;
}

/* Each scenario runs twice in one instance: with the optional members of the work, and without. */
static mv_status play(mv_plugin_test *test, const scenario *plans, size_t count, mv_error *error) {
    const mv_instance *loop;
    MV_TRY(mv_plugin_test_open(test, MV_LOOP, NULL, &loop, error));
    for (size_t i = 0; i < 2 * count; i++) {
        const scenario *plan = &plans[i % count];
        counter state = {.plan = plan};
        mv_loop_work work = work_on(&state);
        if (i < count) {
            work.state_size = sizeof state.steps;
            work.kept = mv_fenced_new("kept", (size_t)MAX(plan->bound, 0) * work.state_size);
        } else {
            work.observe = NULL;
        }
        mv_status outcome;
        MV_TRY(run(test, loop, &work, &outcome, error));
        if (state.steps != plan->expected_steps) {
            return mv_fail(error, MV_FAILED,
                           "%s, it ran the body %" G_GINT64_FORMAT " times, not %" G_GINT64_FORMAT,
                           plan->name, state.steps, plan->expected_steps);
        }
    }
    return MV_OK;
}

static mv_status check_create(mv_plugin_test *test, mv_error *error) {
    const mv_instance *loop;
    return mv_plugin_test_open(test, MV_LOOP, NULL, &loop, error);
}

static mv_status check_bounds(mv_plugin_test *test, mv_error *error) {
    static const scenario plans[] = {{"with a bound of 1", 1, NEVER, NEVER, 1},
                                     {"with a bound of 1000", 1000, NEVER, NEVER, 1000},
                                     {"with a bound of 0", 0, NEVER, NEVER, 0},
                                     {"with a negative bound", -3, NEVER, NEVER, 0}};
    return play(test, plans, G_N_ELEMENTS(plans), error);
}

static mv_status check_condition(mv_plugin_test *test, mv_error *error) {
    static const scenario plans[] = {{"with a condition that lasts 7 steps", 100, 7, NEVER, 7},
                                     {"with a condition that never holds", 100, 0, NEVER, 0}};
    return play(test, plans, G_N_ELEMENTS(plans), error);
}

static mv_status check_failure(mv_plugin_test *test, mv_error *error) {
    static const scenario plans[] = {{"with a body that fails after 5 steps", 100, NEVER, 5, 5},
                                     {"with a body that fails at once", 100, NEVER, 0, 0}};
    return play(test, plans, G_N_ELEMENTS(plans), error);
}

static mv_status slow_body(void *state, mv_error *error) {
    g_usleep(G_TIME_SPAN_MILLISECOND);
    return body(state, error);
}

static mv_status observe_and_stop(void *state, bool save, mv_error *error) {
    (void)save;
    ((counter *)state)->ended = true;
    return mv_fail(error, MV_STOPPED, "the test's host asked to stop");
}

static mv_status check_stop(mv_plugin_test *test, mv_error *error) {
    static const scenario plan = {"with a host that asks to stop", 2000, NEVER, NEVER, 0};
    counter state = {.plan = &plan};
    mv_loop_work work = work_on(&state);
    work.body = slow_body;
    work.observe = observe_and_stop;
    const mv_instance *loop;
    mv_status outcome;
    MV_TRY(mv_plugin_test_open(test, MV_LOOP, NULL, &loop, error));
    MV_TRY(run(test, loop, &work, &outcome, error));
    if (state.steps == plan.bound) {
        return mv_plugin_test_doubt(
            test, error,
            "it did not call `observe` in 2 s, so runs would show no progress "
            "and write no checkpoints");
    }
    if (outcome != MV_STOPPED) {
        return mv_fail(error, MV_FAILED, "`observe` returned MV_STOPPED, and `run` another status");
    }
    return MV_OK;
}

const mv_check mv_loop_checks[] = {
    {"create", "an instance can be made and closed", check_create, true},
    {"bounds", "it runs exactly max_iterations steps, if nothing stops it", check_bounds, false},
    {"condition", "it tests before each step", check_condition, false},
    {"failure", "a failing body ends it, with the steps counted", check_failure, false},
    {"observer", "the host gets turns, and can stop it", check_stop, false},
    {0}};

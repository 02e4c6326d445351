#include "core/cli/conformance/supervisor.h"

#include "core/cli/conformance/fenced.h"
#include "core/cli/conformance/plugin_test.h"
#include <errno.h>
#include <matevo/backend.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 2000 };

/* Shared by the supervisor and its children. After a crash a new child goes on from `position`. */
typedef struct progress_record {
    atomic_size_t position;
    const mv_check *check;       /* in hand; NULL between checks */
    size_t tally[MV_BROKEN + 1]; /* by outcome */
    bool over;
    bool refused; /* the file or the options cannot be tested at all */
    mv_error error;
    mv_last_words last_words;
} progress_record;

static const mv_check *suite_of(const mv_plugin *plugin) {
    static const mv_check *const suites[] = {
        [MV_MODEL] = mv_model_checks,         [MV_BACKEND] = mv_backend_checks,
        [MV_CRITERION] = mv_criterion_checks, [MV_OPTIMIZER] = mv_optimizer_checks,
        [MV_HASHER] = mv_hasher_checks,       [MV_LOOP] = mv_loop_checks};
    const bool hardware =
        plugin->kind == MV_BACKEND && mv_plugin_extension(plugin, MV_HARDWARE_EXTENSION);
    return hardware ? mv_hardware_checks : suites[plugin->kind];
}

static void record(progress_record *state, mv_check_outcome outcome, const char *text) {
    static const char *const words[] = {
        [MV_PASSED] = "ok", [MV_SKIPPED] = "skip", [MV_DOUBTED] = "warn", [MV_BROKEN] = "FAIL"};
    printf("%-4s  %-12s  %s\n", words[outcome], state->check->name, text);
    fflush(stdout);
    state->tally[outcome]++;
    state->over = outcome == MV_BROKEN && state->check->essential;
    state->check = NULL;
    state->position++;
}

static void run_check(progress_record *state, mv_plugin_test *test, const mv_check *check) {
    state->check = check;
    *state->error.message = '\0';
    const mv_status status = mv_plugin_test_run(test, check, &state->error);
    if (status == MV_BAD_INPUT && check->essential) {
        if (test->plugin) {
            mv_error_set(&state->error, "%s\nGive the plugin's options as --set %s.NAME=VALUE",
                         state->error.message, mv_kind_name(test->plugin->kind));
        }
        state->refused = true;
        state->check = NULL;
        state->over = true;
    } else {
        const mv_check_outcome outcome = status == MV_OK ? test->outcome : MV_BROKEN;
        record(state, outcome, outcome == MV_PASSED ? check->promise : state->error.message);
    }
}

/* The child's work. */
static void run_checks(progress_record *state, mv_plugin_test *test) {
    size_t position = 0;
    for (const mv_check *check = mv_general_checks; check->name && !state->over; check++) {
        if (position++ == state->position) {
            run_check(state, test, check);
        } else if (check->essential) { /* passed before the crash; the test needs what it loads */
            state->over = mv_plugin_test_run(test, check, &state->error) != MV_OK;
        }
    }
    const mv_check *suite = test->plugin ? suite_of(test->plugin) : NULL;
    for (const mv_check *check = suite; check && check->name && !state->over; check++) {
        if (position++ == state->position) {
            run_check(state, test, check);
        }
    }
    state->over = true;
    mv_config_free(test->config);
    mv_plugin_test_enter(test, "the clean-up at exit");
}

/* False if one check outlasts the timeout; the child is then killed. */
static bool await_child(const progress_record *state, pid_t child, double timeout, int *ending) {
    g_autoptr(GTimer) timer = g_timer_new();
    size_t position = state->position;
    while (waitpid(child, ending, WNOHANG) == 0) {
        if (position != state->position) {
            position = state->position;
            g_timer_start(timer);
        } else if (g_timer_elapsed(timer, NULL) > timeout) {
            kill(child, SIGKILL);
            waitpid(child, ending, 0);
            return false;
        }
        g_usleep(POLL_MICROSECONDS);
    }
    return true;
}

static char *explain_ending(const mv_last_words *words, bool in_time, double timeout, int ending) {
    if (!in_time) {
        return g_strdup_printf("it hangs in %s: stopped after %g s; if it is only slow, raise "
                               "--timeout",
                               words->call, timeout);
    }
    if (WIFSIGNALED(ending)) {
        return g_strdup_printf("it crashed in %s with signal %d (%s)%s%s", words->call,
                               WTERMSIG(ending), g_strsignal(WTERMSIG(ending)),
                               *words->fault ? ": " : "", words->fault);
    }
    return g_strdup_printf("it ended the process in %s, with exit status %d; a plugin must return "
                           "mv_fail(...) and never call exit",
                           words->call, WEXITSTATUS(ending));
}

static mv_status run_child(progress_record *state, mv_plugin_test *test, double timeout,
                           mv_error *error) {
    static const mv_check process = {.name = "process", .essential = true};
    state->last_words = (mv_last_words){0};
    fflush(NULL);
    const pid_t child = fork();
    if (child < 0) {
        return mv_fail(error, MV_FAILED, "cannot start a process: %s", g_strerror(errno));
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        mv_fenced_watch(state->last_words.fault, sizeof state->last_words.fault);
        run_checks(state, test);
        exit(EXIT_SUCCESS);
    }
    int ending = 0;
    const bool in_time = await_child(state, child, timeout, &ending);
    if (!in_time || ending != 0 || !state->over) {
        g_autofree char *why = explain_ending(&state->last_words, in_time, timeout, ending);
        state->check = state->check ? state->check : &process;
        record(state, MV_BROKEN, why);
    }
    return MV_OK;
}

static mv_status run_suite(progress_record *state, mv_plugin_test *test, double timeout,
                           mv_error *error) {
    while (!state->over) {
        MV_TRY(run_child(state, test, timeout, error));
    }
    if (state->refused) {
        *error = state->error;
        return MV_BAD_INPUT;
    }
    const size_t *tally = state->tally;
    printf("%zu passed, %zu failed, %zu warned, %zu skipped\n", tally[MV_PASSED], tally[MV_BROKEN],
           tally[MV_DOUBTED], tally[MV_SKIPPED]);
    fflush(stdout);
    return tally[MV_BROKEN] ? mv_fail(error, MV_FAILED, "%s does not conform", test->path) : MV_OK;
}

mv_status mv_supervise_checks(mv_runtime *runtime, const char *path, const char *const *overrides,
                              double timeout, mv_error *error) {
    progress_record *state =
        mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (state == MAP_FAILED) {
        return mv_fail_memory(error);
    }
    mv_plugin_test test = {
        .runtime = runtime, .path = path, .overrides = overrides, .last_words = &state->last_words};
    const mv_status status = run_suite(state, &test, timeout, error);
    munmap(state, sizeof *state);
    return status;
}

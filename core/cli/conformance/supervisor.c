#include "core/cli/conformance/supervisor.h"

#include "core/cli/conformance/exam.h"
#include "core/cli/conformance/fenced.h"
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
typedef struct ledger {
    atomic_size_t position;
    const mv_check *check;       /* in hand; NULL between checks */
    size_t tally[MV_BROKEN + 1]; /* by verdict */
    bool over;
    bool refused; /* the file or the options cannot be tested at all */
    mv_error error;
    mv_last_words last_words;
} ledger;

static const mv_check *suite_of(const mv_plugin *plugin) {
    static const mv_check *const suites[] = {
        [MV_MODEL] = mv_model_checks,         [MV_BACKEND] = mv_backend_checks,
        [MV_CRITERION] = mv_criterion_checks, [MV_OPTIMIZER] = mv_optimizer_checks,
        [MV_HASHER] = mv_hasher_checks,       [MV_LOOP] = mv_loop_checks};
    const bool hardware =
        plugin->kind == MV_BACKEND && mv_plugin_extension(plugin, MV_HARDWARE_EXTENSION);
    return hardware ? mv_hardware_checks : suites[plugin->kind];
}

static void record(ledger *book, mv_verdict verdict, const char *text) {
    static const char *const words[] = {
        [MV_PASSED] = "ok", [MV_SKIPPED] = "skip", [MV_DOUBTED] = "warn", [MV_BROKEN] = "FAIL"};
    printf("%-4s  %-12s  %s\n", words[verdict], book->check->name, text);
    fflush(stdout);
    book->tally[verdict]++;
    book->over = verdict == MV_BROKEN && book->check->essential;
    book->check = NULL;
    book->position++;
}

static void run_check(ledger *book, mv_exam *exam, const mv_check *check) {
    book->check = check;
    *book->error.message = '\0';
    const mv_status status = mv_exam_run(exam, check, &book->error);
    if (status == MV_BAD_INPUT && check->essential) {
        if (exam->plugin) {
            mv_error_set(&book->error, "%s\nGive the plugin's options as --set %s.NAME=VALUE",
                         book->error.message, mv_kind_name(exam->plugin->kind));
        }
        book->refused = true;
        book->check = NULL;
        book->over = true;
    } else {
        const mv_verdict verdict = status == MV_OK ? exam->verdict : MV_BROKEN;
        record(book, verdict, verdict == MV_PASSED ? check->promise : book->error.message);
    }
}

/* The child's work. */
static void run_checks(ledger *book, mv_exam *exam) {
    size_t position = 0;
    for (const mv_check *check = mv_general_checks; check->name && !book->over; check++) {
        if (position++ == book->position) {
            run_check(book, exam, check);
        } else if (check->essential) { /* passed before the crash; the exam needs what it loads */
            book->over = mv_exam_run(exam, check, &book->error) != MV_OK;
        }
    }
    const mv_check *suite = exam->plugin ? suite_of(exam->plugin) : NULL;
    for (const mv_check *check = suite; check && check->name && !book->over; check++) {
        if (position++ == book->position) {
            run_check(book, exam, check);
        }
    }
    book->over = true;
    mv_config_free(exam->config);
    mv_exam_enter(exam, "the clean-up at exit");
}

/* False if one check outlasts the timeout; the child is then killed. */
static bool await_child(const ledger *book, pid_t child, double timeout, int *ending) {
    g_autoptr(GTimer) timer = g_timer_new();
    size_t position = book->position;
    while (waitpid(child, ending, WNOHANG) == 0) {
        if (position != book->position) {
            position = book->position;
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

static mv_status run_child(ledger *book, mv_exam *exam, double timeout, mv_error *error) {
    static const mv_check process = {.name = "process", .essential = true};
    book->last_words = (mv_last_words){0};
    fflush(NULL);
    const pid_t child = fork();
    if (child < 0) {
        return mv_fail(error, MV_FAILED, "cannot start a process: %s", g_strerror(errno));
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        mv_fenced_watch(book->last_words.fault, sizeof book->last_words.fault);
        run_checks(book, exam);
        exit(EXIT_SUCCESS);
    }
    int ending = 0;
    const bool in_time = await_child(book, child, timeout, &ending);
    if (!in_time || ending != 0 || !book->over) {
        g_autofree char *why = explain_ending(&book->last_words, in_time, timeout, ending);
        book->check = book->check ? book->check : &process;
        record(book, MV_BROKEN, why);
    }
    return MV_OK;
}

static mv_status run_suite(ledger *book, mv_exam *exam, double timeout, mv_error *error) {
    while (!book->over) {
        MV_TRY(run_child(book, exam, timeout, error));
    }
    if (book->refused) {
        *error = book->error;
        return MV_BAD_INPUT;
    }
    const size_t *tally = book->tally;
    printf("%zu passed, %zu failed, %zu warned, %zu skipped\n", tally[MV_PASSED], tally[MV_BROKEN],
           tally[MV_DOUBTED], tally[MV_SKIPPED]);
    fflush(stdout);
    return tally[MV_BROKEN] ? mv_fail(error, MV_FAILED, "%s does not conform", exam->path) : MV_OK;
}

mv_status mv_supervise_checks(mv_runtime *runtime, const char *path, const char *const *overrides,
                              double timeout, mv_error *error) {
    ledger *book =
        mmap(NULL, sizeof *book, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (book == MAP_FAILED) {
        return mv_fail_memory(error);
    }
    mv_exam exam = {
        .runtime = runtime, .path = path, .overrides = overrides, .last_words = &book->last_words};
    const mv_status status = run_suite(book, &exam, timeout, error);
    munmap(book, sizeof *book);
    return status;
}

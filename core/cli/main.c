/* The runner: picks a subcommand, and turns its status into a message and an exit status. */
#include "common/system/openblas_kernels.h"
#include "common/system/text.h"
#include "core/cli/arguments.h"
#include "core/cli/console.h"
#include <errno.h>
#include <matevo/cluster.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_SIGNAL_BASE = 128, WORKER_PATIENCE_SECONDS = 3 };

static mv_runtime *volatile runtime_to_stop;
static volatile sig_atomic_t stop_signal;

static void request_stop(int number) {
    stop_signal = number;
    if (runtime_to_stop) {
        mv_runtime_request_stop(runtime_to_stop);
    }
}

static void stop_safely(mv_runtime *runtime) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    runtime_to_stop = runtime;
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction old;
        sigaction(signals[i], NULL, &old);
        if (signals[i] != SIGHUP || old.sa_handler != SIG_IGN) { /* nohup asks to carry on */
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = request_stop, .sa_flags = SA_RESTART},
                      NULL);
        }
    }
    /* A closed pipe or a file size limit must fail a write, not end the process. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static mv_status find_command(const char *name, const mv_command **command, mv_error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (size_t i = 0; (*command = mv_commands()[i]); i++) {
        if (strcmp((*command)->name, name) == 0) {
            return MV_OK;
        }
        g_ptr_array_add(names, (char *)(*command)->name);
    }
    g_autofree char *hint = mv_suggest(name, (const char *const *)names->pdata);
    return mv_fail(error, MV_BAD_INPUT, "unknown command '%s'%s", name, hint);
}

static mv_status invoke(const mv_command *command, mv_invocation *call, bool quiet,
                        mv_error *error) {
    mv_console console;
    const mv_observer observer = mv_console_open(&console, quiet);
    call->runtime = mv_runtime_new(mv_launch_rank() == 0 ? &observer : NULL);
    if (command->takes & MV_STOPS_SAFELY) {
        stop_safely(call->runtime);
    }
    mv_status status = MV_OK;
    if ((command->takes & MV_TAKES_CONFIG) == MV_TAKES_CONFIG) {
        status = mv_config_load(call->runtime, call->arguments[0], call->overrides, &call->config,
                                error);
    }
    if (status == MV_OK) {
        status = command->run(call, error);
    }
    mv_console_clear(&console);
    runtime_to_stop = NULL;
    mv_config_free(call->config);
    mv_runtime_free(call->runtime);
    return status;
}

static mv_status dispatch(char *const *words, mv_error *error) {
    const bool help = g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, words[0]);
    if (help && !words[1]) {
        mv_print_commands(stdout);
        return MV_OK;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("matevo " MV_VERSION);
        return MV_OK;
    }
    const mv_command *command;
    MV_TRY(find_command(words[help], &command, error));
    g_auto(mv_arguments) arguments = {.help = help};
    mv_invocation call = {.name = command->name};
    MV_TRY(mv_arguments_parse(command, words + help, &arguments, &call, error));
    if (arguments.help) {
        mv_print_command_help(command);
        return MV_OK;
    }
    return invoke(command, &call, arguments.quiet, error);
}

/* As `matevo eval ... | head` does, which is no failure. */
static bool reader_left(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, 0) == 1 && (output.revents & POLLERR);
}

int main(int count, char **words) {
    if (count < 2) {
        mv_print_commands(stderr);
        return MV_BAD_INPUT;
    }
    mv_choose_openblas_kernels();
    mv_error error = {"failed"};
    mv_status status = dispatch(words + 1, &error);
    if (status == MV_OK && (fflush(stdout) != 0 || ferror(stdout)) && !reader_left()) {
        status =
            mv_fail(&error, MV_FAILED, "cannot write to standard output: %s", g_strerror(errno));
    }
    if (status == MV_OK || status == MV_SERVED) {
        return EXIT_SUCCESS;
    }
    if (mv_launch_rank() > 0) {
        /* If rank 0 failed too, the launcher ends this rank meanwhile: one job, one message. */
        g_usleep((gulong)WORKER_PATIENCE_SECONDS * G_USEC_PER_SEC);
        mv_error_set(&error, "rank %zu: %s", mv_launch_rank(), error.message);
    }
    fprintf(stderr, "matevo: %s%s\n", status == MV_STOPPED ? "" : "error: ", error.message);
    if (status == MV_STOPPED) {
        return EXIT_SIGNAL_BASE + (stop_signal ? stop_signal : SIGTERM);
    }
    return status == MV_BAD_INPUT ? MV_BAD_INPUT : MV_FAILED;
}

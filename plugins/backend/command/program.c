#include "program.h"

#include "common/system/peer.h"
#include <gio/gfiledescriptorbased.h>
#include <inttypes.h>

struct command_program {
    const mv_host *host;
    const char *name;
    GSubprocess *process;
    mv_peer *peer;
    uint64_t number; /* of the last request */
    bool replied, warned;
};

static int descriptor_of(void *stream) {
    return g_file_descriptor_based_get_fd(G_FILE_DESCRIPTOR_BASED(stream));
}

mv_status command_program_start(const mv_host *host, const mv_value *words, const char *folder,
                                command_program **program, mv_error *error) {
    g_autofree const char **arguments = g_new0(const char *, words->count + 1);
    for (size_t i = 0; i < words->count; i++) {
        arguments[i] = words->items[i]->text;
    }
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
    g_subprocess_launcher_set_cwd(launcher, folder);
    g_autoptr(GError) cause = NULL;
    GSubprocess *process = g_subprocess_launcher_spawnv(launcher, arguments, &cause);
    if (!process) {
        return mv_fail_at(error, words, "%s%s", cause->message,
                          words->count == 1 && strchr(arguments[0], ' ')
                              ? "; there is no shell, so write a list: [program, argument]"
                              : "");
    }
    command_program *made = *program = g_new0(command_program, 1);
    made->host = host;
    made->name = arguments[0];
    made->process = process;
    made->peer = mv_peer_new(descriptor_of(g_subprocess_get_stdout_pipe(process)),
                             descriptor_of(g_subprocess_get_stdin_pipe(process)));
    return MV_OK;
}

void command_program_stop(command_program *program, double patience) {
    if (!program) {
        return;
    }
    g_output_stream_close(g_subprocess_get_stdin_pipe(program->process), NULL, NULL);
    const int64_t deadline = mv_deadline_in(patience);
    while (g_subprocess_get_identifier(program->process) && g_get_monotonic_time() < deadline) {
        g_usleep(1000);
    }
    g_subprocess_force_exit(program->process);
    g_subprocess_wait(program->process, NULL, NULL);
    mv_peer_free(program->peer);
    g_object_unref(program->process);
    g_free(program);
}

/* What follows `word` if the text starts with it, or else NULL. */
static char *after_word(char *text, const char *word) {
    if (!g_str_has_prefix(text, word)) {
        return NULL;
    }
    char *rest = text + strlen(word);
    return !*rest || g_ascii_isspace(*rest) ? g_strchug(rest) : NULL;
}

static void pass_over(command_program *program, const char *line) {
    if (!g_ascii_isdigit(*line) && !program->warned) {
        g_autofree char *shown = mv_line_excerpt(line);
        mv_log(program->host, MV_WARNING, "%s printed '%s', which is no reply; use stderr for that",
               program->name, shown);
        program->warned = true;
    }
}

/* Late replies carry an earlier number, and are passed over. */
static mv_line_result await_reply(command_program *program, const char *number, int64_t deadline,
                                  char **reply) {
    do {
        char *line;
        const mv_line_result result = mv_peer_read(program->peer, deadline, &line);
        if (result != MV_LINE_OK || (*reply = after_word(line, number))) {
            return result;
        }
        pass_over(program, line);
    } while (g_get_monotonic_time() < deadline);
    return MV_LINE_TIMED_OUT;
}

mv_status command_program_ask(command_program *program, const char *request, double timeout,
                              char **reply, mv_error *error) {
    const int64_t deadline = mv_deadline_in(timeout);
    g_autofree char *number = g_strdup_printf("%" PRIu64, ++program->number);
    g_autofree char *line = g_strconcat(number, " ", request, "\n", NULL);
    char *answer = "";
    program->replied = false;
    MV_TRY(mv_line_check(mv_peer_write(program->peer, line, deadline), program->name, line, error));
    MV_TRY(
        mv_line_check(await_reply(program, number, deadline, &answer), program->name, line, error));
    program->replied = true;
    *reply = after_word(answer, "ok");
    if (!*reply) {
        g_autofree char *shown = mv_line_excerpt(answer), *asked = mv_line_excerpt(line);
        return mv_fail(error, MV_FAILED, "%s replied '%s' to '%s'", program->name, shown, asked);
    }
    return MV_OK;
}

bool command_program_replied(const command_program *program) {
    return program->replied;
}

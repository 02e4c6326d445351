#include "common/system/peer.h"

#include <errno.h>
#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <poll.h>

enum { LONGEST_LINE = 65536, EXCERPT_LENGTH = 160 };

struct mv_peer {
    int input, output;
    GDataInputStream *lines;
    char *line;
};

mv_peer *mv_peer_new(int input, int output) {
    g_autoptr(GInputStream) bytes = g_unix_input_stream_new(input, FALSE);
    mv_peer *peer = g_new(mv_peer, 1);
    *peer = (mv_peer){input, output, g_data_input_stream_new(bytes), NULL};
    g_buffered_input_stream_set_buffer_size(G_BUFFERED_INPUT_STREAM(peer->lines), LONGEST_LINE);
    g_unix_set_fd_nonblocking(output, TRUE, NULL);
    return peer;
}

void mv_peer_free(mv_peer *peer) {
    g_object_unref(peer->lines);
    g_free(peer->line);
    g_free(peer);
}

int64_t mv_deadline_in(double seconds) {
    return g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC);
}

static bool wait_for(int descriptor, short event, int64_t deadline) {
    struct pollfd wanted = {descriptor, event, 0};
    int ready;
    do {
        const int64_t left = MAX(deadline - g_get_monotonic_time(), 0);
        ready = poll(&wanted, 1, (int)MIN((left + 999) / 1000, INT_MAX));
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}

/* GIO would wait for the end of a line for ever, and grow its buffer to hold it. */
static mv_line_result buffer_line(mv_peer *peer, int64_t deadline) {
    GBufferedInputStream *buffer = G_BUFFERED_INPUT_STREAM(peer->lines);
    for (;;) {
        size_t size;
        const void *held = g_buffered_input_stream_peek_buffer(buffer, &size);
        if (memchr(held, '\n', size)) {
            return MV_LINE_OK;
        }
        if (size == LONGEST_LINE) {
            g_input_stream_skip(G_INPUT_STREAM(buffer), size, NULL, NULL);
            return MV_LINE_TOO_LONG;
        }
        if (!wait_for(peer->input, POLLIN, deadline)) {
            return MV_LINE_TIMED_OUT;
        }
        if (g_buffered_input_stream_fill(buffer, -1, NULL, NULL) <= 0) {
            return MV_LINE_CLOSED;
        }
    }
}

mv_line_result mv_peer_read(mv_peer *peer, int64_t deadline, char **line) {
    for (size_t blanks = 0; blanks < LONGEST_LINE; blanks++) {
        const mv_line_result result = buffer_line(peer, deadline);
        if (result != MV_LINE_OK) {
            return result;
        }
        size_t length;
        g_free(peer->line);
        *line = peer->line = g_data_input_stream_read_line(peer->lines, &length, NULL, NULL);
        /* A zero byte would cut a garbled number short, and leave one that looks sound. */
        for (char *zero; (zero = memchr(*line, '\0', length));) {
            *zero = '\x7f';
        }
        if (*g_strstrip(*line)) {
            return MV_LINE_OK;
        }
    }
    return MV_LINE_TOO_LONG;
}

mv_line_result mv_peer_write(mv_peer *peer, const char *text, int64_t deadline) {
    for (size_t left = strlen(text); left > 0;) {
        const ssize_t sent = write(peer->output, text, left);
        if (sent > 0) {
            text += sent;
            left -= (size_t)sent;
        } else if (sent == 0 || (errno != EINTR && errno != EAGAIN)) {
            return MV_LINE_CLOSED;
        } else if (!wait_for(peer->output, POLLOUT, deadline)) {
            return MV_LINE_TIMED_OUT;
        }
    }
    return MV_LINE_OK;
}

mv_status mv_line_check(mv_line_result result, const char *name, const char *request,
                        mv_error *error) {
    static const char *const failures[] = {[MV_LINE_TIMED_OUT] = "gave no reply in time to",
                                           [MV_LINE_CLOSED] = "closed the connection at",
                                           [MV_LINE_TOO_LONG] = "gave an endless reply to"};
    if (result == MV_LINE_OK) {
        return MV_OK;
    }
    g_autofree char *shown = mv_line_excerpt(request);
    return mv_fail(error, MV_FAILED, "%s %s '%s'", name, failures[result], shown);
}

char *mv_line_excerpt(const char *line) {
    char *excerpt = g_strchomp(g_utf8_make_valid(line, (gssize)strnlen(line, EXCERPT_LENGTH)));
    for (char *letter = excerpt; *letter; letter++) {
        if (g_ascii_iscntrl(*letter)) {
            *letter = *letter == '\n' ? ';' : '?';
        }
    }
    return excerpt;
}

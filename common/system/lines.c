#include "common/system/lines.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { EXCERPT_LENGTH = 160 };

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

static bool may_retry(ssize_t result) {
    return result < 0 && (errno == EINTR || errno == EAGAIN);
}

static char *take_line(mv_line_reader *reader) {
    for (;;) {
        char *start = reader->buffer + reader->taken;
        char *end = memchr(start, '\n', reader->used - reader->taken);
        if (!end) {
            return NULL;
        }
        reader->taken += (size_t)(end - start) + 1;
        /* A zero byte would cut a garbled number short, and leave one that looks sound. */
        for (char *zero; (zero = memchr(start, '\0', (size_t)(end - start)));) {
            *zero = '\x7f';
        }
        *end = '\0';
        if (*g_strstrip(start)) {
            return start;
        }
    }
}

mv_line_result mv_line_read(mv_line_reader *reader, int64_t deadline, char **line) {
    for (bool first = true; !(*line = take_line(reader)); first = false) {
        reader->used -= reader->taken;
        memmove(reader->buffer, reader->buffer + reader->taken, reader->used);
        reader->taken = 0;
        if (reader->used == sizeof reader->buffer) {
            reader->used = 0;
            return MV_LINE_TOO_LONG;
        }
        if ((!first && g_get_monotonic_time() > deadline) ||
            !wait_for(reader->descriptor, POLLIN, deadline)) {
            return MV_LINE_TIMED_OUT;
        }
        const ssize_t got = read(reader->descriptor, reader->buffer + reader->used,
                                 sizeof reader->buffer - reader->used);
        if (got > 0) {
            reader->used += (size_t)got;
        } else if (!may_retry(got)) {
            return MV_LINE_CLOSED;
        }
    }
    return MV_LINE_OK;
}

mv_line_result mv_line_write(int descriptor, const char *text, int64_t deadline) {
    for (size_t left = strlen(text); left > 0;) {
        const ssize_t sent = write(descriptor, text, left);
        if (sent > 0) {
            text += sent;
            left -= (size_t)sent;
        } else if (!may_retry(sent)) {
            return MV_LINE_CLOSED;
        } else if (!wait_for(descriptor, POLLOUT, deadline)) {
            return MV_LINE_TIMED_OUT;
        }
    }
    return MV_LINE_OK;
}

mv_status mv_line_check(mv_line_result result, const char *peer, const char *request,
                        mv_error *error) {
    static const char *const failures[] = {[MV_LINE_TIMED_OUT] = "gave no reply in time to",
                                           [MV_LINE_CLOSED] = "closed the connection at",
                                           [MV_LINE_TOO_LONG] = "gave an endless reply to"};
    if (result == MV_LINE_OK) {
        return MV_OK;
    }
    g_autofree char *shown = mv_line_excerpt(request);
    return mv_fail(error, MV_FAILED, "%s %s '%s'", peer, failures[result], shown);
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

/* An instrument or a program that talks in lines over a socket, a pipe or a serial port: GIO's line
 * reader, with a limit on time and on length. */
#ifndef MV_COMMON_SYSTEM_PEER_H
#define MV_COMMON_SYSTEM_PEER_H

#include <glib.h>
#include <matevo/status.h>

typedef struct mv_peer mv_peer;

typedef enum mv_line_result {
    MV_LINE_OK,
    MV_LINE_TIMED_OUT,
    MV_LINE_CLOSED,
    MV_LINE_TOO_LONG
} mv_line_result;

/* The descriptors, which may be the same, stay the caller's. The process must ignore SIGPIPE. */
mv_peer *mv_peer_new(int input, int output);
void mv_peer_free(mv_peer *peer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_peer, mv_peer_free)

/* A time on GLib's monotonic clock. */
int64_t mv_deadline_in(double seconds);

/* The next line that is not blank, without the space around it; valid until the next call. What has
 * arrived of an unfinished line is kept. */
mv_line_result mv_peer_read(mv_peer *peer, int64_t deadline, char **line);
mv_line_result mv_peer_write(mv_peer *peer, const char *text, int64_t deadline);

/* Fails with MV_FAILED unless `result` is MV_LINE_OK, saying what `name` did about `request`. */
mv_status mv_line_check(mv_line_result result, const char *name, const char *request,
                        mv_error *error);

/* The start of a line, made safe to print in a message. */
char *mv_line_excerpt(const char *line);

#endif

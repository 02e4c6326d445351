/* Lines of text over a socket, a pipe or a serial port, with a limit on time and on length. */
#ifndef MV_COMMON_SYSTEM_LINES_H
#define MV_COMMON_SYSTEM_LINES_H

#include <glib.h>
#include <matevo/status.h>

#define MV_LONGEST_LINE 65536

typedef enum mv_line_result {
    MV_LINE_OK,
    MV_LINE_TIMED_OUT,
    MV_LINE_CLOSED,
    MV_LINE_TOO_LONG
} mv_line_result;

/* Start from {.descriptor = ...}; it must be non-blocking, and stays the caller's. */
typedef struct mv_line_reader {
    int descriptor;
    size_t used, taken;
    char buffer[MV_LONGEST_LINE];
} mv_line_reader;

/* A time on GLib's monotonic clock. */
int64_t mv_deadline_in(double seconds);

/* The next line that is not blank, without the space around it; valid until the next call. What has
 * arrived of an unfinished line is kept. */
mv_line_result mv_line_read(mv_line_reader *reader, int64_t deadline, char **line);

/* The process must ignore SIGPIPE. */
mv_line_result mv_line_write(int descriptor, const char *text, int64_t deadline);

/* Fails with MV_FAILED unless `result` is MV_LINE_OK, saying what `peer` did about `request`. */
mv_status mv_line_check(mv_line_result result, const char *peer, const char *request,
                        mv_error *error);

/* The start of a line, made safe to print in a message. */
char *mv_line_excerpt(const char *line);

#endif

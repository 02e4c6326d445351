/* Whole files in and out, with messages that name them. */
#ifndef MV_COMMON_SYSTEM_FILE_H
#define MV_COMMON_SYSTEM_FILE_H

#include <glib.h>
#include <matevo/status.h>

/* Refuses a file of more than `limit` bytes without reading it all. Failure is MV_BAD_INPUT. A zero
 * byte follows the contents. */
mv_status mv_file_read(const char *path, size_t limit, GBytes **contents, mv_error *error);

/* Replaces `path` atomically. If `durable`, the new contents also survive a power cut. */
mv_status mv_file_write(const char *path, const void *data, size_t size, bool durable,
                        mv_error *error);

/* Where the next contents of `path` wait to be renamed. The name is always the same, so that the
 * next write clears away what a killed process left. */
char *mv_file_draft(const char *path);

/* MV_FAILED, with the cause that errno holds. */
mv_status mv_file_fail_writing(const char *path, mv_error *error);

/* Makes what was written to a file, or a folder's list of files, survive a power cut. */
mv_status mv_file_sync(const char *path, mv_error *error);

/* An absolute path with no "..", and no symbolic link among its folders if they exist. */
char *mv_file_absolute(const char *path);

/* SHA-256, in hexadecimal. */
mv_status mv_file_digest(const char *path, char **digest, mv_error *error);

#endif

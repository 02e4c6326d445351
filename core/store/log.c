#include "core/store/log.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PENDING = 1 << 16 };

struct mv_log_file {
    char *path;
    GString *pending;
    uint64_t written;
};

mv_log_file *mv_log_file_new(const char *path) {
    mv_log_file *log = g_new(mv_log_file, 1);
    *log = (mv_log_file){.path = g_strdup(path), .pending = g_string_new(NULL)};
    return log;
}

void mv_log_file_free(mv_log_file *log) {
    if (log) {
        g_free(log->path);
        g_string_free(log->pending, TRUE);
        g_free(log);
    }
}

uint64_t mv_log_file_length(const mv_log_file *log) {
    return log->written + log->pending->len;
}

mv_status mv_log_file_append(mv_log_file *log, const void *data, size_t size, mv_error *error) {
    g_string_append_len(log->pending, data, (gssize)size);
    return log->pending->len < MOST_PENDING ? MV_OK : mv_log_file_flush(log, false, error);
}

static mv_status fail_writing(const mv_log_file *log, mv_error *error) {
    return mv_fail(error, MV_FAILED, "cannot write %s: %s", log->path, g_strerror(errno));
}

static mv_status cut_to_length(const mv_log_file *log, int file, mv_error *error) {
    struct stat info;
    if (fstat(file, &info) != 0) {
        return fail_writing(log, error);
    }
    if ((uint64_t)info.st_size < log->written) {
        return mv_fail(error, MV_FAILED,
                       "%s has lost data since it was written: put it back, or delete the "
                       "folder's checkpoint files so that the job starts again",
                       log->path);
    }
    const bool longer = (uint64_t)info.st_size > log->written;
    return longer && ftruncate(file, (off_t)log->written) != 0 ? fail_writing(log, error) : MV_OK;
}

static mv_status write_pending(mv_log_file *log, int file, bool durable, mv_error *error) {
    MV_TRY(cut_to_length(log, file, error));
    for (size_t done = 0; done < log->pending->len;) {
        const ssize_t count = write(file, log->pending->str + done, log->pending->len - done);
        if (count < 0) {
            const mv_status status = fail_writing(log, error);
            cut_to_length(log, file, &(mv_error){0}); /* so that no half row is left */
            return status;
        }
        done += (size_t)count;
    }
    log->written += log->pending->len;
    g_string_truncate(log->pending, 0);
    return durable && fdatasync(file) != 0 ? fail_writing(log, error) : MV_OK;
}

/* The file is closed between flushes, because a run with many repeats has a log for each. */
mv_status mv_log_file_flush(mv_log_file *log, bool durable, mv_error *error) {
    const int file = open(log->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) {
        return fail_writing(log, error);
    }
    const mv_status status = write_pending(log, file, durable, error);
    return close(file) != 0 && status == MV_OK ? fail_writing(log, error) : status;
}

void mv_log_file_transfer(mv_log_file *log, mv_state *state) {
    uint64_t length = mv_log_file_length(log);
    MV_STATE_FIELD(state, length);
    if (state->loading) {
        log->written = length;
        g_string_truncate(log->pending, 0);
    }
}

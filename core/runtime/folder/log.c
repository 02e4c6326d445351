#include "core/runtime/folder/log.h"

#include "common/system/file.h"
#include <fcntl.h>
#include <unistd.h>

enum { MOST_PENDING = 1 << 16, TAIL_SIZE = 32 };

/* The last bytes show whether a file has been cut, or saved again by a spreadsheet. */
typedef struct log_end {
    uint64_t length;
    char tail[TAIL_SIZE];
} log_end;

struct mv_log_file {
    char *path;
    GString *pending;
    log_end written;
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
    return log->written.length + log->pending->len;
}

mv_status mv_log_file_append(mv_log_file *log, const void *data, size_t size, mv_error *error) {
    g_string_append_len(log->pending, data, (gssize)size);
    return log->pending->len < MOST_PENDING ? MV_OK : mv_log_file_flush(log, false, error);
}

static log_end end_with_pending(const mv_log_file *log) {
    log_end end = {.length = mv_log_file_length(log)};
    const size_t fresh = MIN(log->pending->len, TAIL_SIZE);
    memcpy(end.tail, log->written.tail + fresh, TAIL_SIZE - fresh);
    memcpy(end.tail + TAIL_SIZE - fresh, log->pending->str + log->pending->len - fresh, fresh);
    return end;
}

static mv_status cut_to_length(const mv_log_file *log, int file, mv_error *error) {
    const off_t length = (off_t)log->written.length, size = MIN(length, TAIL_SIZE);
    char tail[TAIL_SIZE] = {0};
    if (pread(file, tail + TAIL_SIZE - size, (size_t)size, length - size) != size ||
        memcmp(tail, log->written.tail, TAIL_SIZE) != 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s has lost data or been edited since it was written: put it back, or "
                       "delete the folder's checkpoint files so that the job starts again",
                       log->path);
    }
    const bool longer = lseek(file, 0, SEEK_END) > length;
    return longer && ftruncate(file, length) != 0 ? mv_file_fail_writing(log->path, error) : MV_OK;
}

static mv_status write_pending(mv_log_file *log, int file, bool durable, mv_error *error) {
    MV_TRY(cut_to_length(log, file, error));
    for (size_t done = 0; done < log->pending->len;) {
        const ssize_t count = write(file, log->pending->str + done, log->pending->len - done);
        if (count < 0) {
            const mv_status status = mv_file_fail_writing(log->path, error);
            cut_to_length(log, file, &(mv_error){0}); /* so that no half row is left */
            return status;
        }
        done += (size_t)count;
    }
    log->written = end_with_pending(log);
    g_string_truncate(log->pending, 0);
    return durable && fdatasync(file) != 0 ? mv_file_fail_writing(log->path, error) : MV_OK;
}

/* The file is closed between flushes, because a run with many repeats has a log for each. */
mv_status mv_log_file_flush(mv_log_file *log, bool durable, mv_error *error) {
    const int file = open(log->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) {
        return mv_file_fail_writing(log->path, error);
    }
    const mv_status status = write_pending(log, file, durable, error);
    return close(file) != 0 && status == MV_OK ? mv_file_fail_writing(log->path, error) : status;
}

void mv_log_file_transfer(mv_log_file *log, mv_state *state) {
    log_end end = end_with_pending(log);
    MV_STATE_FIELD(state, end);
    if (state->loading) {
        log->written = end;
        g_string_truncate(log->pending, 0);
    }
}

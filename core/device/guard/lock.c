#include "core/device/guard/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT = 1, POLL_MICROSECONDS = 10000, GRACE_POLLS = 20, ORPHAN_POLLS = 6000 };

typedef struct stored_record {
    uint32_t format, state, electrodes;
    int32_t holder, mover; /* runners: the last to take the lock, and to move the outputs */
    uint32_t reserved;
    double volts[MV_MAX_ELECTRODES];
} stored_record;

struct mv_lock {
    GArray *files; /* descriptors */
    pid_t runner;
    mv_outputs_record found;
    mv_outputs_state durable;
};

static size_t stored_size(const stored_record *record) {
    return offsetof(stored_record, volts) + record->electrodes * sizeof(double);
}

static stored_record read_record(int file) {
    stored_record record = {0};
    const ssize_t size = pread(file, &record, sizeof record, 0);
    const bool whole = record.format == FORMAT && record.state <= MV_OUTPUTS_LIVE &&
                       size >= (ssize_t)stored_size(&record);
    return whole ? record : (stored_record){.format = FORMAT};
}

static mv_status write_record(int file, const stored_record *record, bool durable,
                              mv_error *error) {
    const size_t size = stored_size(record);
    if (pwrite(file, record, size, 0) != (ssize_t)size || (durable && fdatasync(file) != 0)) {
        return mv_fail(error, MV_FAILED, "cannot write the instrument's lock file: %s",
                       g_strerror(errno));
    }
    return MV_OK;
}

/* The default folder is open to all users, and outlasts a restart. */
static char *path_of(const char *name) {
    const char *folder = g_getenv("MATEVO_LOCK_DIR");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    return g_strdup_printf("%s/matevo-instrument-%.24s.lock",
                           folder && *folder ? folder : "/var/tmp", digest);
}

/* In a shared folder Linux refuses O_CREAT for another user's file, so opening is a second step. */
static mv_status open_shared(const char *path, int *file, mv_error *error) {
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
    *file = open(path, flags | O_CREAT | O_EXCL, 0666);
    if (*file >= 0) {
        fchmod(*file, 0666);
    } else if (errno == EEXIST) {
        *file = open(path, flags);
    }
    if (*file < 0) {
        return mv_fail(error, MV_FAILED,
                       "cannot open the lock file %s: %s (MATEVO_LOCK_DIR names another folder)",
                       path, g_strerror(errno));
    }
    return MV_OK;
}

static mv_status acquire(int file, const char *name, mv_error *error) {
    for (size_t polls = 0; flock(file, LOCK_EX | LOCK_NB) != 0; polls++) {
        if (errno != EWOULDBLOCK) {
            return mv_fail(error, MV_FAILED, "cannot lock %s: %s", name, g_strerror(errno));
        }
        const pid_t holder = read_record(file).holder;
        const bool orphan = holder > 0 && kill(holder, 0) != 0 && errno == ESRCH;
        if (polls >= (orphan ? ORPHAN_POLLS : GRACE_POLLS)) {
            return mv_fail(error, MV_FAILED, "%s is in use by another run (process %d%s)", name,
                           holder, orphan ? ", whose guard is still parking the outputs" : "");
        }
        g_usleep(POLL_MICROSECONDS);
    }
    return MV_OK;
}

static mv_status add_file(mv_lock *lock, const char *name, mv_error *error) {
    g_autofree char *path = path_of(name);
    int file;
    MV_TRY(open_shared(path, &file, error));
    g_array_append_val(lock->files, file);
    MV_TRY(acquire(file, name, error));

    stored_record record = read_record(file);
    if (record.state > lock->found.state) { /* the most worrying of the records counts */
        lock->found.state = record.state;
        lock->found.own = record.mover == lock->runner;
        lock->found.electrodes = record.electrodes;
        memcpy(lock->found.volts, record.volts, sizeof record.volts);
    }
    record.holder = lock->runner;
    return write_record(file, &record, false, error);
}

mv_status mv_lock_take(const char *const *names, pid_t runner, mv_lock **lock, mv_error *error) {
    g_autoptr(mv_lock) made = g_new0(mv_lock, 1);
    made->files = g_array_new(FALSE, FALSE, sizeof(int));
    made->runner = runner;
    for (; *names; names++) {
        if (!g_strv_contains(names + 1, *names)) {
            MV_TRY(add_file(made, *names, error));
        }
    }
    *lock = g_steal_pointer(&made);
    return MV_OK;
}

void mv_lock_free(mv_lock *lock) {
    if (!lock) {
        return;
    }
    for (guint i = 0; i < lock->files->len; i++) {
        close(g_array_index(lock->files, int, i));
    }
    g_array_unref(lock->files);
    g_free(lock);
}

const mv_outputs_record *mv_lock_found(const mv_lock *lock) {
    return &lock->found;
}

mv_status mv_lock_record(mv_lock *lock, mv_outputs_state state, const double *volts,
                         size_t electrodes, mv_error *error) {
    stored_record record = {.format = FORMAT,
                            .state = state,
                            .electrodes = (uint32_t)electrodes,
                            .holder = lock->runner,
                            .mover = lock->runner};
    memcpy(record.volts, volts, electrodes * sizeof *volts);
    for (guint i = 0; i < lock->files->len; i++) {
        MV_TRY(write_record(g_array_index(lock->files, int, i), &record, state != lock->durable,
                            error));
    }
    lock->durable = state;
    return MV_OK;
}

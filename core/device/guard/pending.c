#include "core/device/guard/pending.h"

#include <errno.h>
#include <unistd.h>

struct mv_pending {
    char *path;
    FILE *file;
    size_t volts_size, readings_size;
    GArray *rows;
};

static mv_status check(const mv_pending *pending, bool done, mv_error *error) {
    return done
               ? MV_OK
               : mv_fail(error, MV_FAILED, "cannot write %s: %s", pending->path, g_strerror(errno));
}

static size_t row_size(const mv_pending *pending) {
    return sizeof(mv_pending_row) + pending->volts_size + pending->readings_size;
}

/* A power cut can leave zeros in place of any part of the file. */
static uint64_t checksum_of(const mv_pending *pending, const mv_pending_row *row) {
    g_autoptr(GBytes) bytes =
        g_bytes_new_static(&row->id, row_size(pending) - sizeof row->checksum);
    return g_bytes_hash(bytes);
}

static mv_pending_row *row_at(const mv_pending *pending, size_t index) {
    return (mv_pending_row *)(pending->rows->data + index * row_size(pending));
}

static mv_pending_row *grow(mv_pending *pending) {
    g_array_set_size(pending->rows, pending->rows->len + 1);
    return row_at(pending, pending->rows->len - 1);
}

static mv_status keep_first(mv_pending *pending, guint rows, mv_error *error) {
    g_array_set_size(pending->rows, rows);
    return check(pending,
                 ftruncate(fileno(pending->file), (off_t)(rows * row_size(pending))) == 0 &&
                     fseek(pending->file, 0, SEEK_END) == 0,
                 error);
}

mv_status mv_pending_open(const char *folder, const mv_limits *limits, mv_pending **pending,
                          mv_error *error) {
    mv_pending *made = *pending = g_new0(mv_pending, 1);
    made->path = g_build_filename(folder, "measurements.pending", NULL);
    made->volts_size = limits->electrodes * sizeof(double);
    made->readings_size = limits->plateau_length * limits->readouts * sizeof(double);
    made->rows = g_array_new(FALSE, FALSE, (guint)row_size(made));
    made->file = fopen(made->path, "a+e");
    MV_TRY(check(made, made->file != NULL, error));
    mv_pending_row *row;
    do {
        row = grow(made);
    } while (fread(row, row_size(made), 1, made->file) == 1 &&
             row->checksum == checksum_of(made, row));
    return keep_first(made, made->rows->len - 1, error);
}

void mv_pending_close(mv_pending *pending) {
    if (pending->file && fclose(pending->file) == 0 && pending->rows->len == 0) {
        unlink(pending->path);
    }
    g_array_unref(pending->rows);
    g_free(pending->path);
    g_free(pending);
}

size_t mv_pending_count(const mv_pending *pending) {
    return pending->rows->len;
}

const mv_pending_row *mv_pending_at(const mv_pending *pending, size_t index) {
    return row_at(pending, index);
}

mv_status mv_pending_add(mv_pending *pending, const mv_pending_row *head, const double *volts,
                         const double *readings, mv_error *error) {
    mv_pending_row *row = grow(pending);
    *row = *head;
    memcpy(row->values, volts, pending->volts_size);
    memcpy((char *)row->values + pending->volts_size, readings, pending->readings_size);
    row->checksum = checksum_of(pending, row);
    return check(
        pending,
        fwrite(row, row_size(pending), 1, pending->file) == 1 && fflush(pending->file) == 0, error);
}

mv_status mv_pending_empty(mv_pending *pending, mv_error *error) {
    return keep_first(pending, 0, error);
}

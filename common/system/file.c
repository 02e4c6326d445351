#include "common/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef void chunk_function(void *context, const uint8_t *data, size_t size);

/* Reads in pieces so that a pipe or a device, whose size is unknown, is bounded too. */
static mv_status read_chunks(const char *path, size_t limit, chunk_function *take, void *context,
                             mv_error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return mv_fail(error, MV_BAD_INPUT, "%s: cannot open it: %s", path, g_strerror(errno));
    }
    struct stat info;
    bool too_large = fstat(fileno(file), &info) == 0 && (size_t)info.st_size > limit;
    uint8_t chunk[65536];
    for (size_t total = 0, got; !too_large && (got = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        total += got;
        too_large = total > limit;
        take(context, chunk, got);
    }
    const int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (too_large) {
        return mv_fail(error, MV_BAD_INPUT, "%s: larger than the limit of %zu MiB", path,
                       limit >> 20);
    }
    return cause ? mv_fail(error, MV_BAD_INPUT, "%s: cannot read it: %s", path, g_strerror(cause))
                 : MV_OK;
}

static void append_chunk(void *text, const uint8_t *data, size_t size) {
    g_string_append_len(text, (const char *)data, (gssize)size);
}

mv_status mv_file_read(const char *path, size_t limit, GBytes **contents, mv_error *error) {
    g_autoptr(GString) text = g_string_new(NULL);
    MV_TRY(read_chunks(path, limit, append_chunk, text, error));
    *contents = g_string_free_to_bytes(g_steal_pointer(&text));
    return MV_OK;
}

mv_status mv_file_fail_writing(const char *path, mv_error *error) {
    return mv_fail(error, MV_FAILED, "cannot write %s: %s", path, g_strerror(errno));
}

char *mv_file_draft(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    return g_strdup_printf("%s/.%s.draft", folder, name);
}

static bool write_whole(const char *path, const void *data, size_t size, bool sync) {
    FILE *file = fopen(path, "wbe");
    if (!file) {
        return false;
    }
    const bool written = fwrite(data, 1, size, file) == size && fflush(file) == 0 &&
                         (!sync || fsync(fileno(file)) == 0 || errno == EINVAL);
    return fclose(file) == 0 && written;
}

mv_status mv_file_write(const char *path, const void *data, size_t size, bool durable,
                        mv_error *error) {
    g_autofree char *draft = mv_file_draft(path), *folder = g_path_get_dirname(path);
    /* A power cut must not leave an empty file in the place of a whole one. */
    const bool sync = durable || access(path, F_OK) == 0;
    if (!write_whole(draft, data, size, sync) || rename(draft, path) != 0) {
        const mv_status status = mv_file_fail_writing(path, error);
        unlink(draft);
        return status;
    }
    return durable ? mv_file_sync(folder, error) : MV_OK;
}

mv_status mv_file_sync(const char *path, mv_error *error) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    /* EINVAL: this file system has nothing to sync. */
    const bool synced = file >= 0 && (fsync(file) == 0 || errno == EINVAL);
    const mv_status status = synced ? MV_OK : mv_file_fail_writing(path, error);
    if (file >= 0) {
        close(file);
    }
    return status;
}

char *mv_file_absolute(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real_folder = g_str_has_suffix(path, "/") ? NULL : realpath(folder, NULL);
    return real_folder ? g_canonicalize_filename(name, real_folder)
                       : g_canonicalize_filename(path, NULL);
}

static void digest_chunk(void *checksum, const uint8_t *data, size_t size) {
    g_checksum_update(checksum, data, (gssize)size);
}

mv_status mv_file_digest(const char *path, char **digest, mv_error *error) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    MV_TRY(read_chunks(path, SIZE_MAX, digest_chunk, checksum, error));
    *digest = g_strdup(g_checksum_get_string(checksum));
    return MV_OK;
}

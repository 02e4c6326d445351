#include "common/formats/archive.h"

#include <string.h>

bool mv_archive_has_magic(const uint8_t *start, size_t size) {
    static const char magic[] = {'P', 'K', 3, 4};
    return size >= sizeof magic && memcmp(start, magic, sizeof magic) == 0;
}

mv_status mv_archive_open(const char *path, const uint8_t *data, size_t size, zip_t **archive,
                          mv_error *error) {
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = path ? zip_source_file_create(path, 0, -1, &cause)
                                : zip_source_buffer_create(data, size, 0, &cause);
    *archive = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    if (!*archive) {
        mv_error_set(error, "a truncated or damaged zip archive (%s)", zip_error_strerror(&cause));
        zip_source_free(source);
    }
    zip_error_fini(&cause);
    return *archive ? MV_OK : MV_BAD_INPUT;
}

mv_status mv_archive_read(zip_t *archive, const char *member, size_t limit, GBytes **contents,
                          mv_error *error) {
    zip_stat_t info;
    if (zip_stat(archive, member, 0, &info) != 0) {
        return mv_fail(error, MV_BAD_INPUT, "it has no member '%s'", member);
    }
    if (info.size > limit) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' unpacks to more than the limit of %zu MiB",
                       member, limit >> 20);
    }
    g_autoptr(zip_file_t) file = zip_fopen(archive, member, 0);
    if (!file) {
        return mv_fail(error, MV_BAD_INPUT, "cannot open '%s': %s", member, zip_strerror(archive));
    }
    g_autofree uint8_t *data = g_try_malloc(info.size + 1);
    if (!data) {
        return mv_fail_memory(error);
    }
    /* libzip compares the checksum on the read that meets the end. torch.save can be told to
     * leave checksums out, and then writes 0. */
    if (zip_fread(file, data, info.size) != (zip_int64_t)info.size ||
        (info.crc != 0 && zip_fread(file, data + info.size, 1) != 0)) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' is damaged: its size or checksum is wrong",
                       member);
    }
    *contents = g_bytes_new_take(g_steal_pointer(&data), info.size);
    return MV_OK;
}

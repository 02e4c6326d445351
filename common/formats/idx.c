#include "common/formats/idx.h"

#include <gio/gio.h>
#include <string.h>

enum { UNSIGNED_BYTES = 8, MOST_ELEMENTS = 2000000000 };

static mv_status read_all(GInputStream *stream, const char *path, void *data, size_t size,
                          mv_error *error) {
    g_autoptr(GError) cause = NULL;
    gsize got = 0;
    if (!g_input_stream_read_all(stream, data, size, &got, NULL, &cause)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: %s", path, cause->message);
    }
    return got == size ? MV_OK
                       : mv_fail(error, MV_BAD_INPUT,
                                 "%s: truncated: it ends before its header says", path);
}

static mv_status read_shape(GInputStream *stream, const char *path, size_t dimensions,
                            size_t *shape, size_t *count, mv_error *error) {
    uint32_t word;
    MV_TRY(read_all(stream, path, &word, sizeof word, error));
    if (GUINT32_FROM_BE(word) != (UNSIGNED_BYTES << 8 | dimensions)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: not an IDX file of bytes in %zu dimension%s", path,
                       dimensions, dimensions > 1 ? "s" : "");
    }
    *count = 1;
    for (size_t i = 0; i < dimensions; i++) {
        MV_TRY(read_all(stream, path, &word, sizeof word, error));
        *count *= shape[i] = GUINT32_FROM_BE(word);
        if (*count == 0 || *count > MOST_ELEMENTS) {
            return mv_fail(error, MV_BAD_INPUT, "%s: it must hold from 1 to %d bytes", path,
                           MOST_ELEMENTS);
        }
    }
    return MV_OK;
}

mv_status mv_idx_append(const char *path, size_t dimensions, size_t *shape, uint8_t **bytes,
                        size_t *size, mv_error *error) {
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GInputStream) plain = G_INPUT_STREAM(g_file_read(file, NULL, &cause));
    if (!plain) {
        return mv_fail(error, MV_BAD_INPUT, "%s", cause->message);
    }
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GInputStream) stream = g_str_has_suffix(path, ".gz")
                                         ? g_converter_input_stream_new(plain, G_CONVERTER(gzip))
                                         : g_object_ref(plain);
    size_t count;
    MV_TRY(read_shape(stream, path, dimensions, shape, &count, error));
    uint8_t *longer = g_try_realloc(*bytes, *size + count);
    if (!longer) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: its %zu bytes are more than the memory that is free", path, count);
    }
    *bytes = longer;
    *size += count;
    return read_all(stream, path, longer + *size - count, count, error);
}

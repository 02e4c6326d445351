/* What the fuzz targets share. A target aborts if a reader breaks one of its promises. */
#ifndef MV_TESTS_FUZZ_TARGET_H
#define MV_TESTS_FUZZ_TARGET_H

#include <glib.h>
#include <matevo/status.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds these bytes until the next call. */
static inline const char *fuzz_file(const uint8_t *data, size_t size) {
    static char path[32];
    static int file = -1;
    if (file < 0) {
        file = memfd_create("fuzz", 0);
        g_snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    g_assert_true(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return path;
}

/* Whether the input was taken. A refusal must blame the input, and name it. */
static inline bool fuzz_accepted(mv_status status, const mv_error *error, const char *name) {
    g_assert_true(status == MV_OK ||
                  (status == MV_BAD_INPUT && g_str_has_prefix(error->message, name)));
    return status == MV_OK;
}

#endif

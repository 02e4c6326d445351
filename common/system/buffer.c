#include "common/system/buffer.h"

#include <stdlib.h>

mv_status mv_buffer_reserve(mv_buffer *buffer, size_t count, size_t size, mv_error *error) {
    size_t needed;
    const bool overflows = __builtin_mul_overflow(count, size, &needed);
    if (!overflows && buffer->data && needed <= buffer->size) {
        return MV_OK;
    }
    mv_buffer_clear(buffer);
    buffer->data = overflows ? NULL : malloc(needed ? needed : 1);
    if (!buffer->data) {
        return mv_fail(error, MV_FAILED, "out of memory: one batch needs %.3g MiB",
                       (double)count * (double)size / (1 << 20));
    }
    buffer->size = needed;
    return MV_OK;
}

void mv_buffer_clear(mv_buffer *buffer) {
    free(buffer->data);
    *buffer = (mv_buffer){0};
}

/* Memory that only grows, so that work which repeats allocates once. Start from {0}. */
#ifndef MV_COMMON_SYSTEM_BUFFER_H
#define MV_COMMON_SYSTEM_BUFFER_H

#include <matevo/status.h>

typedef struct mv_buffer {
    void *data;
    size_t size;
} mv_buffer;

/* Makes room for `count` items of `size` bytes. Growing does not keep the contents. */
mv_status mv_buffer_reserve(mv_buffer *buffer, size_t count, size_t size, mv_error *error);
void mv_buffer_clear(mv_buffer *buffer);

#endif

/* Sizes as text. */
#ifndef MV_COMMON_SIZE_H
#define MV_COMMON_SIZE_H

#include <matevo/api.h>

/* Such as "8.6 GB", with a plain space so that a log can be searched for it. Free with g_free. */
char *mv_format_bytes(uint64_t bytes);

#endif

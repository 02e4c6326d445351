#include "common/size.h"

#include <glib.h>

char *mv_format_bytes(uint64_t bytes) {
    g_autofree char *text = g_format_size(bytes);
    return g_str_to_ascii(text, "C");
}

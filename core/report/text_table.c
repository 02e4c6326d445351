#include "core/report/text_table.h"

#include <string.h>

mv_text_table mv_text_table_start(void) {
    return (mv_text_table){g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new(g_str_hash, g_str_equal),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref)};
}

void mv_text_table_clear(mv_text_table *self) {
    g_ptr_array_unref(self->rows);
    g_hash_table_unref(self->known);
    g_ptr_array_unref(self->titles);
}

void mv_text_table_add_row(mv_text_table *self) {
    g_ptr_array_add(self->rows, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free));
}

void mv_text_table_set(mv_text_table *self, const char *title, const char *text) {
    char *kept = g_hash_table_lookup(self->known, title);
    if (!kept) {
        kept = g_strdup(title);
        g_ptr_array_add(self->titles, kept);
        g_hash_table_add(self->known, kept);
    }
    g_hash_table_insert(self->rows->pdata[self->rows->len - 1], kept, g_strdup(text));
}

bool mv_text_table_has(const mv_text_table *self, size_t row, const char *title) {
    return g_hash_table_contains(self->rows->pdata[row], title);
}

const char *mv_text_table_get(const mv_text_table *self, size_t row, const char *title) {
    const char *text = g_hash_table_lookup(self->rows->pdata[row], title);
    return text ? text : "–";
}

bool mv_text_table_varies(const mv_text_table *self, const char *title) {
    for (size_t row = 1; row < self->rows->len; row++) {
        if (strcmp(mv_text_table_get(self, row, title), mv_text_table_get(self, 0, title)) != 0) {
            return true;
        }
    }
    return false;
}

#include "core/runtime/config/config.h"

#include "common/system/file.h"

/* A file counts by its contents, so it may be moved. One that cannot be read is not in use: the
 * job has already opened all that it needs. */
static char *scalar_identity(const mv_value *value) {
    char *digest;
    mv_error ignored;
    if (!mv_tree_marked(value, MV_MARK_FILE)) {
        return g_strdup(value->type == MV_NULL ? "null" : value->text);
    }
    if (!g_file_test(value->text, G_FILE_TEST_IS_REGULAR) ||
        mv_file_digest(value->text, &digest, &ignored) != MV_OK) {
        return g_strdup(MV_IDENTITY_UNREAD);
    }
    g_autofree char *owned = digest;
    return g_strconcat(MV_IDENTITY_OF_FILE, owned, NULL);
}

static void append_identity(GString *text, const mv_value *value) {
    if (value->type != MV_LIST && value->type != MV_MAP) {
        g_autofree char *scalar = scalar_identity(value);
        g_string_append(text, scalar);
        return;
    }
    if (value->count == 1) { /* as a config may write it */
        append_identity(text, value->items[0]);
        return;
    }
    g_string_append_c(text, '[');
    for (size_t i = 0; i < value->count; i++) {
        g_string_append(text, i ? ", " : "");
        append_identity(text, value->items[i]);
    }
    g_string_append_c(text, ']');
}

static void collect(GHashTable *identity, const char *path, const mv_value *value) {
    if (mv_tree_marked(value, MV_MARK_RESUMABLE)) {
        return;
    }
    const bool has_keys =
        value->type == MV_MAP || (value->count > 0 && value->items[0]->type == MV_MAP);
    for (size_t i = 0; has_keys && i < value->count; i++) {
        g_autofree char *inner =
            value->type == MV_MAP ? g_strconcat(path, *path ? "." : "", value->items[i]->key, NULL)
                                  : g_strdup_printf("%s.%zu", path, i);
        collect(identity, inner, value->items[i]);
    }
    if (!has_keys) {
        GString *text = g_string_new(NULL);
        append_identity(text, value);
        g_hash_table_insert(identity, g_strdup(path), g_string_free(text, FALSE));
    } else if (value->type == MV_LIST) {
        g_hash_table_insert(identity, g_strdup(path), g_strdup_printf("%zu long", value->count));
    }
}

GHashTable *mv_config_identity(mv_runtime *runtime, const mv_config *config) {
    GHashTable *identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    collect(identity, "", mv_config_root(config));
    g_hash_table_insert(
        identity, g_strdup("backend"),
        g_strdup(mv_config_is_hardware(runtime, config) ? "hardware" : "simulated"));
    return identity;
}

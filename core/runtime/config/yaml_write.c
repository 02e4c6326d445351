#include "core/runtime/config/yaml.h"

#include <yaml.h>

static int append_output(void *text, unsigned char *data, size_t size) {
    g_string_append_len(text, (const char *)data, (gssize)size);
    return 1;
}

/* Whether any YAML reader, of version 1.1 too, takes the text without quotes as text. */
static bool is_plain_text(const char *text) {
    static const char *const words[] = {"null", "true", "false", "yes", "no", "on", "off", NULL};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return (g_ascii_isalpha(text[0]) || text[0] == '/') && !g_strv_contains(words, lower);
}

static int add_scalar(yaml_document_t *document, const char *text, bool quoted) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)valid, -1,
                                    quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                           : YAML_ANY_SCALAR_STYLE);
}

/* YAML 1.1 readers, PyYAML among them, take 1e-06 for text but 1.0e-06 for a number. */
static int add_real(yaml_document_t *document, const char *text) {
    g_autoptr(GString) digits = g_string_new(text);
    if (!strchr(text, '.')) {
        g_string_replace(digits, "e", ".0e", 1);
    }
    return add_scalar(document, digits->str, false);
}

static int add_value(yaml_document_t *document, const mv_value *value);

static int add_list(yaml_document_t *document, const mv_value *list) {
    const bool block = list->count > 0 && list->items[0]->type == MV_MAP;
    const int node = yaml_document_add_sequence(
        document, NULL, block ? YAML_BLOCK_SEQUENCE_STYLE : YAML_FLOW_SEQUENCE_STYLE);
    for (size_t i = 0; i < list->count; i++) {
        yaml_document_append_sequence_item(document, node, add_value(document, list->items[i]));
    }
    return node;
}

static int add_map(yaml_document_t *document, const mv_value *map) {
    const int node = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    for (size_t i = 0; i < map->count; i++) {
        if (map->items[i]->type != MV_NULL) {
            const int key = add_scalar(document, map->items[i]->key, false);
            yaml_document_append_mapping_pair(document, node, key,
                                              add_value(document, map->items[i]));
        }
    }
    return node;
}

static int add_value(yaml_document_t *document, const mv_value *value) {
    switch (value->type) {
    case MV_MAP:
        return add_map(document, value);
    case MV_LIST:
        return mv_tree_marked(value, MV_MARK_ALONE) ? add_value(document, value->items[0])
                                                    : add_list(document, value);
    case MV_NULL:
        return add_scalar(document, "null", false);
    case MV_REAL:
        return add_real(document, value->text);
    default:
        return add_scalar(document, value->text,
                          value->type == MV_TEXT && !is_plain_text(value->text));
    }
}

char *mv_yaml_emit(const mv_value *root) {
    GString *text = g_string_new(NULL);
    yaml_document_t document;
    yaml_emitter_t emitter;
    if (!yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1) ||
        !yaml_emitter_initialize(&emitter)) {
        g_error("out of memory"); /* as GLib's own small allocations do */
    }
    add_value(&document, root);
    yaml_emitter_set_output(&emitter, append_output, text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document); /* frees the document */
    yaml_emitter_delete(&emitter);
    return g_string_free(text, FALSE);
}

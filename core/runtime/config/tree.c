#include "core/runtime/config/tree.h"

#include "common/system/text.h"
#include <inttypes.h>
#include <math.h>

struct mv_tree {
    GPtrArray *blocks;
    GStringChunk *strings;
};

typedef struct node {
    mv_value value;
    size_t allocated; /* of value.items */
    uint32_t marks;
} node;

mv_tree *mv_tree_new(void) {
    mv_tree *tree = g_new(mv_tree, 1);
    *tree = (mv_tree){g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(1024)};
    return tree;
}

void mv_tree_free(mv_tree *tree) {
    if (tree) {
        g_ptr_array_unref(tree->blocks);
        g_string_chunk_free(tree->strings);
        g_free(tree);
    }
}

static void *allocate(mv_tree *tree, size_t size) {
    void *block = g_malloc0(size);
    g_ptr_array_add(tree->blocks, block);
    return block;
}

const char *mv_tree_string(mv_tree *tree, const char *text) {
    return g_string_chunk_insert_const(tree->strings, text);
}

mv_value *mv_tree_value(mv_tree *tree, mv_value_type type) {
    mv_value *value = allocate(tree, sizeof(node));
    value->type = type;
    return value;
}

static mv_value *scalar(mv_tree *tree, mv_value_type type, const char *text, int64_t integer,
                        double real) {
    mv_value *value = mv_tree_value(tree, type);
    value->text = mv_tree_string(tree, text);
    value->integer = integer;
    value->real = real;
    return value;
}

mv_value *mv_tree_text(mv_tree *tree, const char *text) {
    return scalar(tree, MV_TEXT, text, 0, 0);
}

mv_value *mv_tree_real(mv_tree *tree, double real) {
    return scalar(tree, MV_REAL, mv_format_real(real).text, 0, real);
}

mv_value *mv_tree_int(mv_tree *tree, int64_t integer) {
    char text[24];
    g_snprintf(text, sizeof text, "%" PRId64, integer);
    return scalar(tree, MV_INT, text, integer, (double)integer);
}

mv_value *mv_tree_bool(mv_tree *tree, bool truth) {
    return scalar(tree, MV_BOOL, truth ? "true" : "false", truth, 0);
}

mv_value *mv_tree_range(mv_tree *tree, double low, double high) {
    mv_value *range = mv_tree_value(tree, MV_LIST);
    mv_tree_append(tree, range, mv_tree_real(tree, low));
    mv_tree_append(tree, range, mv_tree_real(tree, high));
    return range;
}

static bool is_word(const char *text, const char *word) {
    return g_ascii_strcasecmp(text, word) == 0;
}

/* Decimal numbers only, with 1e-3 as YAML 1.2 reads it and 1_000 as YAML 1.1 does. */
static mv_value *number(mv_tree *tree, const char *text) {
    if (text[strspn(text, "0123456789+-.eE_")] != '\0' || text[0] == '_') {
        return NULL;
    }
    g_autoptr(GString) digits = g_string_new(text);
    g_string_replace(digits, "_", "", 0);
    gint64 integer;
    if (g_ascii_string_to_signed(digits->str, 10, INT64_MIN, INT64_MAX, &integer, NULL)) {
        return scalar(tree, MV_INT, text, integer, (double)integer);
    }
    char *end;
    const double real = g_ascii_strtod(digits->str, &end);
    return *end == '\0' && end != digits->str ? scalar(tree, MV_REAL, text, 0, real) : NULL;
}

mv_value *mv_tree_plain(mv_tree *tree, const char *text) {
    if (!*text || is_word(text, "~") || is_word(text, "null")) {
        return scalar(tree, MV_NULL, text, 0, 0);
    }
    if (is_word(text, "true") || is_word(text, "false")) {
        return scalar(tree, MV_BOOL, text, is_word(text, "true"), 0);
    }
    mv_value *value = number(tree, text);
    return value ? value : mv_tree_text(tree, text);
}

static void grow(mv_tree *tree, mv_value *container, size_t allocated) {
    const mv_value **items = allocate(tree, allocated * sizeof *items);
    for (size_t i = 0; i < container->count; i++) {
        items[i] = container->items[i];
    }
    container->items = items;
    ((node *)container)->allocated = allocated;
}

mv_value *mv_tree_copy(mv_tree *tree, const mv_value *value) {
    node *copy = allocate(tree, sizeof *copy);
    *copy = *(const node *)value;
    grow(tree, &copy->value, value->count);
    return &copy->value;
}

void mv_tree_replace(mv_value *container, size_t index, const mv_value *item) {
    ((const mv_value **)container->items)[index] = item;
}

void mv_tree_append(mv_tree *tree, mv_value *list, const mv_value *item) {
    if (list->count == ((node *)list)->allocated) {
        grow(tree, list, 2 * list->count + 4);
    }
    mv_tree_replace(list, list->count++, item);
}

static mv_value *entry_of(mv_tree *tree, const char *key, const mv_value *value) {
    mv_value *entry = mv_tree_copy(tree, value);
    entry->key = mv_tree_string(tree, key);
    return entry;
}

mv_value *mv_tree_add(mv_tree *tree, mv_value *map, const char *key, const mv_value *value) {
    mv_value *entry = entry_of(tree, key, value);
    mv_tree_append(tree, map, entry);
    return entry;
}

mv_value *mv_tree_put(mv_tree *tree, mv_value *map, const char *key, const mv_value *value) {
    for (size_t i = 0; i < map->count; i++) {
        if (strcmp(map->items[i]->key, key) == 0) {
            mv_value *entry = entry_of(tree, key, value);
            mv_tree_replace(map, i, entry);
            return entry;
        }
    }
    return mv_tree_add(tree, map, key, value);
}

void mv_tree_mark(mv_value *value, mv_mark mark) {
    ((node *)value)->marks |= mark;
}

bool mv_tree_marked(const mv_value *value, mv_mark mark) {
    return ((const node *)value)->marks & mark;
}

const mv_value *mv_tree_entry(const mv_value *map, const char *key) {
    for (size_t i = 0; map && map->type == MV_MAP && i < map->count; i++) {
        if (strcmp(map->items[i]->key, key) == 0) {
            return map->items[i];
        }
    }
    return NULL;
}

const mv_value *mv_tree_find(const mv_value *root, const char *dotted) {
    g_auto(GStrv) keys = g_strsplit(dotted, ".", -1);
    for (char **key = keys; *key; key++) {
        root = mv_get(root, *key);
    }
    return root;
}

#include "core/runtime/config/override.h"

#include "core/runtime/config/check.h"
#include "core/runtime/config/yaml.h"

enum { MOST_KEYS = 16 };

static void mark_left_over(mv_tree *tree, mv_value *map) {
    for (size_t i = 0; i < map->count; i++) {
        if (map->items[i]->key_place.line) { /* from a file, and not from another --set */
            mv_value *entry = mv_tree_copy(tree, map->items[i]);
            mv_tree_mark(entry, MV_MARK_LEFT_OVER);
            mv_tree_replace(map, i, entry);
        }
    }
}

static bool selects_another(const char *key, const mv_value *old, const mv_value *value) {
    return (g_ascii_strcasecmp(key, "plugin") == 0 || g_ascii_strcasecmp(key, "kind") == 0 ||
            g_ascii_strcasecmp(key, "layer") == 0) &&
           value->text && (!old || !old->text || g_ascii_strcasecmp(old->text, value->text) != 0);
}

/* Values may be shared through aliases, so everything on the way to the key is copied. */
static mv_status assign(mv_tree *tree, const mv_value *old, char *const *keys,
                        const mv_value *value, const mv_value **changed, mv_error *error) {
    if (!*keys) {
        *changed = value;
        return MV_OK;
    }
    guint64 index;
    const bool numbered = g_ascii_string_to_unsigned(*keys, 10, 0, UINT32_MAX, &index, NULL);
    /* A mapping and a list of that one mapping are two ways to write the same. */
    if (old && old->type == MV_MAP && numbered && index == 0) {
        return assign(tree, old, keys + 1, value, changed, error);
    }
    if (old && old->type == MV_LIST && !numbered && old->count == 1) {
        return assign(tree, old->items[0], keys, value, changed, error);
    }
    if (numbered && (!old || old->type == MV_NULL)) {
        return mv_fail_at(error, value,
                          "the config has no list here to change; set the whole list");
    }
    const mv_value *inner;
    mv_value *copy = old && !old->text && old->type != MV_NULL ? mv_tree_copy(tree, old)
                                                               : mv_tree_value(tree, MV_MAP);
    *changed = copy;
    if (copy->type == MV_LIST) {
        if (!numbered || index >= copy->count) {
            return mv_fail_at(error, value,
                              "'%s' is not a position in a list of %zu, counted from 0", *keys,
                              copy->count);
        }
        MV_TRY(assign(tree, copy->items[index], keys + 1, value, &inner, error));
        mv_tree_replace(copy, index, inner);
        return MV_OK;
    }
    if (!old || old->type != MV_MAP) {
        copy->place = value->place;
    }
    if (old && old->type == MV_TEXT) { /* `criterion: gap` is short for a mapping */
        mv_tree_add(tree, copy, g_strcmp0(old->key, "task") == 0 ? "kind" : "plugin", old)
            ->key_place = old->place;
    }
    const mv_value *entry = mv_entry_any_case(copy, *keys);
    if (selects_another(*keys, entry, value)) {
        mark_left_over(tree, copy);
    }
    MV_TRY(assign(tree, entry, keys + 1, value, &inner, error));
    mv_tree_put(tree, copy, entry ? entry->key : *keys, inner)->key_place =
        entry ? entry->key_place : value->place;
    return MV_OK;
}

mv_status mv_override(mv_tree *tree, const char *assignment, const mv_value **root,
                      mv_error *error) {
    const char *equals = strchr(assignment, '=');
    g_autofree char *dotted = g_strndup(assignment, equals ? (size_t)(equals - assignment) : 0);
    g_auto(GStrv) keys = g_strsplit(g_strstrip(dotted), ".", -1);
    if (!*keys || g_strv_length(keys) > MOST_KEYS ||
        g_strv_contains((const char *const *)keys, "")) {
        return mv_fail(error, MV_BAD_INPUT,
                       "--set %.200s: write KEY=VALUE, as in --set loop.max_iterations=50",
                       assignment);
    }
    g_autofree char *source = g_strconcat("--set ", dotted, NULL);
    const mv_value *value;
    MV_TRY(mv_yaml_parse(tree, equals + 1, source, &value, error));
    /* The bound belongs to every loop, so naming another must not reset it. */
    static char *const loop_name[] = {"loop", "plugin", NULL};
    const bool names_loop = g_ascii_strcasecmp(dotted, "loop") == 0 && value->type == MV_TEXT;
    return assign(tree, *root, names_loop ? loop_name : keys, value, root, error);
}

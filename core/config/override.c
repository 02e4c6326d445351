#include "core/config/override.h"

#include "core/config/check.h"
#include "core/config/yaml.h"

enum { MOST_KEYS = 16 };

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
    return assign(tree, *root, keys, value, root, error);
}

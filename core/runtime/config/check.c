#include "core/runtime/config/check.h"

#include "common/system/option_limits.h"
#include "common/system/text.h"
#include "core/runtime/config/yaml.h"
#include "core/runtime/plugin/registry.h"
#include "core/runtime/plugin/runtime.h"
#include <matevo/config.h>

const mv_value *mv_entry_any_case(const mv_value *map, const char *key) {
    for (size_t i = 0; map && map->type == MV_MAP && i < map->count; i++) {
        if (g_ascii_strcasecmp(map->items[i]->key, key) == 0) {
            return map->items[i];
        }
    }
    return NULL;
}

static bool is_absent(const mv_value *value) {
    return !value || value->type == MV_NULL;
}

static const mv_option *find_option(const mv_option *options, const char *name) {
    for (; options && options->name; options++) {
        if (g_ascii_strcasecmp(options->name, name) == 0) {
            return options;
        }
    }
    return NULL;
}

static char *suggest_option(const mv_option *options, const char *typed) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (; options && options->name; options++) {
        g_ptr_array_add(names, (char *)options->name);
    }
    return mv_suggest(typed, (const char *const *)names->pdata);
}

static mv_status check_key(mv_checker *checker, const mv_option *fields, const char *path,
                           const mv_value *given, const mv_value *entry) {
    if (!*path && g_str_has_prefix(entry->key, "x-")) { /* a place to keep anchors */
        return MV_OK;
    }
    if (find_option(fields, entry->key)) {
        const mv_value *first = mv_entry_any_case(given, entry->key);
        return first == entry ? MV_OK : mv_yaml_fail_duplicate(first, entry, checker->error);
    }
    if (*path && mv_tree_marked(entry, MV_MARK_LEFT_OVER)) {
        mv_warn(checker->runtime,
                "%s.%.200s is ignored, as the %s that --set names has no such key", path,
                entry->key, path);
        return MV_OK;
    }
    g_autofree char *hint = g_ascii_isdigit(entry->key[0]) && is_absent(entry)
                                ? g_strdup("; write a decimal point, not a comma")
                            : strchr(entry->key, ':') ? g_strdup("; a space must follow the colon")
                                                      : suggest_option(fields, entry->key);
    return mv_fail_at(checker->error, &(mv_value){.place = entry->key_place},
                      "unknown key '%.200s'%s%s%s", entry->key, *path ? " in " : "", path, hint);
}

mv_status mv_check_fields(mv_checker *checker, const mv_option *fields, const char *path,
                          const mv_value *given, mv_value *checked) {
    if (given->type != MV_MAP) {
        return mv_fail_at(checker->error, given, "%s must be a mapping, such as {%s: ...}",
                          *path ? path : "a config", fields && fields->name ? fields->name : "key");
    }
    for (size_t i = 0; i < given->count; i++) {
        MV_TRY(check_key(checker, fields, path, given, given->items[i]));
    }
    checked->place = given->place;
    for (const mv_option *option = fields; option && option->name; option++) {
        g_autofree char *inner = g_strconcat(path, *path ? "." : "", option->name, NULL);
        mv_value *value;
        MV_TRY(mv_check_option(checker, option, inner, mv_entry_any_case(given, option->name),
                               given->place, &value));
        mv_tree_add(checker->tree, checked, option->name, value);
    }
    return MV_OK;
}

/* Checks a map whose `selector` entry is already known, against the rest of its options. */
static mv_status check_selected(mv_checker *checker, const char *selector, const mv_value *name,
                                const mv_option *const tables[2], const char *path,
                                const mv_value *given, mv_value **checked) {
    g_autoptr(GArray) fields = g_array_new(TRUE, TRUE, sizeof(mv_option));
    const mv_option first = {.name = selector, .type = MV_OPTION_TEXT};
    g_array_append_val(fields, first);
    for (size_t i = 0; i < 2; i++) {
        for (const mv_option *option = tables[i]; option && option->name; option++) {
            g_array_append_val(fields, *option);
        }
    }
    *checked = mv_tree_value(checker->tree, MV_MAP);
    MV_TRY(mv_check_fields(checker, (const mv_option *)fields->data, path, given, *checked));
    mv_tree_put(checker->tree, *checked, selector, name)->place = given->place;
    return MV_OK;
}

/* `NAME` is short for `{SELECTOR: NAME}`. */
static const mv_value *spelled_out(mv_tree *tree, const char *selector, const mv_value *given) {
    if (!given->text) {
        return given;
    }
    mv_value *map = mv_tree_value(tree, MV_MAP);
    map->place = given->place;
    mv_tree_add(tree, map, selector, given);
    return map;
}

static mv_status parse_fallback(mv_checker *checker, const mv_option *option, const char *path,
                                const mv_value **value) {
    g_autofree char *source = g_strconcat("the default of ", path, NULL);
    return mv_yaml_parse(checker->tree, option->fallback, source, value, checker->error);
}

/* The name that `given` selects, or else the one that the option's default does. */
static mv_status find_selector(mv_checker *checker, const mv_option *option, const char *selector,
                               const char *path, const mv_value *given, const mv_value **name) {
    *name = mv_entry_any_case(given, selector);
    if (is_absent(*name) && option->fallback && given->type == MV_MAP) {
        const mv_value *fallback;
        MV_TRY(parse_fallback(checker, option, path, &fallback));
        *name = mv_entry_any_case(spelled_out(checker->tree, selector, fallback), selector);
    }
    if (is_absent(*name) || !(*name)->text) {
        g_autofree char *choices = option->fields ? suggest_option(option->fields, "") : NULL;
        return mv_fail_at(checker->error, given, "%s needs a name under '%s'%s", path, selector,
                          choices ? choices : "");
    }
    return MV_OK;
}

static mv_status check_variant(mv_checker *checker, const mv_option *option, const char *path,
                               const mv_value *given, mv_value **checked) {
    const mv_value *name;
    given = spelled_out(checker->tree, mv_option_selector(option), given);
    MV_TRY(find_selector(checker, option, mv_option_selector(option), path, given, &name));
    const mv_option *variant = find_option(option->fields, name->text);
    if (!variant) {
        g_autofree char *hint = suggest_option(option->fields, name->text);
        return mv_fail_at(checker->error, name, "unknown %s of %s '%.200s'%s",
                          mv_option_selector(option), path, name->text, hint);
    }
    return check_selected(checker, mv_option_selector(option),
                          mv_tree_text(checker->tree, variant->name),
                          (const mv_option *[2]){variant->fields}, path, given, checked);
}

/* Reads a flag, unless --set has named another loop since, and takes it out of the map. */
static mv_status take_loop_flag(mv_checker *checker, mv_value *map, const char *key,
                                mv_value **flag) {
    const mv_value *entry = mv_entry_any_case(map, key);
    if (is_absent(entry)) {
        return MV_OK;
    }
    mv_tree_put(checker->tree, map, entry->key, mv_tree_value(checker->tree, MV_NULL));
    return mv_tree_marked(entry, MV_MARK_LEFT_OVER)
               ? MV_OK
               : mv_check_scalar(checker, &(mv_option){.type = MV_OPTION_BOOL}, key, entry, flag);
}

/* JAXopt's flags are another way to name a loop. Replaces them in `given` with that name. */
static mv_status apply_loop_flags(mv_checker *checker, const char *path, const mv_value **given) {
    mv_value *map = mv_tree_copy(checker->tree, *given), *unroll = NULL, *jit = NULL;
    *given = map;
    MV_TRY(take_loop_flag(checker, map, "unroll", &unroll));
    MV_TRY(take_loop_flag(checker, map, "jit", &jit));
    if (!unroll && !jit) {
        return MV_OK;
    }
    const bool unrolled = unroll && unroll->integer, compiled = !jit || jit->integer;
    if (!unrolled && !compiled) {
        return mv_fail_at(checker->error, *given, "%s: unroll and jit cannot both be false", path);
    }
    const char *name = !compiled ? "step" : unrolled ? "scan" : "while";
    const mv_value *named = mv_entry_any_case(*given, "plugin");
    if (!is_absent(named) && (!named->text || g_ascii_strcasecmp(named->text, name) != 0)) {
        return mv_fail_at(checker->error, named,
                          "%s: unroll and jit choose '%s', but another plugin is named", path,
                          name);
    }
    mv_tree_put(checker->tree, map, named ? named->key : "plugin",
                mv_tree_text(checker->tree, name));
    return MV_OK;
}

static mv_status check_plugin(mv_checker *checker, const mv_option *option, const char *path,
                              const mv_value *given, mv_value **checked) {
    given = spelled_out(checker->tree, "plugin", given);
    if (option->kind == MV_LOOP) {
        MV_TRY(apply_loop_flags(checker, path, &given));
    }
    const mv_value *written;
    MV_TRY(find_selector(checker, option, "plugin", path, given, &written));
    mv_value *name = mv_tree_text(checker->tree, written->text);
    if (mv_plugin_is_path(written->text)) {
        MV_TRY(
            mv_check_scalar(checker, &(mv_option){.type = MV_OPTION_PATH}, path, written, &name));
    }
    const mv_plugin *plugin;
    if (mv_plugin_load(checker->runtime, option->kind, name->text, &plugin, checker->error) !=
        MV_OK) {
        return mv_fail_at(checker->error, written, "%s", checker->error->message);
    }
    if (g_ascii_strcasecmp(name->text, plugin->name) == 0) {
        name = mv_tree_text(checker->tree, plugin->name);
    }
    const mv_status status =
        check_selected(checker, "plugin", name,
                       (const mv_option *[2]){mv_kind_options(option->kind), plugin->options}, path,
                       given, checked);
    const bool is_chosen_by_task = option->kind == MV_OPTIMIZER || option->kind == MV_CRITERION;
    if (status != MV_OK && is_chosen_by_task && is_absent(mv_entry_any_case(given, "plugin"))) {
        mv_error_set(checker->error, "%s; without a 'plugin', these are options of '%s'",
                     checker->error->message, plugin->name);
    }
    return status;
}

static mv_status check_single(mv_checker *checker, const mv_option *option, const char *path,
                              const mv_value *given, mv_value **checked) {
    switch (option->type) {
    case MV_OPTION_GROUP:
        *checked = mv_tree_value(checker->tree, MV_MAP);
        return mv_check_fields(checker, option->fields, path, given, *checked);
    case MV_OPTION_VARIANT:
        return check_variant(checker, option, path, given, checked);
    case MV_OPTION_PLUGIN:
        return check_plugin(checker, option, path, given, checked);
    default:
        return mv_check_scalar(checker, option, path, given, checked);
    }
}

/* Whether `given` is one item, where a list of `depth` levels is wanted. */
static bool stands_alone(const mv_option *option, size_t depth, const mv_value *given) {
    for (depth += option->type == MV_OPTION_RANGE; depth > 0; depth--) {
        if (given->type != MV_LIST) {
            return true;
        }
        if (given->count == 0) {
            break;
        }
        given = given->items[0];
    }
    return false;
}

static mv_status check_nested(mv_checker *checker, const mv_option *option, size_t depth,
                              const char *path, const mv_value *given, mv_value **checked) {
    if (depth == 0) {
        MV_TRY(check_single(checker, option, path, given, checked));
    } else {
        const bool alone = stands_alone(option, depth, given);
        *checked = mv_tree_value(checker->tree, MV_LIST);
        if (alone) {
            mv_tree_mark(*checked, MV_MARK_ALONE);
        }
        for (size_t i = 0; i < (alone ? 1 : given->count); i++) {
            mv_value *item;
            MV_TRY(check_nested(checker, option, depth - 1, path, alone ? given : given->items[i],
                                &item));
            mv_tree_append(checker->tree, *checked, item);
        }
    }
    (*checked)->place = given->place;
    return MV_OK;
}

mv_status mv_check_option(mv_checker *checker, const mv_option *option, const char *path,
                          const mv_value *given, mv_place parent, mv_value **checked) {
    const bool defaulted = is_absent(given);
    if (defaulted && option->required) {
        return mv_fail_at(checker->error, &(mv_value){.place = parent}, "%s is missing%s%s", path,
                          option->help ? ": " : "", option->help ? option->help : "");
    }
    if (defaulted && option->fallback_key) {
        given = mv_tree_find(checker->root, option->fallback_key);
    }
    if (is_absent(given) && option->fallback) {
        MV_TRY(parse_fallback(checker, option, path, &given));
        if (option->type == MV_OPTION_PATH) { /* relative to the file that leaves it out */
            mv_value *placed = mv_tree_copy(checker->tree, given);
            placed->place = parent;
            given = placed;
        }
    }
    if (is_absent(given)) {
        *checked = mv_tree_value(checker->tree, MV_NULL);
    } else {
        MV_TRY(check_nested(checker, option, option->list_depth, path, given, checked));
    }
    if (defaulted) {
        (*checked)->place = parent;
        mv_tree_mark(*checked, MV_MARK_DEFAULT);
    }
    if (option->resumable) {
        mv_tree_mark(*checked, MV_MARK_RESUMABLE);
    }
    return MV_OK;
}

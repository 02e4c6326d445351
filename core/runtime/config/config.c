#include "core/runtime/config/config.h"

#include "core/runtime/config/check.h"
#include "core/runtime/config/override.h"
#include "core/runtime/config/yaml.h"
#include "core/runtime/plugin/runtime.h"
#include <matevo/backend.h>

struct mv_config {
    mv_runtime *runtime;
    const mv_option *options;
    mv_tree *tree;
    mv_value *root;
};

mv_config *mv_config_new(mv_runtime *runtime) {
    mv_config *config = g_new(mv_config, 1);
    *config = (mv_config){.runtime = runtime, .tree = mv_tree_new()};
    config->root = mv_tree_value(config->tree, MV_MAP);
    return config;
}

mv_config *mv_config_copy(const mv_config *config) {
    mv_config *copy = mv_config_new(config->runtime);
    copy->options = config->options;
    copy->root = mv_tree_copy(copy->tree, config->root);
    return copy;
}

void mv_config_free(mv_config *config) {
    if (config) {
        mv_tree_free(config->tree);
        g_free(config);
    }
}

static mv_checker checker_of(mv_config *config, mv_error *error) {
    return (mv_checker){config->runtime, config->tree, config->root, error};
}

mv_status mv_config_check(mv_config *config, const mv_option *options, const mv_value *given,
                          const char *const *overrides, mv_error *error) {
    config->options = options;
    if (given->type == MV_NULL) {
        mv_value *empty = mv_tree_value(config->tree, MV_MAP);
        empty->place = given->place;
        given = empty;
    }
    for (; given->type == MV_MAP && overrides && *overrides; overrides++) {
        MV_TRY(mv_override(config->tree, *overrides, &given, error));
    }
    mv_checker checker = checker_of(config, error);
    return mv_check_fields(&checker, options, "", given, config->root);
}

mv_status mv_instance_open(mv_runtime *runtime, mv_kind kind, const char *yaml,
                           const mv_setup *setup, mv_instance **instance, mv_error *error) {
    if (!mv_kind_name(kind)) {
        return mv_fail(error, MV_BAD_INPUT, "there is no kind of plugin numbered %d", (int)kind);
    }
    g_autoptr(mv_config) holder = mv_config_new(runtime);
    mv_checker checker = checker_of(holder, error);
    /* An option whose default is the loop's bound gets that bound's own default. */
    mv_value *loop =
        mv_tree_add(holder->tree, holder->root, "loop", mv_tree_value(holder->tree, MV_MAP));
    MV_TRY(mv_check_fields(&checker, mv_kind_options(MV_LOOP), "loop",
                           mv_tree_value(holder->tree, MV_MAP), loop));

    const mv_option option = {.type = MV_OPTION_PLUGIN,
                              .kind = kind,
                              .required = true,
                              .fallback = kind == MV_LOOP ? "while" : NULL};
    const mv_value *given;
    mv_value *choice;
    MV_TRY(mv_yaml_parse(holder->tree, yaml, "options", &given, error));
    MV_TRY(mv_check_option(&checker, &option, mv_kind_name(kind), given, given->place, &choice));
    MV_TRY(mv_instance_create(runtime, kind, choice, setup, instance, error));
    mv_instance_keep(*instance, g_steal_pointer(&holder), (GDestroyNotify)mv_config_free);
    return MV_OK;
}

const mv_value *mv_config_root(const mv_config *config) {
    return config->root;
}

const mv_value *mv_config_get(const mv_config *config, const char *dotted) {
    return mv_tree_find(config->root, dotted);
}

bool mv_config_is_hardware(mv_runtime *runtime, const mv_config *config) {
    const char *name = mv_config_get(config, "backend.plugin")->text;
    const mv_plugin *plugin;
    mv_error ignored; /* it was loaded when the config was checked */
    return mv_plugin_load(runtime, MV_BACKEND, name, &plugin, &ignored) == MV_OK &&
           mv_plugin_extension(plugin, MV_HARDWARE_EXTENSION);
}

mv_tree *mv_config_tree(mv_config *config) {
    return config->tree;
}

char *mv_config_to_yaml(const mv_config *config) {
    return mv_yaml_emit(config->root);
}

void mv_text_free(char *text) {
    g_free(text);
}

/* A copy shares its values with the original, so each map on the way to the key is copied. */
static void set_in(mv_tree *tree, mv_value *map, char *const *keys, const mv_value *value) {
    const mv_value *old = mv_tree_entry(map, *keys);
    mv_value *entry = mv_tree_put(tree, map, *keys, keys[1] ? old : value);
    if (keys[1]) {
        set_in(tree, entry, keys + 1, value);
        return;
    }
    entry->place = map->place;
    if (old && mv_tree_marked(old, MV_MARK_RESUMABLE)) {
        mv_tree_mark(entry, MV_MARK_RESUMABLE);
    }
}

void mv_config_set(mv_config *copy, const char *dotted, const mv_value *value) {
    g_auto(GStrv) keys = g_strsplit(dotted, ".", -1);
    set_in(copy->tree, copy->root, keys, value ? value : mv_tree_value(copy->tree, MV_NULL));
}

static mv_status set_checked(mv_config *copy, const char *key, mv_value *given, mv_error *error) {
    for (const mv_option *option = copy->options; option->name; option++) {
        if (strcmp(option->name, key) == 0) {
            mv_checker checker = checker_of(copy, error);
            mv_value *checked;
            given->place = (mv_place){.file = copy->root->place.file};
            MV_TRY(mv_check_option(&checker, option, key, given, given->place, &checked));
            mv_config_set(copy, key, checked);
        }
    }
    return MV_OK;
}

mv_status mv_config_add_section(mv_config *copy, const char *name, mv_error *error) {
    return mv_get(copy->root, name)
               ? MV_OK
               : set_checked(copy, name, mv_tree_value(copy->tree, MV_MAP), error);
}

mv_status mv_config_choose(mv_config *copy, const char *key, const char *name, mv_error *error) {
    return set_checked(copy, key, mv_tree_text(copy->tree, name), error);
}

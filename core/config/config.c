#include "core/config/config.h"

#include "common/system/text.h"
#include "core/config/check.h"
#include "core/config/override.h"
#include "core/config/yaml.h"
#include "core/plugin/runtime.h"
#include <matevo/backend.h>

struct mv_config {
    mv_runtime *runtime;
    mv_tree *tree;
    mv_value *root;
};

static mv_config *config_new(mv_runtime *runtime) {
    mv_config *config = g_new(mv_config, 1);
    *config = (mv_config){.runtime = runtime, .tree = mv_tree_new()};
    config->root = mv_tree_value(config->tree, MV_MAP);
    return config;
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

static mv_status complete(mv_config *config, const mv_value *given, const char *const *overrides,
                          const char *name, mv_error *error) {
    if (given->type == MV_NULL) {
        mv_value *empty = mv_tree_value(config->tree, MV_MAP);
        empty->place = given->place;
        given = empty;
    }
    for (; given->type == MV_MAP && overrides && *overrides; overrides++) {
        MV_TRY(mv_override(config->tree, *overrides, &given, error));
    }
    mv_checker checker = checker_of(config, error);
    MV_TRY(mv_check_fields(&checker, mv_config_options(), "", given, config->root));
    if (!mv_get(config->root, "name")) {
        mv_config_fill(config, NULL, "name", mv_tree_text(config->tree, name));
    }
    return MV_OK;
}

static bool is_brains_py(const char *path) {
    static const char *const keys[] = {
        "processor",           "processor_type",  "algorithm",      "driver",
        "results_dir",         "model_structure", "stop_threshold", "constraint_control_voltages",
        "activation_channels", "trigger_source"};
    g_autoptr(mv_tree) tree = mv_tree_new();
    const mv_value *root;
    mv_error ignored;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        mv_yaml_load(tree, path, &(mv_yaml_dialect){0}, &root, &ignored) != MV_OK ||
        mv_get(root, "task")) {
        return false;
    }
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        found = found || mv_get(root, keys[i]);
    }
    return found;
}

static char *stem_of(const char *path) {
    char *name = g_filename_display_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name) {
        *dot = '\0';
    }
    return name;
}

mv_status mv_config_load(mv_runtime *runtime, const char *path, const char *const *overrides,
                         mv_config **config, mv_error *error) {
    g_autoptr(mv_config) made = config_new(runtime);
    g_autofree char *name = stem_of(path);
    const mv_value *given;
    mv_status status = mv_yaml_load(made->tree, path, NULL, &given, error);
    if (status == MV_OK) {
        status = complete(made, given, overrides, name, error);
    }
    if (status == MV_OK) {
        *config = g_steal_pointer(&made);
    } else if (is_brains_py(path)) {
        g_autofree char *quoted = mv_shell_word(path);
        mv_error_set(error, "%s: this is a brains-py config; convert it with: matevo import %s",
                     path, quoted);
    }
    return status;
}

mv_status mv_config_parse(mv_runtime *runtime, const char *yaml, const char *const *overrides,
                          mv_config **config, mv_error *error) {
    g_autoptr(mv_config) made = config_new(runtime);
    const mv_value *given;
    MV_TRY(mv_yaml_parse(made->tree, yaml, "config", &given, error));
    MV_TRY(complete(made, given, overrides, "experiment", error));
    *config = g_steal_pointer(&made);
    return MV_OK;
}

mv_status mv_instance_open(mv_runtime *runtime, mv_kind kind, const char *yaml,
                           const mv_setup *setup, mv_instance **instance, mv_error *error) {
    if (!mv_kind_name(kind)) {
        return mv_fail(error, MV_BAD_INPUT, "there is no kind of plugin numbered %d", (int)kind);
    }
    g_autoptr(mv_config) holder = config_new(runtime);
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

void mv_config_fill(mv_config *config, const char *section, const char *key,
                    const mv_value *value) {
    mv_value *map = section ? (mv_value *)mv_config_get(config, section) : config->root;
    const mv_value *old = mv_tree_entry(map, key);
    mv_value *entry = mv_tree_put(config->tree, map, key, value);
    entry->place = map->place;
    if (old && mv_tree_marked(old, MV_MARK_RESUMABLE)) {
        mv_tree_mark(entry, MV_MARK_RESUMABLE);
    }
}

mv_status mv_config_section(mv_config *config, const char *name, const mv_value **section,
                            mv_error *error) {
    for (const mv_option *option = mv_config_options(); option->name; option++) {
        if (strcmp(option->name, name) == 0 && !mv_get(config->root, name)) {
            mv_checker checker = checker_of(config, error);
            mv_value *empty = mv_tree_value(config->tree, MV_MAP), *checked;
            empty->place = (mv_place){.file = config->root->place.file};
            MV_TRY(mv_check_option(&checker, option, name, empty, empty->place, &checked));
            mv_config_fill(config, NULL, name, checked);
        }
    }
    *section = mv_get(config->root, name);
    return MV_OK;
}

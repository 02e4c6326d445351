/* Reads an experiment's config. */
#include "core/jobs/config/load.h"

#include "common/system/text.h"
#include "core/device/keys.h"
#include "core/runtime/config/yaml.h"
#include "core/runtime/folder/folder.h"
#include "core/runtime/plugin/runtime.h"

/* A twin plans by its budget, so it always has one. */
enum { TWIN_MEASUREMENTS = 20000 };

static mv_status complete(mv_runtime *runtime, mv_config *config, const mv_value *given,
                          const char *const *overrides, const char *name, mv_error *error) {
    MV_TRY(mv_config_check(config, mv_config_options(), given, overrides, error));
    if (!mv_config_get(config, "name")) {
        mv_config_set(config, "name", mv_tree_text(mv_config_tree(config), name));
    }
    if (mv_config_get(config, "twin") && !mv_config_get(config, "stop.measurements")) {
        MV_TRY(mv_config_add_section(config, "stop", error));
        mv_config_set(config, "stop.measurements",
                      mv_tree_int(mv_config_tree(config), TWIN_MEASUREMENTS));
    }
    if (!mv_config_is_hardware(runtime, config)) {
        mv_drop_hardware_defaults(config);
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
        (mv_get(root, "task") && !mv_get(root, "processor"))) {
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
    g_autoptr(mv_config) made = mv_config_new(runtime);
    g_autofree char *name = stem_of(path);
    const mv_value *given;
    mv_status status = mv_yaml_load(mv_config_tree(made), path, NULL, &given, error);
    if (status == MV_OK) {
        status = complete(runtime, made, given, overrides, name, error);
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
    g_autoptr(mv_config) made = mv_config_new(runtime);
    const mv_value *given;
    MV_TRY(mv_yaml_parse(mv_config_tree(made), yaml, "config", &given, error));
    MV_TRY(complete(runtime, made, given, overrides, "experiment", error));
    *config = g_steal_pointer(&made);
    return MV_OK;
}

/* Changes the paths under `value`, which is as it was read, to where their files are now. */
static void follow_moves(mv_runtime *runtime, mv_tree *tree, const char *folder, const char *key,
                         const mv_value *value) {
    g_autofree char *found =
        value->type == MV_TEXT
            ? mv_folder_find_input(folder, key, value->text, strcmp(key, "train.data") == 0)
            : NULL;
    if (found) {
        mv_note(runtime, "%s has moved to %s", key, found);
        ((mv_value *)value)->text = mv_tree_string(tree, found);
    }
    for (size_t i = 0; i < value->count; i++) {
        const mv_value *item = value->items[i];
        g_autofree char *inner = value->type == MV_MAP
                                     ? g_strconcat(key, *key ? "." : "", item->key, NULL)
                                 : item->type == MV_MAP ? g_strdup_printf("%s.%zu", key, i)
                                                        : g_strdup(key);
        follow_moves(runtime, tree, folder, inner, item);
    }
}

mv_status mv_config_of_folder(mv_runtime *runtime, const char *folder, const char *const *overrides,
                              mv_config **config, mv_error *error) {
    g_autofree char *file = g_build_filename(folder, "config.yaml", NULL);
    g_autoptr(mv_config) made = mv_config_new(runtime);
    const mv_value *given;
    MV_TRY(mv_yaml_load(mv_config_tree(made), file, NULL, &given, error));
    follow_moves(runtime, mv_config_tree(made), folder, "", given);
    MV_TRY(complete(runtime, made, given, overrides, "config", error));
    MV_TRY(mv_folder_format(folder) == 1 ? mv_config_upgrade(made, folder, error) : MV_OK);
    *config = g_steal_pointer(&made);
    return MV_OK;
}

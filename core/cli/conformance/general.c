/* The checks for every kind: the descriptor and the option table. */
#include "core/cli/conformance/plugin_test.h"

#include "core/cli/reference/option_text.h"
#include <dlfcn.h>
#include <matevo/backend.h>
#include <matevo/criterion.h>
#include <matevo/dense.h>
#include <matevo/optimizer.h>
#include <matevo/state.h>

static mv_status check_loading(mv_plugin_test *test, mv_error *error) {
    mv_plugin_test_enter(test, "the code that runs as it is loaded");
    return mv_plugin_load(test->runtime, 0, test->path, &test->plugin, error);
}

/* The extensions that the core calls. Each table holds only functions, all of them required. */
static const struct {
    const char *name;
    mv_kind kind;
    size_t size;
} known_extensions[] = {
    {MV_MODEL_GRADIENT_EXTENSION, MV_MODEL, sizeof(mv_model_gradient_extension)},
    {MV_MODEL_JACOBIAN_EXTENSION, MV_MODEL, sizeof(mv_model_jacobian_extension)},
    {MV_BACKEND_JACOBIAN_EXTENSION, MV_BACKEND, sizeof(mv_backend_jacobian_extension)},
    {MV_BACKEND_THREADS_EXTENSION, MV_BACKEND, sizeof(mv_backend_threads_extension)},
    {MV_PARALLEL_CRITERION_EXTENSION, MV_CRITERION, sizeof(mv_parallel_criterion_extension)},
    {MV_DENSE_EXTENSION, MV_MODEL, sizeof(mv_dense_extension)},
    {MV_CRITERION_GRADIENT_EXTENSION, MV_CRITERION, sizeof(mv_criterion_gradient_extension)},
    {MV_JOINT_CRITERION_EXTENSION, MV_CRITERION, sizeof(mv_joint_criterion_extension)},
    {MV_STATE_EXTENSION, MV_OPTIMIZER, sizeof(mv_state_extension)},
    {MV_CLAIM_EXTENSION, MV_OPTIMIZER, sizeof(mv_claim_extension)},
    {MV_REFUSAL_EXTENSION, MV_OPTIMIZER, sizeof(mv_refusal_extension)},
    {MV_ARCHIVE_EXTENSION, MV_OPTIMIZER, sizeof(mv_archive_extension)}};

static mv_status check_extension(const mv_plugin *plugin, const mv_extension *extension,
                                 mv_error *error) {
    if (!extension->table) {
        return mv_fail(error, MV_FAILED, "the extension '%s' has no table", extension->name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(known_extensions); i++) {
        if (strcmp(extension->name, known_extensions[i].name) != 0) {
            continue;
        }
        if (known_extensions[i].kind != plugin->kind) {
            return mv_fail(error, MV_FAILED, "the extension '%s' is for the kind %s, not %s",
                           extension->name, mv_kind_name(known_extensions[i].kind),
                           mv_kind_name(plugin->kind));
        }
        const void *const *slots = extension->table;
        for (size_t slot = 0; slot < known_extensions[i].size / sizeof *slots; slot++) {
            if (!slots[slot]) {
                return mv_fail(error, MV_FAILED, "the extension '%s' lacks its function number %zu",
                               extension->name, slot + 1);
            }
        }
    }
    return MV_OK;
}

static mv_status check_descriptor(mv_plugin_test *test, mv_error *error) {
    const mv_plugin *plugin = test->plugin;
    mv_plugin_test_enter(test, "its descriptor (does the list of extensions end with {0}?)");
    if (!plugin->help || !*plugin->help || strchr(plugin->help, '\n')) {
        return mv_fail(error, MV_FAILED, "`.help` must be one line, for `matevo plugins` to show");
    }
    if (plugin->destroy && !plugin->create) {
        return mv_fail(error, MV_FAILED, "it has `destroy` but no `create`, so it is never called");
    }
    for (const mv_extension *entry = plugin->extensions; entry && entry->name; entry++) {
        MV_TRY(check_extension(plugin, entry, error));
    }
    return MV_OK;
}

static bool declares(const mv_option *table, const mv_option *end, const char *name) {
    for (; table && table != end && table->name; table++) {
        if (g_ascii_strcasecmp(table->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static const char *flaw_of(const mv_option *table, const mv_option *option) {
    if (declares(table, option, option->name)) {
        return "is declared twice";
    }
    if (!*option->name || strpbrk(option->name, ".= ")) {
        return "needs a name without dots, spaces or '=', so that --set can reach it";
    }
    if (strcmp(option->name, "plugin") == 0) {
        return "has the name of the key that chooses the plugin";
    }
    if (!option->help || !*option->help) {
        return "has no `.help`";
    }
    if (mv_option_has_max(option) && option->min > option->max) {
        return "has `.min` above `.max`";
    }
    if (option->required && option->fallback) {
        return "is required, so its `.fallback` is never used";
    }
    return NULL;
}

/* What follows a compiled table that lacks its last entry is seldom the address of a string. */
static mv_status check_table(const mv_option *table, mv_error *error) {
    Dl_info place;
    for (const mv_option *option = table; option && option->name; option++) {
        if (dladdr(table, &place) && !dladdr(option->name, &place)) {
            return mv_fail(error, MV_FAILED, "its table of options does not end with {0}");
        }
        const char *flaw = flaw_of(table, option);
        if (flaw) {
            return mv_fail(error, MV_FAILED, "the option '%s' %s", option->name, flaw);
        }
        MV_TRY(check_table(option->fields, error));
    }
    return MV_OK;
}

static bool requires_options(const mv_plugin *plugin) {
    for (const mv_option *option = plugin->options; option && option->name; option++) {
        if (option->required) {
            return true;
        }
    }
    return false;
}

static mv_status read_config(mv_plugin_test *test, mv_error *error) {
    g_autoptr(GString) quoted = g_string_new(test->path);
    g_string_replace(quoted, "'", "''", 0);
    g_autofree char *yaml =
        g_strdup_printf("%s: {plugin: '%s'}", mv_kind_name(test->plugin->kind), quoted->str);
    MV_TRY(mv_config_parse(test->runtime, yaml, test->overrides, &test->config, error));

    const mv_kind kind = test->plugin->kind;
    const mv_value *choice = mv_get(mv_config_root(test->config), mv_kind_name(kind));
    const mv_plugin *chosen;
    MV_TRY(mv_plugin_load(test->runtime, kind, mv_get_text(choice, "plugin"), &chosen, error));
    /* Each path gets a copy of the descriptor, but the name that it points to is the file's own. */
    return chosen->name == test->plugin->name
               ? MV_OK
               : mv_fail(error, MV_BAD_INPUT, "--set puts '%s' in the place of the plugin to test",
                         chosen->name);
}

static mv_status check_options(mv_plugin_test *test, mv_error *error) {
    mv_plugin_test_enter(test, "its option table (does it end with {0}?)");
    MV_TRY(check_table(test->plugin->options, error));
    for (const mv_option *given = mv_kind_options(test->plugin->kind); given && given->name;
         given++) {
        if (declares(test->plugin->options, NULL, given->name)) {
            return mv_fail(error, MV_FAILED,
                           "the option '%s' is the core's: read it without declaring it",
                           given->name);
        }
    }
    if (read_config(test, error) == MV_OK) {
        return MV_OK;
    }
    if (requires_options(test->plugin) || (test->overrides && *test->overrides)) {
        return MV_BAD_INPUT;
    }
    return mv_fail(error, MV_FAILED, "its own defaults are refused: %s", error->message);
}

const mv_check mv_general_checks[] = {
    {"ABI", "it loads, and fills the slots that its kind needs", check_loading, true},
    {"descriptor", "its help and extensions are complete", check_descriptor, false},
    {"options", "they are documented, and the defaults are valid", check_options, true},
    {0}};

#include "core/runtime/plugin/descriptor.h"

#include "common/plugin_support/python.h"
#include "core/runtime/plugin/library.h"
#include <dlfcn.h>
#include <glib.h>
#include <matevo/hardware.h>
#include <matevo/runtime.h>

static const char *missing_slot(const mv_descriptor *copy) {
    const mv_hardware_extension *hardware =
        mv_plugin_extension(&copy->plugin, MV_HARDWARE_EXTENSION);
    switch (copy->plugin.kind) {
    case MV_MODEL:
        return !copy->ops.model.describe   ? "describe"
               : !copy->ops.model.evaluate ? "evaluate"
                                           : NULL;
    case MV_BACKEND:
        if (hardware) {
            return !copy->ops.backend.describe ? "describe" : !hardware->play ? "play" : NULL;
        }
        return copy->ops.backend.evaluate ? NULL : "evaluate";
    case MV_CRITERION:
        if (abs(copy->ops.criterion.direction) != 1) {
            return "direction";
        }
        return copy->ops.criterion.score ? NULL : "score";
    case MV_OPTIMIZER:
        return !copy->ops.optimizer.ask ? "ask" : !copy->ops.optimizer.tell ? "tell" : NULL;
    case MV_HASHER:
        return copy->ops.hasher.hash ? NULL : "hash";
    default:
        return copy->ops.loop.run ? NULL : "run";
    }
}

static mv_status check_options(const mv_option *options, size_t depth, mv_error *error) {
    for (const mv_option *option = options; option && option->name; option++) {

        const bool nested = option->type == MV_OPTION_GROUP || option->type == MV_OPTION_VARIANT;
        if (option->type < MV_OPTION_BOOL || option->type > MV_OPTION_PLUGIN || depth > 8 ||
            (option->type == MV_OPTION_CHOICE && !option->choices) || (nested && !option->fields) ||
            (option->type == MV_OPTION_PLUGIN && !mv_kind_name(option->kind))) {
            return mv_fail(error, MV_BAD_INPUT,
                           "its option '%s' lacks a known type, or the choices, fields or kind "
                           "that its type needs",
                           option->name);
        }
        MV_TRY(check_options(nested ? option->fields : NULL, depth + 1, error));
    }
    return MV_OK;
}

static mv_status copy_descriptor(const mv_plugin *plugin, mv_descriptor *copy, mv_error *error) {
    if (plugin->abi_version != MV_ABI_VERSION) {
        return mv_fail(error, MV_BAD_INPUT,
                       "built for %s plugin ABI (%u), and this matevo has ABI %d; rebuild the "
                       "plugin or upgrade matevo",
                       plugin->abi_version > MV_ABI_VERSION ? "a newer" : "an unknown",
                       plugin->abi_version, MV_ABI_VERSION);
    }
    memset(copy, 0, sizeof *copy);
    memcpy(&copy->plugin, plugin, MIN(plugin->size, sizeof *plugin));
    if (!mv_kind_name(copy->plugin.kind) || !copy->plugin.name || !copy->plugin.ops) {
        return mv_fail(error, MV_BAD_INPUT, "its descriptor lacks a kind, a name or the ops");
    }
    const size_t ops_size = *(const size_t *)plugin->ops;
    if (ops_size <= sizeof ops_size) {
        return mv_fail(error, MV_BAD_INPUT, "its ops lack their size; set `.size = sizeof ops`");
    }
    memcpy(&copy->ops, plugin->ops, MIN(ops_size, sizeof copy->ops));
    copy->plugin.ops = &copy->ops;
    const char *slot = missing_slot(copy);
    if (slot) {
        return mv_fail(error, MV_BAD_INPUT, "it lacks `%s`, which its kind (%s) needs", slot,
                       mv_kind_name(plugin->kind));
    }
    return check_options(copy->plugin.options, 0, error);
}

static mv_status load(const char *path, mv_descriptor *descriptor, mv_error *error) {
    void *library;
    MV_TRY(mv_library_open(path, &library, error));
    const mv_plugin *plugin = dlsym(library, MV_PLUGIN_SYMBOL);
    if (!plugin) {
        return mv_fail(error, MV_BAD_INPUT,
                       "not a matevo plugin: it does not export '" MV_PLUGIN_SYMBOL
                       "', which MV_PLUGIN(...) defines");
    }
    return copy_descriptor(plugin, descriptor, error);
}

static mv_status load_python(const char *folder, const char *name, mv_descriptor *descriptor,
                             mv_error *error) {
    g_autofree char *path = g_build_filename(folder, "python.so", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "this matevo was built without Python; install python3-dev and "
                       "python3-numpy, then build it again");
    }
    void *library;
    MV_TRY(mv_library_open(path, &library, error));
    mv_python_loader *loader = dlsym(library, "matevo_load_python");
    const mv_plugin *plugin;
    MV_TRY(loader(folder, name, &plugin, error));
    return copy_descriptor(plugin, descriptor, error);
}

mv_status mv_descriptor_load(const char *folder, const char *path, mv_descriptor *descriptor,
                             mv_error *error) {
    const mv_status status = g_str_has_suffix(path, ".py") || mv_python_names_function(path)
                                 ? load_python(folder, path, descriptor, error)
                                 : load(path, descriptor, error);
    return status == MV_OK ? MV_OK : mv_fail(error, status, "%s: %s", path, error->message);
}

#include "core/runtime/plugin/registry.h"

#include "common/plugin_support/python.h"
#include "common/system/text.h"
#include "core/runtime/plugin/descriptor.h"
#include "core/runtime/plugin/library.h"
#include <dlfcn.h>
#include <matevo/runtime.h>

struct mv_registry {
    char *folder;
    GHashTable *loaded; /* path -> mv_descriptor */
    GPtrArray *names;
};

static char *own_folder(void) {
    static const char in_this_library;
    Dl_info info;
    char *self = dladdr(&in_this_library, &info) ? realpath(info.dli_fname, NULL) : NULL;
    g_autofree char *beside = g_path_get_dirname(self ? self : "/");
    free(self);
    return g_build_filename(beside, "matevo", NULL);
}

mv_registry *mv_registry_new(void) {
    mv_registry *registry = g_new0(mv_registry, 1);
    registry->folder = own_folder();
    registry->loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    registry->names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    return registry;
}

void mv_registry_free(mv_registry *registry) {
    g_free(registry->folder);
    g_hash_table_unref(registry->loaded);
    g_ptr_array_unref(registry->names);
    g_free(registry);
}

const char *mv_registry_folder(const mv_registry *registry) {
    return registry->folder;
}

bool mv_plugin_is_path(const char *name) {
    return strchr(name, '/') || g_str_has_suffix(name, ".so") || g_str_has_suffix(name, ".py");
}

/* In order of search. An empty entry of MATEVO_PLUGIN_PATH does not mean the working directory. */
static GPtrArray *search_folders(const mv_registry *registry, mv_kind kind) {
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    const char *variable = g_getenv("MATEVO_PLUGIN_PATH");
    g_auto(GStrv) entries = g_strsplit(variable ? variable : "", ":", -1);
    for (char **entry = entries; *entry; entry++) {
        if (**entry) {
            g_ptr_array_add(folders, g_build_filename(*entry, mv_kind_name(kind), NULL));
            g_ptr_array_add(folders, g_strdup(*entry));
        }
    }
    g_ptr_array_add(folders, g_build_filename(registry->folder, mv_kind_name(kind), NULL));
    return folders;
}

static mv_status load_file(mv_registry *registry, mv_kind kind, const char *file,
                           const mv_plugin **plugin, mv_error *error) {
    g_autofree char *path =
        mv_python_names_function(file) ? g_strdup(file) : g_canonicalize_filename(file, NULL);
    mv_descriptor *descriptor = g_hash_table_lookup(registry->loaded, path);
    if (!descriptor) {
        g_autofree mv_descriptor *fresh = g_new(mv_descriptor, 1);
        MV_TRY(mv_descriptor_load(registry->folder, path, fresh, error));
        descriptor = g_steal_pointer(&fresh);
        g_hash_table_insert(registry->loaded, g_strdup(path), descriptor);
    }
    if (kind && descriptor->plugin.kind != kind) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: the wrong kind of plugin: it is of kind %s, not %s", path,
                       mv_kind_name(descriptor->plugin.kind), mv_kind_name(kind));
    }
    *plugin = &descriptor->plugin;
    return MV_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_names(mv_registry *registry, mv_kind kind, const char *folder, GPtrArray *names) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autofree char *base = g_path_get_basename(folder);
    const bool one_kind = strcmp(base, mv_kind_name(kind)) == 0;
    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(file, ".so")) {
            continue;
        }
        g_autofree char *path = g_build_filename(folder, file, NULL);
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(".so"));
        const mv_plugin *plugin;
        mv_error ignored;
        if ((one_kind || load_file(registry, kind, path, &plugin, &ignored) == MV_OK) &&
            !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
            g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
}

static GPtrArray *list_names(mv_registry *registry, mv_kind kind) {
    GPtrArray *names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GPtrArray) folders = search_folders(registry, kind);
    for (guint i = 0; i < folders->len; i++) {
        add_names(registry, kind, folders->pdata[i], names);
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

static mv_status explain_absence(mv_registry *registry, mv_kind kind, const char *name,
                                 mv_error *error) {
    const mv_optional_backend *optional = kind == MV_BACKEND ? mv_optional_backend_of(name) : NULL;
    if (optional) {
        return mv_fail(error, MV_BAD_INPUT,
                       "this matevo was built without the %s backend; install %s, then build it "
                       "again",
                       optional->name, optional->to_build);
    }
    g_autoptr(GPtrArray) names = list_names(registry, kind);
    g_autofree char *hint = mv_suggest(name, (const char *const *)names->pdata);
    g_autofree char *nearby = g_strconcat("./", name, ".so", NULL);
    g_autofree char *as_made = g_strconcat("./", name, nearby + 1, NULL); /* by `plugin new` */
    const char *found = g_file_test(nearby, G_FILE_TEST_IS_REGULAR) ? nearby : as_made;
    if (g_file_test(found, G_FILE_TEST_IS_REGULAR)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "unknown %s '%s'; the working directory is never searched, so give the path "
                       "%s, or add its folder to MATEVO_PLUGIN_PATH",
                       mv_kind_name(kind), name, found);
    }
    return mv_fail(error, MV_BAD_INPUT, "unknown %s '%s'%s", mv_kind_name(kind), name, hint);
}

mv_status mv_registry_load(mv_registry *registry, mv_kind kind, const char *name,
                           const mv_plugin **plugin, mv_error *error) {
    if (mv_plugin_is_path(name) || mv_python_names_function(name) || !kind) {
        return load_file(registry, kind, name, plugin, error);
    }
    g_autoptr(GPtrArray) folders = search_folders(registry, kind);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *const spellings[] = {name, lower};
    mv_status status = MV_OK;
    for (guint i = 0; i < 2 * folders->len; i++) {
        g_autofree char *path = g_strconcat(folders->pdata[i % folders->len], "/",
                                            spellings[i / folders->len], ".so", NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            continue;
        }
        MV_TRY(load_file(registry, 0, path, plugin, error));
        /* A user's criterion named "random" must not hide the optimizer of that name. */
        status = load_file(registry, kind, path, plugin, error);
        if (status == MV_OK) {
            return MV_OK;
        }
    }
    return status != MV_OK ? status : explain_absence(registry, kind, name, error);
}

const char *const *mv_registry_names(mv_registry *registry, mv_kind kind) {
    g_ptr_array_unref(registry->names);
    registry->names = list_names(registry, kind);
    return (const char *const *)registry->names->pdata;
}

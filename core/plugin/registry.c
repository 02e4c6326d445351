#include "core/plugin/registry.h"

#include "common/text.h"
#include "core/plugin/descriptor.h"
#include <dlfcn.h>
#include <matevo/runtime.h>

struct mv_registry {
    char *folder;
    GHashTable *loaded; /* path -> mv_descriptor */
    GPtrArray *names;
};

/* Shipped plugins that a build leaves out when their library is absent. */
static const struct {
    const char *name, *packages;
} optional_backends[] = {{"mpi", "libopenmpi-dev and openmpi-bin"},
                         {"opencl", "ocl-icd-opencl-dev and a driver such as pocl-opencl-icd"}};

static char *own_folder(void) {
    Dl_info info;
    char *self = dladdr(optional_backends, &info) ? realpath(info.dli_fname, NULL) : NULL;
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
    return strchr(name, '/') || g_str_has_suffix(name, ".so");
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
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    mv_descriptor *descriptor = g_hash_table_lookup(registry->loaded, path);
    if (!descriptor) {
        g_autofree mv_descriptor *fresh = g_new(mv_descriptor, 1);
        MV_TRY(mv_descriptor_load(path, fresh, error));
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

static mv_status explain_absence(mv_registry *registry, mv_kind kind, const char *name,
                                 mv_error *error) {
    for (size_t i = 0; kind == MV_BACKEND && i < G_N_ELEMENTS(optional_backends); i++) {
        if (strcmp(name, optional_backends[i].name) == 0) {
            return mv_fail(error, MV_BAD_INPUT,
                           "this matevo was built without the %s backend; install %s, then build "
                           "it again",
                           name, optional_backends[i].packages);
        }
    }
    g_autofree char *hint = mv_suggest(name, mv_registry_names(registry, kind));
    return mv_fail(error, MV_BAD_INPUT, "unknown %s '%s'%s", mv_kind_name(kind), name, hint);
}

mv_status mv_registry_load(mv_registry *registry, mv_kind kind, const char *name,
                           const mv_plugin **plugin, mv_error *error) {
    if (mv_plugin_is_path(name) || !kind) {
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

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_names(mv_registry *registry, mv_kind kind, const char *folder) {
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
            !g_ptr_array_find_with_equal_func(registry->names, name, g_str_equal, NULL)) {
            g_ptr_array_add(registry->names, g_steal_pointer(&name));
        }
    }
}

const char *const *mv_registry_names(mv_registry *registry, mv_kind kind) {
    g_ptr_array_set_size(registry->names, 0);
    g_autoptr(GPtrArray) folders = search_folders(registry, kind);
    for (guint i = 0; i < folders->len; i++) {
        add_names(registry, kind, folders->pdata[i]);
    }
    g_ptr_array_sort(registry->names, compare_names);
    return (const char *const *)registry->names->pdata;
}

#include "core/runtime/plugin/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

static const mv_optional_backend optional_backends[] = {
    {"mpi", "libopenmpi-dev and openmpi-bin", "openmpi-bin"},
    {"opencl", "ocl-icd-opencl-dev and a driver such as pocl-opencl-icd",
     "ocl-icd-libopencl1 and a driver such as pocl-opencl-icd"}};

const mv_optional_backend *mv_optional_backend_of(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(optional_backends); i++) {
        if (g_ascii_strcasecmp(name, optional_backends[i].name) == 0) {
            return &optional_backends[i];
        }
    }
    return NULL;
}

static mv_status check_file(const char *path, mv_error *error) {
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        return mv_fail(error, MV_BAD_INPUT, "not a matevo plugin: it is %s",
                       S_ISDIR(info.st_mode) ? "a folder" : "not a regular file");
    }
    return access(path, R_OK) == 0 ? MV_OK : mv_fail(error, MV_BAD_INPUT, "%s", g_strerror(errno));
}

static mv_status explain_dependency(const char *path, const char *cause, mv_error *error) {
    g_autofree char *name = g_path_get_basename(path);
    name[strcspn(name, ".")] = '\0';
    const mv_optional_backend *optional = mv_optional_backend_of(name);
    const char *advice = optional                            ? "; install "
                         : strstr(cause, "undefined symbol") ? "; link it with the library that "
                                                               "has this symbol"
                                                             : "";
    return mv_fail(error, MV_BAD_INPUT, "a dependency of this plugin is missing: %s%s%s", cause,
                   advice, optional ? optional->to_run : "");
}

/* dlerror's text starts with the name of the file at fault. */
static mv_status explain_dlopen(const char *path, mv_error *error) {
    const char *cause = dlerror();
    g_autofree char *itself = g_strconcat(path, ": ", NULL);
    if (!g_str_has_prefix(cause, itself)) {
        return explain_dependency(path, cause, error);
    }
    cause += strlen(itself);
    if (strstr(cause, "undefined symbol")) {
        return explain_dependency(path, cause, error);
    }
    return mv_fail(error, MV_BAD_INPUT,
                   "not a matevo plugin: it is no shared object for this machine (%s)%s", cause,
                   g_str_has_suffix(path, ".c") ? "; build it first, and name the .so" : "");
}

mv_status mv_library_open(const char *path, void **library, mv_error *error) {
    MV_TRY(check_file(path, error));
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return *library ? MV_OK : explain_dlopen(path, error);
}

/* lib/matevo/python.so: starts Python if the process has none, and passes the request on to the
 * package's extension module. It links no Python, so that it serves whichever the user has. */
#include "common/plugin_support/python.h"
#include <dlfcn.h>
#include <gio/gio.h>
#include <wchar.h>

MV_API mv_python_loader matevo_load_python;

static const char QUESTION[] =
    "import sys, sysconfig\n"
    "if sys.version_info < (3, 11): sys.exit('it is older than 3.11')\n"
    "print(sys.executable)\n"
    "print('{}/libpython{}.so.1.0'.format(*sysconfig.get_config_vars('LIBDIR', 'LDVERSION')))\n";

/* These are all of the stable ABI. */
#define PYTHON(result, name, ...) ((result(*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, #name))

static bool is_running(void) {
    return PYTHON(int, Py_IsInitialized, void) && PYTHON(int, Py_IsInitialized, void)();
}

/* So that the plugin's files are flushed, and its atexit functions run. */
static void finish(void) {
    PYTHON(int, PyGILState_Ensure, void)();
    PYTHON(int, Py_FinalizeEx, void)();
}

static mv_status ask(const char *program, char **answer, mv_error *error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GSubprocess) process =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, &cause,
                         program, "-I", "-c", QUESTION, NULL);
    g_autofree char *complaint = NULL;
    if (process && g_subprocess_communicate_utf8(process, NULL, NULL, answer, &complaint, &cause) &&
        g_regex_match_simple("\\A.+\n.+\n\\z", *answer, 0, 0)) {
        return MV_OK;
    }
    return mv_fail(error, MV_BAD_INPUT,
                   "cannot use the Python '%s': %s; MATEVO_PYTHON can name another", program,
                   cause                     ? cause->message
                   : complaint && *complaint ? g_strchomp(complaint)
                                             : "it does not answer as Python does");
}

static mv_status start(mv_error *error) {
    const char *named = g_getenv("MATEVO_PYTHON");
    g_autofree char *answer = NULL;
    MV_TRY(ask(named && *named ? named : "python3", &answer, error));
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    if (!dlopen(lines[1], RTLD_NOW | RTLD_GLOBAL)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s has no shared library (%s); install that, or install matevo there with "
                       "pip, whose command needs none",
                       lines[0], dlerror());
    }
    /* Its name is what leads Python to a virtual environment. */
    PYTHON(void, Py_SetProgramName, const wchar_t *)
    (PYTHON(wchar_t *, Py_DecodeLocale, const char *, size_t *)(lines[0], NULL));
    PYTHON(void, Py_InitializeEx, int)(0);
    PYTHON(void *, PyEval_SaveThread, void)();
    atexit(finish);
    return MV_OK;
}

mv_status matevo_load_python(const char *folder, const char *name, const mv_plugin **plugin,
                             mv_error *error) {
    if (mv_python_names_function(name) && !is_running()) {
        return mv_fail(error, MV_BAD_INPUT, MV_PYTHON_FUNCTION_ABSENT);
    }
    static GMutex starting; /* a process has one Python, whatever its runtimes */
    g_mutex_lock(&starting);
    const mv_status status = is_running() ? MV_OK : start(error);
    g_mutex_unlock(&starting);
    MV_TRY(status);
    g_autofree char *package = g_canonicalize_filename(PACKAGE_FROM_PLUGINS, folder);
    g_autofree char *path = g_build_filename(package, "_core.abi3.so", NULL);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module) {
        return mv_fail(error, MV_FAILED, "%s", dlerror());
    }
    mv_python_loader *load = dlsym(module, "matevo_load_function");
    return load(package, name, plugin, error);
}

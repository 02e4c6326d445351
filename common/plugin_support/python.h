/* How the core asks for a plugin that is written in Python. */
#ifndef MV_PLUGIN_SUPPORT_PYTHON_H
#define MV_PLUGIN_SUPPORT_PYTHON_H

#include <matevo/plugin.h>

/* `name` is a .py file or python:FUNCTION, and `folder` holds the install's plugins. The descriptor
 * lasts as long as the runtime that asked for it. */
typedef mv_status mv_python_loader(const char *folder, const char *name, const mv_plugin **plugin,
                                   mv_error *error);

#define MV_PYTHON_FUNCTION_ABSENT                                                                  \
    "this is a function of a notebook or script, which the command cannot reach; define it again " \
    "in "                                                                                          \
    "Python, and there call matevo.resume, matevo.validate or the like"

/* Whether a config's `plugin` is a function of the Python session that runs the job. */
static inline bool mv_python_names_function(const char *name) {
    return strncmp(name, "python:", strlen("python:")) == 0;
}

#endif

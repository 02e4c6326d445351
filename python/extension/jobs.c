/* Configs, and the calls that fill or read a run folder. Paths and texts arrive as bytes. */
#include "python/extension/session.h"

#include <glib.h>

/* Overrides are JSON, so none holds a line break. */
static char **split_overrides(const char *lines) {
    return g_strsplit(lines, "\n", -1);
}

static PyObject *configure(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    const char *source, *lines;
    int is_path;
    if (!PyArg_ParseTuple(arguments, "O&ypy", session_of, &self, &source, &is_path, &lines)) {
        return NULL;
    }
    g_auto(GStrv) overrides = split_overrides(lines);
    return none_if(CALL(self, (is_path ? mv_config_load : mv_config_parse)(
                                  self->runtime, source, (const char *const *)overrides,
                                  &self->config, &self->error)));
}

static PyObject *start(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    const char *job, *out;
    Py_ssize_t length;
    return none_if(PyArg_ParseTuple(arguments, "O&sz#", session_of, &self, &job, &out, &length) &&
                   CALL(self, mv_job_start(self->runtime, job, self->config, out, &self->error)));
}

static PyObject *resume(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    const char *folder, *lines;
    if (!PyArg_ParseTuple(arguments, "O&yy", session_of, &self, &folder, &lines)) {
        return NULL;
    }
    g_auto(GStrv) overrides = split_overrides(lines);
    return none_if(CALL(
        self, mv_job_resume(self->runtime, folder, (const char *const *)overrides, &self->error)));
}

static PyObject *validate(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    const char *folder, *out;
    Py_ssize_t length;
    return none_if(
        PyArg_ParseTuple(arguments, "O&yz#", session_of, &self, &folder, &out, &length) &&
        CALL(self, mv_job_validate(self->runtime, folder, self->config, out, &self->error)));
}

static PyObject *predict(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    const char *folder, *data;
    g_autofree char *csv = NULL;
    return PyArg_ParseTuple(arguments, "O&yy", session_of, &self, &folder, &data) &&
                   CALL(self,
                        mv_predict(self->runtime, folder, data, self->config, &csv, &self->error))
               ? take_text(g_steal_pointer(&csv))
               : NULL;
}

static PyObject *result(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    const char *folder;
    g_autofree char *json = NULL;
    return PyArg_ParseTuple(arguments, "O&y", session_of, &self, &folder) &&
                   CALL(self, mv_job_result(folder, &json, &self->error))
               ? take_text(g_steal_pointer(&json))
               : NULL;
}

static PyObject *check(G_GNUC_UNUSED PyObject *module, PyObject *capsule) {
    session *self;
    return none_if(session_of(capsule, &self) &&
                   CALL(self, mv_job_check(self->runtime, self->config, &self->error)));
}

PyMethodDef job_methods[] = {{"configure", configure, METH_VARARGS, NULL},
                             {"start", start, METH_VARARGS, NULL},
                             {"resume", resume, METH_VARARGS, NULL},
                             {"validate", validate, METH_VARARGS, NULL},
                             {"predict", predict, METH_VARARGS, NULL},
                             {"result", result, METH_VARARGS, NULL},
                             {"check", check, METH_O, NULL},
                             {0}};

/* Makes a plugin's descriptor of a decorated function, and finds the one that a config names. */
#include "python/extension/slots.h"

#include "common/plugin_support/python.h"
#include <glib.h>

static const char CAPSULE[] = "matevo.descriptor";

typedef struct descriptor {
    mv_plugin plugin;
    function function;
    mv_criterion_ops criterion;
    mv_extension extensions[4];
    PyObject *arguments; /* what the texts and ranges point into */
    mv_option options[];
} descriptor;

static void destroy(PyObject *capsule) {
    descriptor *self = PyCapsule_GetPointer(capsule, CAPSULE);
    Py_DECREF(self->arguments);
    g_free(self);
}

static bool read_option(PyObject *tuple, mv_option *option) {
    int required = 0;
    const bool read =
        PyArg_ParseTuple(tuple, "sisbpzz", &option->name, &option->type, &option->help,
                         &option->list_depth, &required, &option->fallback, &option->choices);
    option->required = required;
    return read;
}

static bool read_criterion(PyObject *facts, descriptor *self) {
    self->criterion = function_criterion;
    self->plugin.ops = &self->criterion;
    return PyArg_ParseTuple(facts, "ii", &self->criterion.direction, &self->criterion.targets);
}

static bool read_model(PyObject *facts, descriptor *self) {
    mv_device_info *info = &self->function.info;
    Py_ssize_t bytes = 0;
    int noisy = 0;
    const bool read =
        PyArg_ParseTuple(facts, "y#np", &info->ranges, &bytes, &info->readouts, &noisy);
    info->electrodes = (size_t)bytes / sizeof(mv_range);
    info->noisy = noisy;
    self->plugin.ops = &function_model;
    return read;
}

static PyObject *describe_function(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    PyObject *object, *declared, *options, *facts;
    mv_plugin plugin = {.abi_version = MV_ABI_VERSION,
                        .size = sizeof plugin,
                        .create = function_create,
                        .destroy = function_destroy};
    int has_gradient;
    if (!PyArg_ParseTuple(arguments, "OO", &object, &declared) ||
        !PyArg_ParseTuple(declared, "isspO!O!", &plugin.kind, &plugin.name, &plugin.help,
                          &has_gradient, &PyTuple_Type, &options, &PyTuple_Type, &facts)) {
        return NULL;
    }
    const Py_ssize_t count = PyTuple_Size(options);
    g_autofree descriptor *self = g_malloc0(sizeof *self + (size_t)(count + 1) * sizeof(mv_option));
    self->plugin = plugin;
    self->plugin.options = self->options;
    self->plugin.extensions = self->extensions;
    self->function.object = object;
    self->extensions[0] = (mv_extension){FUNCTION_EXTENSION, &self->function};
    self->extensions[1] = (mv_extension){MV_WHOLE_BATCH_EXTENSION, self};
    if (has_gradient) {
        self->extensions[2] =
            plugin.kind == MV_MODEL
                ? (mv_extension){MV_MODEL_GRADIENT_EXTENSION, &function_model_gradient}
                : (mv_extension){MV_CRITERION_GRADIENT_EXTENSION, &function_criterion_gradient};
    }
    bool read = (plugin.kind == MV_MODEL ? read_model : read_criterion)(facts, self);
    for (Py_ssize_t i = 0; read && i < count; i++) {
        read = read_option(PyTuple_GetItem(options, i), &self->options[i]);
    }
    if (!read) {
        return NULL;
    }
    self->arguments = Py_NewRef(declared);
    return PyCapsule_New(g_steal_pointer(&self), CAPSULE, destroy);
}

PyMethodDef function_methods[] = {{"describe_function", describe_function, METH_VARARGS, NULL},
                                  {0}};

/* A Python that the loader has started need not have the package on its path. */
static PyObject *import_loading(const char *package) {
    if (PyDict_GetItemString(PyImport_GetModuleDict(), "matevo")) {
        return PyImport_ImportModule("matevo._loading");
    }
    g_autofree char *parent = g_path_get_dirname(package);
    PyObject *path = PySys_GetObject("path"), *entry = PyUnicode_DecodeFSDefault(parent);
    PyList_Insert(path, 0, entry);
    PyObject *module = PyImport_ImportModule("matevo._loading");
    PyList_SetSlice(path, 0, 1, NULL);
    Py_XDECREF(entry);
    return module;
}

MV_API mv_python_loader matevo_load_function;

mv_status matevo_load_function(const char *package, const char *name, const mv_plugin **plugin,
                               mv_error *error) {
    session *caller = session_current();
    if (!caller && mv_python_names_function(name)) {
        return mv_fail(error, MV_BAD_INPUT, MV_PYTHON_FUNCTION_ABSENT);
    }
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *module = import_loading(package);
    PyObject *capsule = module ? PyObject_CallMethod(module, "load", "yO", name,
                                                     caller ? caller->observer : Py_None)
                               : NULL;
    *plugin = capsule ? PyCapsule_GetPointer(capsule, CAPSULE) : NULL;
    const mv_status status = *plugin ? MV_OK : function_fail(MV_BAD_INPUT, error);
    Py_XDECREF(capsule);
    Py_XDECREF(module);
    PyGILState_Release(state);
    return status;
}

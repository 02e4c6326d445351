#include "python/extension/slots.h"

#include <glib.h>

/* A function is given copies, so that it may keep or change them; this bounds their size. */
enum { MOST_VOLTAGES = 1 << 23 };

typedef struct instance {
    const function *function;
    PyObject *bound;
} instance;

mv_status function_fail(mv_status status, mv_error *error) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback) {
        PyException_SetTraceback(value, traceback);
    }
    const session *caller = session_current();
    PyObject *module = PyImport_ImportModule("matevo._loading");
    PyObject *text = module ? PyObject_CallMethod(module, "explain", "OO", value,
                                                  caller ? caller->observer : Py_None)
                            : NULL;
    PyErr_Clear();
    mv_error_set(error, "%s", text ? PyBytes_AsString(text) : "the package matevo is damaged");
    status = PyErr_GivenExceptionMatches(type, PyExc_KeyboardInterrupt) ? MV_STOPPED : status;
    Py_XDECREF(text);
    Py_XDECREF(module);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    return status;
}

static PyObject *object_of(const mv_value *value) {
    switch (value->type) {
    case MV_NULL:
        return Py_NewRef(Py_None);
    case MV_BOOL:
        return PyBool_FromLong(value->integer);
    case MV_INT:
        return PyLong_FromLongLong(value->integer);
    case MV_REAL:
        return PyFloat_FromDouble(value->real);
    case MV_TEXT:
        return PyUnicode_FromString(value->text);
    default:
        break;
    }
    PyObject *list = PyList_New((Py_ssize_t)value->count); /* of pairs, for a map */
    for (size_t i = 0; list && i < value->count; i++) {
        const mv_value *item = value->items[i];
        PyObject *made = value->type == MV_MAP ? Py_BuildValue("sN", item->key, object_of(item))
                                               : object_of(item);
        if (!made || PyList_SetItem(list, (Py_ssize_t)i, made) != 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

mv_status function_create(const mv_setup *setup, void **self, mv_error *error) {
    instance *made = *self = g_new(instance, 1);
    made->function = mv_plugin_extension(setup->plugin, FUNCTION_EXTENSION);
    const PyGILState_STATE state = PyGILState_Ensure();
    made->bound =
        PyObject_CallMethod(made->function->object, "bind", "N", object_of(setup->options));
    const mv_status status = made->bound ? MV_OK : function_fail(MV_BAD_INPUT, error);
    PyGILState_Release(state);
    return status;
}

void function_destroy(void *self) {
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_XDECREF(((instance *)self)->bound);
    PyGILState_Release(state);
    g_free(self);
}

typedef struct array {
    const double *data;
    size_t count;
} array;

/* Calls a method with a number of rows and copies of the `given`. It answers with `count` numbers.
 */
static mv_status call(const instance *self, const char *method, size_t rows, const array given[3],
                      double *answer, size_t count, mv_error *error) {
    session *caller = session_current();
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *copies[3];
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        copies[i] = given[i].data ? bytes_of(given[i].data, given[i].count * sizeof(double))
                                  : Py_NewRef(Py_None);
    }
    if (caller) {
        caller->in_function = true;
    }
    PyObject *result = PyObject_CallMethod(self->bound, method, "nNNN", (Py_ssize_t)rows, copies[0],
                                           copies[1], copies[2]);
    if (caller) {
        caller->in_function = false;
    }
    Py_buffer view = {0};
    const bool answered =
        result && PyErr_CheckSignals() == 0 &&
        PyObject_GetBuffer(result, &view, PyBUF_SIMPLE) == 0 &&
        PyBuffer_ToContiguous(answer, &view, (Py_ssize_t)(count * sizeof(double)), 'C') == 0;
    const mv_status status = answered ? MV_OK : function_fail(MV_FAILED, error);
    PyBuffer_Release(&view);
    Py_XDECREF(result);
    PyGILState_Release(state);
    return status;
}

static mv_status call_criterion(void *self, const char *method, const mv_score_batch *batch,
                                double *answer, size_t count, mv_error *error) {
    const array given[] = {{batch->outputs, batch->genomes * batch->points},
                           {batch->targets, batch->points},
                           {batch->controls, batch->genomes * batch->control_count}};
    return batch->genomes ? call(self, method, batch->genomes, given, answer, count, error) : MV_OK;
}

static mv_status score(void *self, const mv_score_batch *batch, double *scores, mv_error *error) {
    return call_criterion(self, "value", batch, scores, batch->genomes, error);
}

static mv_status score_gradient(void *self, const mv_score_batch *batch, double *by_outputs,
                                double *by_controls, mv_error *error) {
    const size_t outputs = batch->genomes * batch->points;
    const size_t controls = batch->genomes * batch->control_count;
    g_autofree double *both = g_new(double, outputs + controls + 1);
    MV_TRY(call_criterion(self, "gradient", batch, both, outputs + controls, error));
    memcpy(by_outputs, both, outputs * sizeof *both);
    if (controls > 0) {
        memcpy(by_controls, both + outputs, controls * sizeof *both);
    }
    return MV_OK;
}

static void describe(void *self, mv_device_info *info) {
    const mv_device_info *own = &((const instance *)self)->function->info;
    info->electrodes = own->electrodes;
    info->readouts = own->readouts;
    info->ranges = own->ranges;
    info->noisy = own->noisy;
}

/* The method answers with `width` numbers a row. */
static mv_status call_model(const instance *self, const char *method, const mv_batch *batch,
                            size_t first, size_t count, double *answer, size_t width,
                            mv_error *error) {
    const size_t electrodes = self->function->info.electrodes;
    const size_t at_once = MIN(count, MOST_VOLTAGES / electrodes);
    g_autofree double *volts = g_new(double, (at_once * electrodes));
    for (size_t done = 0; done < count; done += at_once) {
        const size_t rows = MIN(at_once, count - done);
        for (size_t row = 0; row < rows; row++) {
            mv_batch_row(batch, first + done + row, volts + row * electrodes);
        }
        MV_TRY(call(self, method, rows, (const array[3]){{volts, rows * electrodes}},
                    answer + done * width, rows * width, error));
    }
    return MV_OK;
}

static mv_status evaluate(void *self, const mv_batch *batch, size_t first, size_t count,
                          G_GNUC_UNUSED void *workspace, double *currents, mv_error *error) {
    return call_model(self, "value", batch, first, count, currents,
                      ((const instance *)self)->function->info.readouts, error);
}

static mv_status pull_back(void *self, const mv_batch *batch, const double *weights,
                           double *gradients, mv_error *error) {
    const mv_device_info *info = &((const instance *)self)->function->info;
    const size_t rows = mv_batch_rows(batch), width = info->readouts * info->electrodes;
    const size_t controls = batch->layout.control_count;
    g_autofree double *slopes = g_try_new(double, (rows * width + 1));
    MV_TRY(slopes ? call_model(self, "gradient", batch, 0, rows, slopes, width, error)
                  : mv_fail_memory(error));
    memset(gradients, 0, batch->genomes * controls * sizeof *gradients);
    for (size_t output = 0; output < rows * info->readouts; output++) {
        double *gradient = gradients + output / info->readouts / batch->points * controls;
        for (size_t i = 0; i < controls; i++) {
            gradient[i] +=
                weights[output] * slopes[output * info->electrodes + batch->layout.controls[i]];
        }
    }
    return MV_OK;
}

const mv_criterion_ops function_criterion = {.size = sizeof(mv_criterion_ops), .score = score};
const mv_criterion_gradient_extension function_criterion_gradient = {score_gradient};
const mv_model_ops function_model = {
    .size = sizeof(mv_model_ops), .describe = describe, .evaluate = evaluate};
const mv_model_gradient_extension function_model_gradient = {pull_back};

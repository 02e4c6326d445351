/* Devices, and searches by ask and tell. Python gives arrays in C order, of the sizes needed. */
#include "python/extension/session.h"

#include <glib.h>

/* A simulation does not look for Ctrl-C itself. */
enum { ROWS_AT_ONCE = 1 << 16 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Py_buffer, PyBuffer_Release)

static size_t rows_in(const Py_buffer *array, size_t columns) {
    return (size_t)array->len / sizeof(double) / columns;
}

static PyObject *open_device(G_GNUC_UNUSED PyObject *module, PyObject *capsule) {
    session *self;
    if (!session_of(capsule, &self) ||
        !CALL(self, mv_device_open(self->runtime, self->config, &self->device, &self->error))) {
        return NULL;
    }
    const mv_device_info *info = mv_device_describe(self->device);
    return Py_BuildValue("NnN", bytes_of(info->ranges, info->electrodes * sizeof(mv_range)),
                         (Py_ssize_t)info->readouts,
                         PyBool_FromLong(mv_device_is_hardware(self->device)));
}

static mv_status measure_rows(session *self, const Py_buffer *volts, double *currents,
                              float *slopes) {
    const mv_device_info *info = mv_device_describe(self->device);
    const size_t rows = rows_in(volts, info->electrodes);
    MV_TRY(slopes ? MV_OK : mv_device_find_settling(self->device, rows, volts->buf, &self->error));
    /* Hardware refuses a table as a whole, before it applies any of it. */
    const size_t at_once = mv_device_is_hardware(self->device) ? rows : ROWS_AT_ONCE;
    for (size_t first = 0; first < rows && !self->interrupted; first += at_once) {
        const size_t count = MIN(at_once, rows - first), output = first * info->readouts;
        const double *part = (const double *)volts->buf + first * info->electrodes;
        MV_TRY(slopes
                   ? mv_device_differentiate(self->device, count, part, currents + output,
                                             slopes + output * info->electrodes, &self->error)
                   : mv_device_measure(self->device, count, part, currents + output, &self->error));
    }
    return MV_OK;
}

static PyObject *measure(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    g_auto(Py_buffer) volts = {0}, currents = {0}, slopes = {0};
    return none_if(
        PyArg_ParseTuple(arguments, "O&y*w*|w*", session_of, &self, &volts, &currents, &slopes) &&
        CALL(self, measure_rows(self, &volts, currents.buf, slopes.buf)));
}

static PyObject *park(G_GNUC_UNUSED PyObject *module, PyObject *capsule) {
    session *self;
    return none_if(session_of(capsule, &self) &&
                   CALL(self, mv_device_park(self->device, &self->error)));
}

static PyObject *open_search(G_GNUC_UNUSED PyObject *module, PyObject *capsule) {
    session *self;
    if (!session_of(capsule, &self) ||
        !CALL(self, mv_ask_tell_open(self->runtime, self->config, &self->search, &self->error))) {
        return NULL;
    }
    const mv_ask_tell_shape shape = mv_ask_tell_shape_of(self->search);
    return Py_BuildValue("nnnn", (Py_ssize_t)shape.controls, (Py_ssize_t)shape.points,
                         (Py_ssize_t)shape.electrodes, (Py_ssize_t)shape.readouts);
}

static size_t genome_length(const session *self) {
    return mv_ask_tell_shape_of(self->search).controls;
}

static PyObject *ask(G_GNUC_UNUSED PyObject *module, PyObject *capsule) {
    session *self;
    size_t genomes;
    const double *controls;
    if (!session_of(capsule, &self) ||
        !CALL(self, mv_ask_tell_ask(self->search, &genomes, &controls, &self->error))) {
        return NULL;
    }
    return bytes_of(controls, genomes * genome_length(self) * sizeof *controls);
}

static PyObject *tell(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    g_auto(Py_buffer) outputs = {0}, fitness = {0};
    return none_if(
        PyArg_ParseTuple(arguments, "O&z*z*", session_of, &self, &outputs, &fitness) &&
        CALL(self, mv_ask_tell_tell(self->search, outputs.buf, fitness.buf, &self->error)));
}

static PyObject *volts(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    g_auto(Py_buffer) controls = {0}, rows = {0};
    if (!PyArg_ParseTuple(arguments, "O&y*w*", session_of, &self, &controls, &rows)) {
        return NULL;
    }
    mv_ask_tell_volts(self->search, rows_in(&controls, genome_length(self)), controls.buf,
                      rows.buf);
    return none_if(true);
}

static PyObject *score(G_GNUC_UNUSED PyObject *module, PyObject *arguments) {
    session *self;
    g_auto(Py_buffer) controls = {0}, outputs = {0}, fitness = {0};
    return none_if(
        PyArg_ParseTuple(arguments, "O&y*y*w*", session_of, &self, &controls, &outputs, &fitness) &&
        CALL(self, mv_ask_tell_score(self->search, rows_in(&fitness, 1), controls.buf, outputs.buf,
                                     fitness.buf, &self->error)));
}

static PyObject *describe(G_GNUC_UNUSED PyObject *module, PyObject *capsule) {
    session *self;
    return session_of(capsule, &self) ? take_text(mv_ask_tell_describe(self->search)) : NULL;
}

PyMethodDef device_methods[] = {{"open_device", open_device, METH_O, NULL},
                                {"measure", measure, METH_VARARGS, NULL},
                                {"park", park, METH_O, NULL},
                                {"open_search", open_search, METH_O, NULL},
                                {"ask", ask, METH_O, NULL},
                                {"tell", tell, METH_VARARGS, NULL},
                                {"volts", volts, METH_VARARGS, NULL},
                                {"score", score, METH_VARARGS, NULL},
                                {"describe", describe, METH_O, NULL},
                                {0}};

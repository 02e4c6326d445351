/* A session: a runtime, the config that was read with it, and what was opened from that. Python
 * holds it as a capsule, and uses it from one thread at a time. */
#ifndef MV_PYTHON_SESSION_H
#define MV_PYTHON_SESSION_H

#include <Python.h>
#include <matevo/matevo.h>
#include <signal.h>

typedef struct session {
    PyObject *observer; /* borrowed: it owns the capsule */
    mv_runtime *runtime;
    mv_config *config;
    mv_device *device;
    mv_ask_tell *search;
    int64_t progress_due;

    /* The call in hand. */
    mv_error error;
    PyThreadState *thread;
    struct session *outer; /* whose plugin made the call, if any */
    bool watching;
    struct sigaction usual;
    volatile sig_atomic_t interrupted, in_function;
} session;

/* Makes a call of the library without the GIL, during which Ctrl-C requests a stop. False if it
 * raised _core.Failure(status, message). */
#define CALL(self, call) (session_enter(self), session_leave((self), (call)))
void session_enter(session *self);
bool session_leave(session *self, mv_status status);

/* The session whose call this thread is in, or NULL. */
session *session_current(void);

/* A converter for "O&", which refuses a closed session. */
int session_of(PyObject *capsule, void *self);

extern PyObject *session_failure;

static inline PyObject *none_if(bool succeeded) {
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

/* Takes a text of the library's, and frees it. */
static inline PyObject *take_text(char *text) {
    PyObject *object = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    mv_text_free(text);
    return object;
}

static inline PyObject *bytes_of(const void *data, size_t size) {
    return PyByteArray_FromStringAndSize(data, (Py_ssize_t)size);
}

/* The module's functions, by file. _core.pyi says what each takes. */
extern PyMethodDef session_methods[], job_methods[], device_methods[], function_methods[];

#endif

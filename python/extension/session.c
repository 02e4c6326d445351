#include "python/extension/session.h"

#include <glib.h>
#include <unistd.h>

static const char CAPSULE[] = "matevo.session";
enum { PROGRESS_MICROSECONDS = 100000 };

PyObject *session_failure;

static _Thread_local session *current;
/* That of the main thread, which is the one that Python gives Ctrl-C to. */
static session *volatile watched;

session *session_current(void) {
    return current;
}

/* Python hears of it only within the user's function, which may be slow. If the exception came
 * later, it could break the calls that write the result. */
static void interrupt(G_GNUC_UNUSED int number) {
    session *self = watched;
    if (self) {
        self->interrupted = true;
        mv_runtime_request_stop(self->runtime);
    }
    if (!self || self->in_function) {
        PyErr_SetInterrupt();
    }
}

void session_enter(session *self) {
    self->outer = current;
    current = self;
    self->interrupted = false;
    mv_runtime_withdraw_stop(self->runtime);
    self->watching = gettid() == getpid() && sigaction(SIGINT, NULL, &self->usual) == 0 &&
                     self->usual.sa_handler != SIG_IGN;
    if (self->watching) {
        watched = self;
        sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART},
                  NULL);
    }
    self->thread = PyEval_SaveThread();
}

bool session_leave(session *self, mv_status status) {
    PyEval_RestoreThread(self->thread);
    if (self->watching) {
        sigaction(SIGINT, &self->usual, NULL);
        watched = self->outer;
    }
    current = self->outer;
    if (status == MV_OK && self->interrupted) {
        status = mv_fail(&self->error, MV_STOPPED, "stopped on request");
    }
    if (status != MV_OK) {
        PyObject *arguments = Py_BuildValue("iy", (int)status, self->error.message);
        PyErr_SetObject(session_failure, arguments);
        Py_XDECREF(arguments);
    }
    return status == MV_OK;
}

/* The observer answers True to go on. It keeps any exception itself, to raise it later. */
static void notify(session *self, const char *event, const char *format, ...) {
    const PyGILState_STATE state = PyGILState_Ensure();
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *answer = self->observer
                           ? PyObject_CallMethod(self->observer, "notify", "sO", event, arguments)
                           : NULL;
    if (answer != Py_True) {
        PyErr_Clear();
        mv_runtime_request_stop(self->runtime);
    }
    Py_XDECREF(answer);
    Py_XDECREF(arguments);
    PyGILState_Release(state);
}

static void on_message(void *self, mv_level level, const char *text) {
    notify(self, level == MV_WARNING ? "warning" : "note", "(y)", text);
}

static void on_summary(void *self, const char *text) {
    notify(self, "summary", "(y)", text);
}

static void on_folder(void *self, const char *path) {
    notify(self, "folder", "(y)", path);
}

static void on_progress(void *context, const mv_progress *progress) {
    session *self = context;
    if (g_get_monotonic_time() >= self->progress_due) {
        notify(self, "progress", "(ddyy)", progress->done, progress->total, progress->unit,
               progress->detail ? progress->detail : "");
        self->progress_due = g_get_monotonic_time() + PROGRESS_MICROSECONDS;
    }
}

static void release(session *self) {
    PyThreadState *thread = PyEval_SaveThread();
    g_clear_pointer(&self->search, mv_ask_tell_free);
    g_clear_pointer(&self->device, mv_device_free);
    g_clear_pointer(&self->config, mv_config_free);
    g_clear_pointer(&self->runtime, mv_runtime_free);
    PyEval_RestoreThread(thread);
}

static void destroy(PyObject *capsule) {
    session *self = PyCapsule_GetPointer(capsule, CAPSULE);
    self->observer = NULL;
    release(self);
    g_free(self);
}

int session_of(PyObject *capsule, void *self) {
    const session *found = *(session **)self = PyCapsule_GetPointer(capsule, CAPSULE);
    if (found && !found->runtime) {
        PyErr_SetString(PyExc_ValueError, "it is closed");
    }
    return found && found->runtime;
}

static PyObject *open_session(G_GNUC_UNUSED PyObject *module, PyObject *observer) {
    session *self = g_new0(session, 1);
    self->observer = observer;
    self->runtime = mv_runtime_new(&(mv_observer){.size = sizeof(mv_observer),
                                                  .context = self,
                                                  .message = on_message,
                                                  .progress = on_progress,
                                                  .summary = on_summary,
                                                  .folder = on_folder});
    return PyCapsule_New(self, CAPSULE, destroy);
}

static PyObject *close_session(G_GNUC_UNUSED PyObject *module, PyObject *capsule) {
    session *self = PyCapsule_GetPointer(capsule, CAPSULE);
    if (self) {
        release(self);
    }
    return none_if(self);
}

PyMethodDef session_methods[] = {
    {"open", open_session, METH_O, NULL}, {"close", close_session, METH_O, NULL}, {0}};

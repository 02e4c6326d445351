/* matevo-guard: the process that holds the lock, the guard and the backend. It has a session of its
 * own, so that what kills the runner or its terminal leaves it free to park. */
#include "core/device/guard/channel.h"
#include "core/device/guard/guard.h"
#include "core/runtime/plugin/runtime.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct bench {
    mv_runtime *runtime;
    pid_t runner;
    mv_message limits;
    mv_instance *backend;
    mv_lock *lock;
    mv_overcurrents *overcurrents;
    mv_guard *guard;
    GByteArray *outgoing;
    mv_status status;
    mv_error error;
} bench;

/* A signal looks to the rest of the program as if the runner had left. */
static void stop_listening(G_GNUC_UNUSED int number) {
    const int saved = errno;
    shutdown(MV_GUARD_DESCRIPTOR, SHUT_RD);
    errno = saved;
}

static void detach(void) {
    const struct sigaction stop = {.sa_handler = stop_listening, .sa_flags = SA_RESTART};
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        sigaction(numbers[i], &stop, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setsid();
    fcntl(MV_GUARD_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    const struct timeval glance = {.tv_usec = (long)(MV_GLANCE_SECONDS * G_USEC_PER_SEC)};
    setsockopt(MV_GUARD_DESCRIPTOR, SOL_SOCKET, SO_RCVTIMEO, &glance, sizeof glance);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* what a backend prints is no result */
}

static void post(bench *self, mv_message_type type, uint32_t code, const void *data, size_t size) {
    mv_message_queue(self->outgoing, type, code, data, size);
    mv_message_flush(MV_GUARD_DESCRIPTOR, self->outgoing, false);
}

static void forward_log(void *self, mv_level level, const char *text) {
    post(self, MV_MESSAGE_LOG, level, text, strlen(text));
}

static void forward_readings(void *self, const double *currents, size_t count) {
    post(self, MV_MESSAGE_READINGS, 0, currents, count * sizeof *currents);
}

/* With the runner dead or asleep, its terminal is the only place to say how things stand. */
static void tell_terminal(const char *event, const char *cause) {
    fprintf(stderr, "matevo-guard: the runner %s%s%s\n", event,
            cause ? ". " MV_NOT_PARKED : "; the outputs are parked", cause ? cause : "");
}

static void tell_of_suspension(const char *cause) {
    tell_terminal("is suspended", cause);
}

static mv_status lock_instruments(bench *self, const mv_hardware_extension *hardware,
                                  mv_error *error) {
    const char *const fallback[] = {self->backend->plugin->name, NULL};
    const char *const *names = fallback;
    if (hardware->identify) {
        MV_TRY(hardware->identify(self->backend->self, &names, error));
    }
    return mv_lock_take(names && *names ? names : fallback, self->runner, &self->lock, error);
}

static mv_status prepare(bench *self, mv_error *error) {
    g_auto(mv_message) yaml = {0}, folder = {0};
    if (!mv_message_receive(MV_GUARD_DESCRIPTOR, &self->limits) ||
        self->limits.size != sizeof(mv_limits) || !mv_message_receive(MV_GUARD_DESCRIPTOR, &yaml) ||
        !mv_message_receive(MV_GUARD_DESCRIPTOR, &folder)) {
        return mv_fail(error, MV_FAILED, "the guard did not receive its settings");
    }
    MV_TRY(mv_instance_open(self->runtime, MV_BACKEND, yaml.data, NULL, &self->backend, error));
    const mv_hardware_extension *hardware =
        mv_plugin_extension(self->backend->plugin, MV_HARDWARE_EXTENSION);
    if (!hardware) {
        return mv_fail(error, MV_FAILED, "the backend no longer drives hardware");
    }
    MV_TRY(lock_instruments(self, hardware, error));
    const mv_limits *limits = self->limits.data;
    MV_TRY(mv_overcurrents_open(folder.data, limits->electrodes, &self->overcurrents, error));
    const mv_playback_setup setup = {
        .limits = limits,
        .hardware = hardware,
        .backend = self->backend->self,
        .lock = self->lock,
        .stop = MV_GUARD_DESCRIPTOR,
        .overcurrents = self->overcurrents,
        .reach = mv_plugin_extension(self->backend->plugin, MV_REACH_EXTENSION),
        .runner = self->runner};
    const mv_guard_listener listener = {mv_runtime_host(self->runtime), forward_readings, self,
                                        tell_of_suspension};
    self->guard = mv_guard_new(&setup, &listener, self->limits.code);
    return MV_OK;
}

static bool idle(void *context) {
    bench *self = context;
    mv_message_flush(MV_GUARD_DESCRIPTOR, self->outgoing, false);
    self->status = mv_guard_attend(self->guard, &self->error);
    return self->status == MV_OK;
}

static mv_status obey(bench *self, const mv_message *message, mv_error *error) {
    if (message->type == MV_MESSAGE_PAUSE) {
        MV_TRY(mv_guard_pause(self->guard, error));
        post(self, MV_MESSAGE_PAUSE, 0, "", 0);
        return MV_OK;
    }
    const mv_points_request *request = message->data;
    const mv_status status = mv_guard_measure(self->guard, request, error);
    if (status == MV_STOPPED && mv_deadline_check(request->deadline, error) != MV_OK) {
        post(self, MV_MESSAGE_FAILURE, status, error->message, strlen(error->message));
    }
    return status;
}

static void serve(bench *self) {
    g_auto(mv_message) message = {0};
    self->status = prepare(self, &self->error);
    while (self->status == MV_OK && mv_message_await(MV_GUARD_DESCRIPTOR, &message, idle, self)) {
        self->status = obey(self, &message, &self->error);
    }
    if (self->status != MV_OK && self->status != MV_STOPPED) {
        post(self, MV_MESSAGE_FAILURE, self->status, self->error.message,
             strlen(self->error.message));
    }
}

static mv_parking park(bench *self, mv_error *error) {
    if (!self->guard || !mv_guard_engaged(self->guard)) {
        return MV_PARKING_NEEDLESS;
    }
    return mv_guard_park(self->guard, error) == MV_OK ? MV_PARKING_DONE : MV_PARKING_FAILED;
}

static void report_end(bench *self, mv_parking parking, const char *cause) {
    mv_message_queue(self->outgoing, MV_MESSAGE_END, parking, cause, strlen(cause));
    if (!mv_message_flush(MV_GUARD_DESCRIPTOR, self->outgoing, true) &&
        parking != MV_PARKING_NEEDLESS) {
        tell_terminal("has died", parking == MV_PARKING_FAILED ? cause : NULL);
    }
}

int main(int count, char **arguments) {
    if (count != 2 || strcmp(arguments[1], MV_VERSION) != 0) {
        fputs("matevo-guard: only matevo " MV_VERSION " can start this program\n", stderr);
        return MV_BAD_INPUT;
    }
    bench self = {.runner = getppid(), .outgoing = g_byte_array_new()};
    const mv_observer observer = {
        .size = sizeof observer, .context = &self, .message = forward_log};
    detach();
    self.runtime = mv_runtime_new(&observer);

    serve(&self);
    const mv_parking parking = park(&self, &self.error);
    report_end(&self, parking, parking == MV_PARKING_FAILED ? self.error.message : "");

    mv_guard_free(self.guard);
    mv_overcurrents_close(self.overcurrents);
    mv_instance_close(self.backend);
    mv_lock_free(self.lock);
    mv_message_clear(&self.limits);
    mv_runtime_free(self.runtime);
    g_byte_array_unref(self.outgoing);
    return parking == MV_PARKING_FAILED;
}

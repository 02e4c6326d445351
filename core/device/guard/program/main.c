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
    mv_guard *guard;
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
    setsid();
    fcntl(MV_GUARD_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* what a backend prints is no result */
}

static void forward_log(G_GNUC_UNUSED void *context, mv_level level, const char *text) {
    mv_message_send_text(MV_GUARD_DESCRIPTOR, MV_MESSAGE_LOG, level, text);
}

static void forward_readings(G_GNUC_UNUSED void *context, const double *currents, size_t count) {
    mv_message_send(MV_GUARD_DESCRIPTOR, MV_MESSAGE_READINGS, 0, currents,
                    count * sizeof *currents);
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
    g_auto(mv_message) yaml = {0};
    if (!mv_message_receive(MV_GUARD_DESCRIPTOR, &self->limits) ||
        self->limits.size != sizeof(mv_limits) || !mv_message_receive(MV_GUARD_DESCRIPTOR, &yaml)) {
        return mv_fail(error, MV_FAILED, "the guard did not receive its settings");
    }
    MV_TRY(mv_instance_open(self->runtime, MV_BACKEND, yaml.data, NULL, &self->backend, error));
    const mv_hardware_extension *hardware =
        mv_plugin_extension(self->backend->plugin, MV_HARDWARE_EXTENSION);
    if (!hardware) {
        return mv_fail(error, MV_FAILED, "the backend no longer drives hardware");
    }
    MV_TRY(lock_instruments(self, hardware, error));
    const mv_playback_setup setup = {self->limits.data, hardware, self->backend->self, self->lock,
                                     MV_GUARD_DESCRIPTOR};
    const mv_guard_listener listener = {mv_runtime_host(self->runtime), forward_readings, NULL};
    self->guard = mv_guard_new(&setup, &listener, self->limits.code);
    return MV_OK;
}

static mv_status serve(bench *self, mv_error *error) {
    g_auto(mv_message) points = {0};
    while (mv_message_receive(MV_GUARD_DESCRIPTOR, &points)) {
        const mv_points_request *request = points.data;
        const mv_status status = mv_guard_measure(self->guard, request, error);
        if (status == MV_STOPPED && mv_deadline_check(request->deadline, error) != MV_OK) {
            mv_message_send_text(MV_GUARD_DESCRIPTOR, MV_MESSAGE_FAILURE, status, error->message);
        }
        MV_TRY(status);
    }
    return MV_OK;
}

static mv_parking park(bench *self, mv_error *error) {
    if (!self->guard || !mv_guard_engaged(self->guard)) {
        return MV_PARKING_NEEDLESS;
    }
    return mv_guard_park(self->guard, error) == MV_OK ? MV_PARKING_DONE : MV_PARKING_FAILED;
}

/* With the runner gone, its terminal is the only place left to say how things stand. */
static void report_end(mv_parking parking, const char *cause) {
    if (mv_message_send_text(MV_GUARD_DESCRIPTOR, MV_MESSAGE_END, parking, cause)) {
        return;
    }
    if (parking == MV_PARKING_DONE) {
        fputs("matevo-guard: the runner has died; the outputs are parked\n", stderr);
    } else if (parking == MV_PARKING_FAILED) {
        fprintf(stderr, "matevo-guard: the runner has died. " MV_NOT_PARKED "%s\n", cause);
    }
}

int main(int count, char **arguments) {
    if (count != 2 || strcmp(arguments[1], MV_VERSION) != 0) {
        fputs("matevo-guard: only matevo " MV_VERSION " can start this program\n", stderr);
        return MV_BAD_INPUT;
    }
    const mv_observer observer = {.size = sizeof observer, .message = forward_log};
    bench self = {.runner = getppid()};
    detach();
    self.runtime = mv_runtime_new(&observer);

    mv_error error;
    mv_status status = prepare(&self, &error);
    status = status == MV_OK ? serve(&self, &error) : status;
    if (status != MV_OK && status != MV_STOPPED) {
        mv_message_send_text(MV_GUARD_DESCRIPTOR, MV_MESSAGE_FAILURE, status, error.message);
    }
    const mv_parking parking = park(&self, &error);
    report_end(parking, parking == MV_PARKING_FAILED ? error.message : "");

    mv_guard_free(self.guard);
    mv_instance_close(self.backend);
    mv_lock_free(self.lock);
    mv_message_clear(&self.limits);
    mv_runtime_free(self.runtime);
    return parking == MV_PARKING_FAILED;
}

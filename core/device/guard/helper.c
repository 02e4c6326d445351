#include "core/device/guard/helper.h"

#include "core/runtime/plugin/runtime.h"
#include <errno.h>
#include <gio/gio.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { STOP_POLL_MILLISECONDS = 20 };

struct mv_helper {
    mv_helper_setup setup;
    GSubprocess *process;
    int channel;
    size_t awaited; /* replies */
    bool ended;     /* the process has said how parking went */
    mv_parking parking;
    mv_error parking_error;
};

static mv_status spawn(mv_helper *helper, mv_guard_role role, mv_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return mv_fail(error, MV_FAILED, "cannot start the guard: %s", g_strerror(errno));
    }
    g_autofree char *program = g_build_filename(mv_runtime_plugin_folder(helper->setup.runtime),
                                                "..", "matevo-guard", NULL);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_take_fd(launcher, ends[1], MV_GUARD_DESCRIPTOR);
    g_autoptr(GError) cause = NULL;
    helper->process = g_subprocess_launcher_spawn(launcher, &cause, program, MV_VERSION, NULL);
    g_subprocess_launcher_close(launcher);
    if (!helper->process) {
        close(ends[0]);
        return mv_fail(error, MV_FAILED, "cannot start the guard: %s", cause->message);
    }
    helper->channel = ends[0];
    /* If these cannot be sent, the next read finds out why. */
    mv_message_send(ends[0], MV_MESSAGE_LIMITS, role, helper->setup.limits, sizeof(mv_limits));
    mv_message_send_text(ends[0], MV_MESSAGE_BACKEND, 0, helper->setup.backend);
    mv_message_send_text(ends[0], MV_MESSAGE_FOLDER, 0,
                         helper->setup.folder ? helper->setup.folder : "");
    return MV_OK;
}

mv_status mv_helper_start(const mv_helper_setup *setup, mv_guard_role role, mv_helper **helper,
                          mv_error *error) {
    g_autofree mv_helper *made = g_new0(mv_helper, 1);
    made->setup = *setup;
    MV_TRY(spawn(made, role, error));
    *helper = g_steal_pointer(&made);
    return MV_OK;
}

static mv_status handle(mv_helper *helper, const mv_message *message, mv_error *error) {
    const mv_helper_setup *setup = &helper->setup;
    switch (message->type) {
    case MV_MESSAGE_READINGS:
        helper->awaited--;
        return setup->measured(setup->context, message->data, error);
    case MV_MESSAGE_PAUSE:
        helper->awaited--;
        return MV_OK;
    case MV_MESSAGE_LOG:
        setup->logged(setup->context, message->code, message->data);
        return MV_OK;
    case MV_MESSAGE_FAILURE:
        return mv_fail(error, message->code, "%s", (const char *)message->data);
    default:
        helper->ended = true;
        helper->parking = message->code;
        mv_error_set(&helper->parking_error, "%s", (const char *)message->data);
        return MV_OK;
    }
}

static mv_status wait_for_message(const mv_helper *helper, mv_error *error) {
    struct pollfd channel = {helper->channel, POLLIN, 0};
    do {
        MV_TRY(mv_runtime_check_stop(helper->setup.runtime, error));
    } while (poll(&channel, 1, STOP_POLL_MILLISECONDS) <= 0);
    return MV_OK;
}

static mv_status await_replies(mv_helper *helper, size_t count, mv_error *error) {
    g_auto(mv_message) message = {0};
    for (helper->awaited = count; helper->awaited > 0;) {
        MV_TRY(wait_for_message(helper, error));
        const bool alive = mv_message_receive(helper->channel, &message);
        MV_TRY(alive ? handle(helper, &message, error) : MV_OK);
        if (!alive || helper->ended) {
            MV_TRY(mv_runtime_check_stop(helper->setup.runtime, error));
            return mv_fail(error, MV_FAILED, "the guard's process %s",
                           alive ? "was told to stop" : "crashed or was killed");
        }
    }
    return MV_OK;
}

mv_status mv_helper_measure(mv_helper *helper, const mv_points_request *request, mv_error *error) {
    mv_message_send(helper->channel, MV_MESSAGE_POINTS, 0, request,
                    sizeof *request +
                        request->count * helper->setup.limits->electrodes * sizeof(double));
    return await_replies(helper, request->count, error);
}

mv_status mv_helper_pause(mv_helper *helper, mv_error *error) {
    mv_message_send_text(helper->channel, MV_MESSAGE_PAUSE, 0, "");
    return await_replies(helper, 1, error);
}

/* Hears the process out. Returns its last failure, if it had one. */
static mv_status dismiss(mv_helper *helper, mv_error *error) {
    shutdown(helper->channel, SHUT_WR);
    g_auto(mv_message) message = {0};
    mv_status status = MV_OK;
    while (!helper->ended && mv_message_receive(helper->channel, &message)) {
        const mv_status handled = handle(helper, &message, error);
        status = handled != MV_OK && handled != MV_STOPPED ? handled : status;
    }
    close(helper->channel);
    g_subprocess_wait(helper->process, NULL, NULL);
    g_object_unref(helper->process);
    return status;
}

static mv_status take_over(mv_helper *helper, mv_error *error) {
    MV_TRY(spawn(helper, MV_GUARD_TAKES_OVER, error));
    MV_TRY(dismiss(helper, error));
    return helper->ended ? MV_OK : mv_fail(error, MV_FAILED, "a second guard died as well");
}

mv_parking mv_helper_finish(mv_helper *helper, mv_error *error) {
    g_autofree mv_helper *owned = helper;
    if (dismiss(owned, error) != MV_OK) {
        owned->setup.logged(owned->setup.context, MV_WARNING, error->message);
    }
    if (!owned->ended && take_over(owned, error) != MV_OK) {
        return MV_PARKING_FAILED;
    }
    *error = owned->parking_error;
    return owned->parking;
}

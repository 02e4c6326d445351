/* The virtual instrument's socket, with a thread for each client. */
#include "common/system/peer.h"
#include "core/runtime/plugin/runtime.h"
#include "core/tools/instrument/responder.h"
#include <errno.h>
#include <gio/gio.h>
#include <gio/gnetworking.h>
#include <matevo/bench.h>
#include <stdatomic.h>

enum { MOST_CLIENTS = 64, PIECE_MICROSECONDS = 500 };
/* How long a thread may wait before it looks whether to end. */
static const double glance = 0.02;

typedef struct server {
    mv_runtime *runtime;
    const char *ending; /* of a reply */
    GMutex mutex;       /* guards the next three */
    mv_responder responder;
    mv_status status;
    mv_error error;
    atomic_bool closing;
} server;

static void note(server *self, const char *event) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
    mv_chip_note(self->responder.chip, event);
    mv_chip_flush_log(self->responder.chip, &(mv_error){0});
}

/* What a client is told has happened is in the log already. */
static void respond(server *self, const char *line, mv_response *response) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
    mv_respond(&self->responder, line, response);
    if (self->status == MV_OK) {
        self->status = mv_chip_flush_log(self->responder.chip, &self->error);
    }
    if (response->vanish || self->status != MV_OK) {
        self->closing = true;
    }
}

static bool send_reply(server *self, mv_peer *client, const mv_response *response) {
    const int64_t due = mv_deadline_in(response->delay);
    for (int64_t left; !self->closing && (left = due - g_get_monotonic_time()) > 0;) {
        g_usleep((gulong)MIN(left, (int64_t)(glance * G_USEC_PER_SEC)));
    }
    const char *text = g_string_append(response->text, self->ending)->str;
    for (; response->in_pieces && text[1]; text++) {
        mv_peer_write(client, (char[]){*text, '\0'}, mv_deadline_in(1));
        g_usleep(PIECE_MICROSECONDS);
    }
    return mv_peer_write(client, text, mv_deadline_in(1)) == MV_LINE_OK;
}

static bool serve_line(server *self, mv_peer *client) {
    char *line;
    const mv_line_result result = mv_peer_read(client, mv_deadline_in(glance), &line);
    if (result != MV_LINE_OK) {
        return result == MV_LINE_TIMED_OUT;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    mv_response response = {.text = text};
    respond(self, line, &response);
    return !response.hang_up && (!text->len || send_reply(self, client, &response));
}

static void serve_client(void *connection, void *context) {
    server *self = context;
    g_autoptr(GSocket) socket = connection;
    g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
    g_autoptr(mv_peer) client = mv_peer_new(g_socket_get_fd(socket), g_socket_get_fd(socket));
    note(self, "connect");
    while (!self->closing && serve_line(self, client)) {
    }
    note(self, "disconnect");
}

static mv_status listen_on(uint16_t *port, GSocket **listener, mv_error *error) {
    g_autoptr(GSocketAddress) address = g_inet_socket_address_new_from_string("127.0.0.1", *port);
    g_autoptr(GSocketAddress) bound = NULL;
    g_autoptr(GError) cause = NULL;
    *listener =
        g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, &cause);
    if (!*listener || !g_socket_bind(*listener, address, TRUE, &cause) ||
        !g_socket_listen(*listener, &cause) ||
        !(bound = g_socket_get_local_address(*listener, &cause))) {
        return mv_fail(error, MV_FAILED, "%s; --set instrument.port=0 picks a free port",
                       cause->message);
    }
    g_socket_set_blocking(*listener, FALSE);
    *port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
    return MV_OK;
}

static mv_status accept_clients(server *self, GSocket *listener, mv_error *error) {
    GThreadPool *clients = g_thread_pool_new(serve_client, self, MOST_CLIENTS, FALSE, NULL);
    mv_status status = MV_OK;
    while (!self->closing && (status = mv_runtime_check_stop(self->runtime, error)) == MV_OK) {
        g_socket_condition_timed_wait(listener, G_IO_IN, (int64_t)(glance * G_USEC_PER_SEC), NULL,
                                      NULL);
        GSocket *client = g_socket_accept(listener, NULL, NULL);
        if (client) {
            g_thread_pool_push(clients, client, NULL);
        }
    }
    self->closing = true;
    g_socket_close(listener, NULL);
    g_thread_pool_free(clients, FALSE, TRUE);
    return self->status == MV_OK ? status : mv_fail(error, self->status, "%s", self->error.message);
}

static mv_status open_log(mv_chip *chip, const char *out, char **path, mv_error *error) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *folder =
        out ? g_strdup(out) : g_date_time_format(now, "runs/instrument-%Y%m%d-%H%M%S-XXXXXX");
    if (g_mkdir_with_parents(out ? out : "runs", 0777) != 0 ||
        (!out && !g_mkdtemp_full(folder, 0777))) {
        return mv_fail(error, MV_BAD_INPUT, "cannot make %s: %s", folder, g_strerror(errno));
    }
    *path = g_build_filename(folder, "instrument.csv", NULL);
    return mv_chip_open_log(chip, *path, error);
}

mv_status mv_instrument_serve(mv_runtime *runtime, const mv_config *config, const char *out,
                              mv_error *error) {
    g_autoptr(mv_config) whole = mv_config_copy(config);
    g_autoptr(mv_chip) chip = NULL;
    g_autoptr(GSocket) listener = NULL;
    g_autofree char *log = NULL;
    MV_TRY(mv_config_add_section(whole, "instrument", error));
    const mv_value *options = mv_config_get(whole, "instrument");
    MV_TRY(mv_chip_new(runtime, config, options, &chip, error));
    uint16_t port = (uint16_t)mv_get_int(options, "port");
    MV_TRY(listen_on(&port, &listener, error));
    MV_TRY(open_log(chip, out, &log, error));
    const size_t electrodes = mv_chip_electrodes(chip);
    mv_runtime_summary(runtime,
                       "Listening on 127.0.0.1:%u\nSOUR1:VOLT to SOUR%zu:VOLT set the electrodes; "
                       "READ%zu? reads amperes. The log is %s\n",
                       port, electrodes, electrodes + 1, log);

    server self = {.runtime = runtime, .ending = mv_get_bool(options, "crlf") ? "\r\n" : "\n"};
    mv_responder_init(&self.responder, chip, mv_get(options, "faults"));
    g_mutex_init(&self.mutex);
    const mv_status status = accept_clients(&self, listener, error);
    g_mutex_clear(&self.mutex);
    mv_responder_clear(&self.responder);
    g_autofree char *summary = mv_chip_summary(chip);
    mv_runtime_summary(runtime, "%s", summary);
    return status;
}

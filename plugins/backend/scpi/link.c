#include "link.h"

#include "common/system/peer.h"
#include "serial.h"
#include <gio/gio.h>
#include <gio/gnetworking.h>
#include <math.h>
#include <termios.h>
#include <unistd.h>

enum { SCPI_PORT = 5025 };

/* Seconds to wait for a line that may never come: right behind another, and on its own. */
static const double brief_wait = 0.005, long_wait = 0.25;

struct scpi_link {
    const char *address;
    GSocketConnectable *host; /* NULL for a serial port */
    int64_t baud;
    double timeout;
    GSocketConnection *connection;
    int descriptor;
    mv_peer *peer; /* NULL while closed */
    GString *queued;
    size_t breaks;
    bool reply_owed; /* a query was given up on, and its reply may yet come */
    bool doubtful;   /* the reply to a *IDN? may yet come, right after a late one */
    char *identity;  /* the reply to *IDN?, once it has been asked */
    bool tried;      /* whether `acknowledgement` is known */
    char *acknowledgement, *known_query;
};

mv_status scpi_link_new(const mv_value *address, int64_t baud, double timeout, scpi_link **link,
                        mv_error *error) {
    const char *text = address->text;
    GSocketConnectable *host = NULL;
    if (!g_path_is_absolute(text)) {
        host = strpbrk(text, "/ ") ? NULL : g_network_address_parse(text, SCPI_PORT, NULL);
        const char *name = host ? g_network_address_get_hostname(G_NETWORK_ADDRESS(host)) : "";
        if (!*name || (strchr(name, ':') && !g_hostname_is_ip_address(name))) {
            g_clear_object(&host);
            return mv_fail_at(error, address,
                              "'%.200s' is not HOST:PORT or a serial port such as /dev/ttyUSB0; a "
                              "VISA resource needs the command backend",
                              text);
        }
    }
    *link = g_new0(scpi_link, 1);
    (*link)->address = text;
    (*link)->host = host;
    (*link)->baud = baud;
    (*link)->timeout = timeout;
    (*link)->queued = g_string_new(NULL);
    return MV_OK;
}

static void close_link(scpi_link *link) {
    if (link->connection) {
        g_clear_object(&link->connection);
    } else if (link->peer) {
        close(link->descriptor);
    }
    g_clear_pointer(&link->peer, mv_peer_free);
    g_string_truncate(link->queued, 0);
}

void scpi_link_free(scpi_link *link) {
    close_link(link);
    g_clear_object(&link->host);
    g_string_free(link->queued, TRUE);
    g_free(link->identity);
    g_free(link->acknowledgement);
    g_free(link->known_query);
    g_free(link);
}

const char *scpi_link_address(const scpi_link *link) {
    return link->address;
}

mv_status scpi_link_identify(const scpi_link *link, GPtrArray *names, mv_error *error) {
    if (!link->host) {
        g_autofree char *real = realpath(link->address, NULL);
        g_ptr_array_add(names, g_strdup(real ? real : link->address));
        return MV_OK;
    }
    g_autoptr(GSocketAddressEnumerator) addresses = g_socket_connectable_enumerate(link->host);
    g_autoptr(GError) cause = NULL;
    for (GSocketAddress *next; (next = g_socket_address_enumerator_next(addresses, NULL, &cause));
         g_object_unref(next)) {
        g_ptr_array_add(names, g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(next)));
    }
    return cause ? mv_fail(error, MV_FAILED, "cannot find %s: %s", link->address, cause->message)
                 : MV_OK;
}

static mv_status connect_tcp(scpi_link *link, mv_error *error) {
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, (guint)ceil(link->timeout));
    g_autoptr(GError) cause = NULL;
    link->connection = g_socket_client_connect(client, link->host, NULL, &cause);
    if (!link->connection) {
        return mv_fail(error, MV_FAILED, "cannot reach %s: %s", link->address, cause->message);
    }
    GSocket *socket = g_socket_connection_get_socket(link->connection);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
    link->descriptor = g_socket_get_fd(socket);
    link->peer = mv_peer_new(link->descriptor, link->descriptor);
    return MV_OK;
}

static mv_status open_serial(scpi_link *link, mv_error *error) {
    MV_TRY(scpi_serial_open(link->address, link->baud, &link->descriptor, error));
    link->peer = mv_peer_new(link->descriptor, link->descriptor);
    return MV_OK;
}

/* Throws away what the system has not sent yet, or an old voltage could arrive long afterwards. */
void scpi_link_abort(scpi_link *link) {
    if (link->connection) {
        const struct linger at_once = {.l_onoff = 1, .l_linger = 0};
        setsockopt(link->descriptor, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    } else if (link->peer) {
        tcflush(link->descriptor, TCOFLUSH);
    }
    close_link(link);
    link->reply_owed = true;
    link->breaks++;
}

size_t scpi_link_breaks(const scpi_link *link) {
    return link->breaks;
}

static mv_status check(scpi_link *link, mv_line_result result, const char *request,
                       mv_error *error) {
    const mv_status status = mv_line_check(result, link->address, request, error);
    if (status != MV_OK) {
        scpi_link_abort(link);
    }
    return status;
}

/* IEEE 488.2 gives *IDN? four fields, the first a maker's name: no other reply looks so. */
static bool is_identity(const char *line) {
    g_auto(GStrv) fields = g_strsplit(line, ",", 4);
    return g_strv_length(fields) == 4 && g_ascii_isalpha(line[0]);
}

/* Replies come in order, so every late one comes before the reply to a new *IDN?. */
static mv_status skip_late_replies(scpi_link *link, mv_error *error) {
    const int64_t deadline = mv_deadline_in(link->timeout);
    mv_line_result result = mv_peer_write(link->peer, "*IDN?\n", deadline);
    char *line = NULL;
    while (result == MV_LINE_OK && !(line && is_identity(line))) {
        result = g_get_monotonic_time() > deadline ? MV_LINE_TIMED_OUT
                                                   : mv_peer_read(link->peer, deadline, &line);
    }
    if (result == MV_LINE_OK) {
        g_free(link->identity);
        link->identity = g_strdup(line);
    } else if (result == MV_LINE_TIMED_OUT && link->host && !link->identity) {
        link->doubtful = true; /* it is still busy, or does not know *IDN? */
        close_link(link);
        return connect_tcp(link, error);
    }
    return check(link, result, "*IDN?", error);
}

/* A serial line has no new connection to leave old replies behind, not even those owed to another
 * program. Neither has a serial instrument behind a network adapter. */
mv_status scpi_link_open(scpi_link *link, mv_error *error) {
    if (link->peer) {
        return MV_OK;
    }
    MV_TRY(link->host ? connect_tcp(link, error) : open_serial(link, error));
    if (link->reply_owed || !link->host) {
        MV_TRY(skip_late_replies(link, error));
    }
    link->reply_owed = false;
    return MV_OK;
}

bool scpi_link_is_open(const scpi_link *link) {
    return link->peer != NULL;
}

static void queue(scpi_link *link, const char *command) {
    g_string_append_c(g_string_append(link->queued, command), '\n');
}

mv_status scpi_link_flush(scpi_link *link, mv_error *error) {
    const mv_line_result result =
        mv_peer_write(link->peer, link->queued->str, mv_deadline_in(link->timeout));
    MV_TRY(check(link, result, link->queued->str, error));
    g_string_truncate(link->queued, 0);
    return MV_OK;
}

/* Passes over the replies to earlier attempts at skip_late_replies. */
static mv_line_result read_reply(scpi_link *link, int64_t deadline, char **line) {
    mv_line_result result = mv_peer_read(link->peer, deadline, line);
    while (result == MV_LINE_OK && g_strcmp0(*line, link->identity) == 0) {
        result = g_get_monotonic_time() > deadline ? MV_LINE_TIMED_OUT
                                                   : mv_peer_read(link->peer, deadline, line);
    }
    return result;
}

static mv_status expect_silence(scpi_link *link, int64_t until, mv_error *error) {
    char *line;
    if (read_reply(link, until, &line) != MV_LINE_OK) {
        return MV_OK;
    }
    g_autofree char *shown = mv_line_excerpt(line);
    link->tried = link->acknowledgement != NULL; /* it may be one that came too slowly */
    scpi_link_abort(link);
    return mv_fail(error, MV_FAILED, "%s sent '%s' without being asked", link->address, shown);
}

static mv_status exchange(scpi_link *link, const char *query, const char **reply, mv_error *error) {
    MV_TRY(expect_silence(link, 0, error));
    queue(link, query);
    MV_TRY(scpi_link_flush(link, error));
    char *line;
    MV_TRY(check(link, read_reply(link, mv_deadline_in(link->timeout), &line), query, error));
    if (is_identity(line)) {
        scpi_link_abort(link);
        return mv_fail(error, MV_FAILED, "the replies of %s are out of step", link->address);
    }
    *reply = line;
    return MV_OK;
}

/* When in doubt it asks twice: if the first reply was a late one, the line after gives that away.
 */
mv_status scpi_link_query(scpi_link *link, const char *query, const char **reply, mv_error *error) {
    if (link->doubtful) {
        MV_TRY(exchange(link, query, reply, error));
        MV_TRY(expect_silence(link, mv_deadline_in(fmin(long_wait, link->timeout)), error));
        link->doubtful = false;
    }
    return exchange(link, query, reply, error);
}

static bool starts_with_number(const char *line) {
    char *end;
    g_ascii_strtod(line, &end);
    return end != line;
}

/* Sends the command and the known query behind it: a second line shows that the first one was an
 * acknowledgement, which is then given. */
static mv_status probe(scpi_link *link, const char *command, char **acknowledgement,
                       mv_error *error) {
    g_autofree char *first = NULL;
    double patience = fmin(long_wait, link->timeout);
    if (link->known_query) {
        const int64_t began = g_get_monotonic_time();
        const char *reply;
        MV_TRY(scpi_link_query(link, link->known_query, &reply, error));
        const double round_trip = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
        queue(link, command);
        MV_TRY(exchange(link, link->known_query, &reply, error));
        first = g_strdup(reply);
        patience = starts_with_number(first) ? brief_wait + 2 * round_trip : link->timeout;
    } else {
        queue(link, command);
        MV_TRY(scpi_link_flush(link, error));
    }
    char *line;
    const mv_line_result result = read_reply(link, mv_deadline_in(patience), &line);
    if (result != MV_LINE_TIMED_OUT) {
        MV_TRY(check(link, result, command, error));
        *acknowledgement = g_strdup(first ? first : line);
    }
    return MV_OK;
}

/* A refusal must not be learnt as the usual answer, so that has to come twice. */
mv_status scpi_link_try_set(scpi_link *link, const char *set, const char *query, mv_error *error) {
    if (link->tried) {
        return MV_OK;
    }
    g_free(link->known_query);
    link->known_query = g_strdup(query);
    MV_TRY(probe(link, set, &link->acknowledgement, error));
    if (link->acknowledgement && scpi_link_send(link, set, true, error) != MV_OK) {
        g_clear_pointer(&link->acknowledgement, g_free);
        return MV_FAILED;
    }
    link->tried = true;
    return MV_OK;
}

bool scpi_link_acknowledges(const scpi_link *link) {
    return link->acknowledgement != NULL;
}

mv_status scpi_link_send(scpi_link *link, const char *command, bool is_set, mv_error *error) {
    const char *usual = link->acknowledgement, *reply;
    if (!usual) {
        queue(link, command);
        return MV_OK;
    }
    if (!is_set) { /* which need not be acknowledged */
        g_autofree char *ignored = NULL;
        return probe(link, command, &ignored, error);
    }
    MV_TRY(exchange(link, command, &reply, error));
    const bool echoes = strpbrk(usual, "0123456789") != NULL; /* the value, so that it varies */
    if ((echoes || strcmp(reply, usual) == 0) &&
        !g_regex_match_simple("(?<!no )\\berr|\\bnak\\b", reply, G_REGEX_CASELESS | G_REGEX_RAW,
                              0)) {
        return MV_OK;
    }
    g_autofree char *shown = mv_line_excerpt(reply);
    scpi_link_abort(link);
    return mv_fail(error, MV_FAILED, "%s replied '%s' to '%s'", link->address, shown, command);
}

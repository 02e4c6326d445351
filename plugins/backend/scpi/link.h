/* The connection to one instrument, over TCP or a serial port. */
#ifndef MV_SCPI_LINK_H
#define MV_SCPI_LINK_H

#include <glib.h>
#include <matevo/value.h>

typedef struct scpi_link scpi_link;

/* `address` is HOST, HOST:PORT or the path of a serial port. Checks it, and opens nothing. */
mv_status scpi_link_new(const mv_value *address, int64_t baud, double timeout, scpi_link **link,
                        mv_error *error);
void scpi_link_free(scpi_link *link);
const char *scpi_link_address(const scpi_link *link);

/* Adds names that are the same however the address is spelled. */
mv_status scpi_link_identify(const scpi_link *link, GPtrArray *names, mv_error *error);

/* Does nothing if it is open. After any failure below, the link has been aborted. */
mv_status scpi_link_open(scpi_link *link, mv_error *error);
/* Closes an open link whose replies may be out of step. */
void scpi_link_abort(scpi_link *link);
/* How often it has failed or been aborted. */
size_t scpi_link_breaks(const scpi_link *link);

bool scpi_link_is_open(const scpi_link *link);

/* Finds out, unless that is known, whether the instrument acknowledges `set`, which must move
 * nothing. `query` is one that it answers, or NULL. */
mv_status scpi_link_try_set(scpi_link *link, const char *set, const char *query, mv_error *error);
bool scpi_link_acknowledges(const scpi_link *link);

/* Unless it is acknowledged, a command goes out with the next query or flush, in one packet. */
mv_status scpi_link_send(scpi_link *link, const char *command, bool is_set, mv_error *error);
mv_status scpi_link_flush(scpi_link *link, mv_error *error);
/* The reply is valid until the next call. */
mv_status scpi_link_query(scpi_link *link, const char *query, const char **reply, mv_error *error);

#endif

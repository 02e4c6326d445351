/* A voltage source, with one electrode on each of its channels. */
#ifndef MV_SCPI_SOURCE_H
#define MV_SCPI_SOURCE_H

#include "unit.h"
#include <matevo/plugin.h>

typedef struct scpi_output {
    double volts; /* as last confirmed on this connection, or NaN */
    bool off, was_on;
} scpi_output;

typedef struct scpi_source {
    scpi_unit unit;
    const char *set, *get, *output_state, *output_on;
    const char *sync; /* NULL if `get` or `errors` does its job */
    char *spare_sync; /* the owner's offer, for an instrument that turns out not to know *OPC? */
    scpi_output *outputs;
    bool parking;
    bool sync_answered;
    bool unconfirmed; /* voltages have been sent with nothing to confirm them */
    size_t breaks;    /* of the link, at that time */
} scpi_source;

/* `source->unit` is ready. */
mv_status scpi_source_init(scpi_source *source, mv_error *error);
void scpi_source_clear(scpi_source *source);

mv_status scpi_source_connect(scpi_source *source, const mv_host *host, bool parking,
                              mv_error *error);
/* Both take one voltage a channel. */
mv_status scpi_source_read_back(const scpi_source *source, double *volts, mv_error *error);
mv_status scpi_source_apply(scpi_source *source, const double *volts, mv_error *error);

#endif

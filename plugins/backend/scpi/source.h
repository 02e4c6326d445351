/* A voltage source, with one electrode on each of its channels; or the source that is inside a
 * meter, which holds a read-out at 0 V. */
#ifndef MV_SCPI_SOURCE_H
#define MV_SCPI_SOURCE_H

#include "unit.h"
#include <matevo/model.h>

typedef struct scpi_output {
    double volts;      /* as last confirmed on this connection, or NaN */
    double found;      /* on connecting, or NaN */
    double compliance; /* A; infinite if unknown */
    bool off, was_on;
} scpi_output;

typedef struct scpi_source {
    scpi_unit unit;
    bool of_meter;
    const char *set, *get, *output_state, *output_on, *in_compliance;
    const char *sync; /* NULL if `get`, `errors` or an acknowledgement does its job */
    char *spare_sync; /* the owner's offer, for an instrument that turns out not to know *OPC? */
    scpi_output *outputs;
    bool parking;
    bool lost; /* left out of parking, since it cannot be reached */
    bool sync_answered;
    bool unconfirmed; /* voltages have been sent with nothing to confirm them */
    size_t breaks;    /* of the link, at that time */
} scpi_source;

/* `source->unit` and `of_meter` are ready. */
mv_status scpi_source_init(scpi_source *source, mv_error *error);
void scpi_source_clear(scpi_source *source);

/* Connecting takes these three, with the user's set-up before the last. `presumed` and `ranges`
 * have an entry for each channel, or are NULL for a meter's source. The last gives MV_BAD_INPUT,
 * and sets `moved`, if the outputs are not as they were found. */
mv_status scpi_source_open(scpi_source *source, const mv_host *host, const double *presumed,
                           mv_error *error);
mv_status scpi_source_set_up(scpi_source *source, const mv_range *ranges, mv_error *error);
mv_status scpi_source_inspect(scpi_source *source, bool *moved, mv_error *error);

/* Both take one voltage a channel. */
mv_status scpi_source_read_back(const scpi_source *source, double *volts, mv_error *error);
mv_status scpi_source_apply(scpi_source *source, const double *volts, mv_error *error);

mv_status scpi_source_switch_on(scpi_source *source, mv_error *error);
/* After a reading: fails if an output limits its current, or has been switched off. */
mv_status scpi_source_vouch(scpi_source *source, bool *in_compliance, mv_error *error);

#endif

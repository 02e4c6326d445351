/* A voltage source, with one electrode on each of its channels. */
#ifndef MV_SCPI_SOURCE_H
#define MV_SCPI_SOURCE_H

#include "unit.h"

typedef struct scpi_output {
    double volts; /* as last confirmed on this connection, or NaN */
    bool off, was_on;
} scpi_output;

typedef struct scpi_source {
    scpi_unit unit;
    const char *set, *get, *sync, *output_state, *output_on;
    scpi_output *outputs;
    bool parking;
} scpi_source;

/* `source->unit` is ready. */
mv_status scpi_source_init(scpi_source *source, mv_error *error);
void scpi_source_clear(scpi_source *source);

mv_status scpi_source_connect(scpi_source *source, bool parking, mv_error *error);
/* Both take one voltage a channel. */
mv_status scpi_source_read_back(const scpi_source *source, double *volts, mv_error *error);
mv_status scpi_source_apply(scpi_source *source, const double *volts, mv_error *error);

#endif

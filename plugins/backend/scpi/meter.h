/* A meter, with one read-out on each of its channels. */
#ifndef MV_SCPI_METER_H
#define MV_SCPI_METER_H

#include "unit.h"

typedef struct scpi_meter {
    scpi_unit unit;
    const char *read;
    size_t field;
} scpi_meter;

/* `meter->unit` is ready. */
mv_status scpi_meter_init(scpi_meter *meter, mv_error *error);
/* Writes one reading a channel, times the meter's scale. */
mv_status scpi_meter_read(const scpi_meter *meter, double *readings, mv_error *error);

#endif

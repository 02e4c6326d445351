/* A meter, with one read-out on each of its channels. */
#ifndef MV_SCPI_METER_H
#define MV_SCPI_METER_H

#include "unit.h"

typedef struct scpi_meter {
    scpi_unit unit;
    const char *read;
    size_t field;
    double *ranges; /* one a channel, as readings; infinite if automatic or unknown */
    double wait;    /* seconds until a reading holds nothing from before */
} scpi_meter;

/* `meter->unit` is ready. */
mv_status scpi_meter_init(scpi_meter *meter, mv_error *error);
void scpi_meter_clear(scpi_meter *meter);

/* Where the range follows the compliance, lowers that to just above the `largest` reading. */
mv_status scpi_meter_narrow(const scpi_meter *meter, size_t index, double largest, mv_error *error);
/* Learns `ranges` and `wait`, once it is set up. */
mv_status scpi_meter_inspect(scpi_meter *meter, mv_error *error);

/* Writes one reading a channel, times the meter's scale. */
mv_status scpi_meter_read(const scpi_meter *meter, double *readings, mv_error *error);

#endif

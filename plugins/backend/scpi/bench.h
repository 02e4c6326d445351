/* The sources and meters of a config, and connecting to them all. */
#ifndef MV_SCPI_BENCH_H
#define MV_SCPI_BENCH_H

#include "meter.h"
#include "source.h"
#include <matevo/hardware.h>

/* A link stays open until it fails, since an instrument may be slow to take a new connection. */
typedef struct scpi_bench {
    const mv_host *host;
    GPtrArray *links, *names;
    size_t source_count, meter_count, electrodes, readouts;
    scpi_source *sources; /* those of the electrodes, and then those inside meters */
    size_t all_source_count;
    scpi_meter *meters;
    GPtrArray *channel_lists; /* of the sources inside meters */
    bool disturbed;           /* a set-up moved an output, so none is sent again */
} scpi_bench;

static inline size_t scpi_width(const scpi_unit *unit) {
    return unit->channels->count;
}

/* Starts from zeros. Clear it after a failure too. */
mv_status scpi_bench_init(scpi_bench *self, const mv_setup *setup, mv_error *error);
void scpi_bench_clear(scpi_bench *self);

/* The source that is the meter's own channel number `index`, or NULL. */
const scpi_source *scpi_bench_source_of(const scpi_bench *self, const scpi_meter *meter,
                                        size_t index, size_t *source_index);

mv_status scpi_bench_connect(scpi_bench *self, mv_connection *connection, mv_error *error);

#endif

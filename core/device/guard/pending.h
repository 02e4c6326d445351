/* measurements.pending: the readings that the journal has yet to commit. Adding one is a plain
 * write, which outlasts a killed process and waits for neither the disk nor a lock. */
#ifndef MV_GUARD_PENDING_H
#define MV_GUARD_PENDING_H

#include "core/device/guard/limits.h"

typedef struct mv_pending mv_pending;

typedef struct mv_pending_row {
    uint64_t checksum, id, position;
    double time;
    double values[]; /* the volts, then plateau_length x readouts currents */
} mv_pending_row;

/* Takes up the whole rows that a killed job left. */
mv_status mv_pending_open(const char *folder, const mv_limits *limits, mv_pending **pending,
                          mv_error *error);
/* Removes the file unless it holds rows. */
void mv_pending_close(mv_pending *pending);

size_t mv_pending_count(const mv_pending *pending);
const mv_pending_row *mv_pending_at(const mv_pending *pending, size_t index);

mv_status mv_pending_add(mv_pending *pending, const mv_pending_row *head, const double *volts,
                         const double *readings, mv_error *error);
mv_status mv_pending_empty(mv_pending *pending, mv_error *error);

#endif

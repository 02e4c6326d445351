/* What `matevo check` says of a hardware experiment. */
#ifndef MV_GUARD_ESTIMATE_H
#define MV_GUARD_ESTIMATE_H

#include "core/device/guard/current_limit.h"

/* Appends the limits, and the time that `points` would take, as YAML comments. `period` is that of
 * the backend's clock, or 0; `points` is 0 if unknown. */
void mv_estimate_append(const mv_current_limit *limit, double period, uint64_t points,
                        GString *text);

#endif

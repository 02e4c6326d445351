/* Decides what is too much current: a reading past device.max_current, past the meter's range or in
 * compliance, or an amplifier that never comes out of saturation. */
#ifndef MV_GUARD_CURRENT_LIMIT_H
#define MV_GUARD_CURRENT_LIMIT_H

#include "core/device/guard/limits.h"
#include <matevo/hardware.h>

typedef struct mv_current_limit {
    const mv_limits *limits;
    double range[MV_MAX_READOUTS], compliance[MV_MAX_READOUTS]; /* nA; infinite if unknown */
    size_t saturated[MV_MAX_READOUTS]; /* the latest readings that were, in a row */
} mv_current_limit;

/* Asks the backend, if `reach` is not NULL. Refuses a max_current of the user's that no reading
 * could show. */
mv_status mv_current_limit_learn(mv_current_limit *limit, const mv_reach_extension *reach,
                                 void *backend, mv_error *error);

/* The most nA that any read-out may carry. */
double mv_current_limit_largest(const mv_current_limit *limit);

/* Gives a reading in nA, and fails if that is too much. NaN passes. */
mv_status mv_current_limit_admit(mv_current_limit *limit, size_t readout, double reading,
                                 double *current, mv_error *error);

/* Fails if a read-out has been saturated at all of the last so many points. */
mv_status mv_current_limit_check_saturation(const mv_current_limit *limit, size_t points,
                                            mv_error *error);

#endif

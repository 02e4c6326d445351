/* Sobol's sequence, which fills a cube more evenly than random points do. */
#ifndef MV_SAMPLE_SOBOL_H
#define MV_SAMPLE_SOBOL_H

#include <matevo/api.h>

enum { MV_SOBOL_DIMENSIONS = 32, MV_SOBOL_BITS = 32 };

typedef struct mv_sobol_axis {
    uint32_t directions[MV_SOBOL_BITS];
} mv_sobol_axis;

mv_sobol_axis mv_sobol_axis_of(size_t dimension);

/* One coordinate of point `index`, in units of 2^-32. */
uint32_t mv_sobol_coordinate(const mv_sobol_axis *axis, uint32_t index);

#endif

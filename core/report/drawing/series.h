/* A series of points in bounded memory, however many are added. */
#ifndef MV_DRAWING_SERIES_H
#define MV_DRAWING_SERIES_H

#include <glib.h>
#include <matevo/model.h>

typedef struct mv_xy {
    double x, y;
} mv_xy;

typedef enum mv_thinning {
    MV_KEEP_ALL,
    /* For a curve: both ends, and the lowest and highest point of each run of neighbours. A run is
     * under 1% of what came before it, so the start stays sharp on a logarithmic axis. */
    MV_KEEP_OUTLINE,
    MV_KEEP_SAMPLE /* for a cloud: `sample_size` points, drawn evenly and always the same */
} mv_thinning;

enum { MV_SAMPLE_SIZE = 1500 };

typedef struct mv_series {
    mv_thinning thinning;
    GArray *points; /* of mv_xy; whole only after mv_series_finish */
    size_t seen;
    size_t sample_size; /* MV_SAMPLE_SIZE, unless it is set before the first point */
    mv_range x, y;      /* of all that were added */
    mv_xy last, extremes[2];
    size_t run_length, extreme_places[2];
    GRand *random;
} mv_series;

/* Holds nothing: any value widens it. */
#define MV_EMPTY_RANGE ((mv_range){INFINITY, -INFINITY})
/* Ignores a value that is not finite, or too large to compute with. */
void mv_range_include(mv_range *range, double value);

mv_series mv_series_start(mv_thinning thinning);
/* Ignores a point that mv_range_include would. */
void mv_series_add(mv_series *series, double x, double y);
void mv_series_finish(mv_series *series);
void mv_series_clear(mv_series *series);

#endif

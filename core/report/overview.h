/* What came of a job, in a few words and numbers. */
#ifndef MV_REPORT_OVERVIEW_H
#define MV_REPORT_OVERVIEW_H

#include "core/report/drawing/page.h"

enum { MV_MOST_TILES = 16 };

typedef struct mv_tile {
    const char *label; /* a constant */
    mv_phrase value;
} mv_tile;

typedef struct mv_overview {
    mv_mood mood;
    mv_phrase headline;
    char detail[1024];
    mv_tile tiles[MV_MOST_TILES];
    size_t tile_count;
} mv_overview;

void mv_overview_state(mv_overview *overview, mv_mood mood, const char *headline);
/* Adds a sentence to the detail. */
MV_PRINTF(2, 3) void mv_overview_explain(mv_overview *overview, const char *format, ...);
/* Adds a key number, unless the value is not finite. */
void mv_overview_tile(mv_overview *overview, const char *label, mv_phrase (*say)(double value),
                      double value);

#endif

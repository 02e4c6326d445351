/* An axis of a chart: where values fall, and its ticks. */
#ifndef MV_DRAWING_AXIS_H
#define MV_DRAWING_AXIS_H

#include "core/report/drawing/series.h"
#include "core/report/drawing/wording.h"

enum { MV_MOST_TICKS = 16 };

typedef struct mv_tick {
    double value;
    mv_phrase label;
} mv_tick;

typedef struct mv_axis {
    mv_phrase title;  /* with its unit */
    mv_range range;   /* what must be shown; a chart adds its data */
    bool whole;       /* it counts things */
    bool logarithmic; /* a wish, granted to values of one sign that span a decade */
    bool skewed;      /* the same wish, for values that span two decades */
    bool exact;       /* no margin around the range */
    bool upright;     /* its labels read upwards, so that more fit */
    mv_tick ticks[MV_MOST_TICKS];
    size_t tick_count;
    double start, end; /* in pixels */
} mv_axis;

/* Gives the axis a tick of the caller's, in place of numbers. Those past the limit are ignored. */
void mv_axis_name(mv_axis *axis, double value, const char *label);

/* Settles the range and the ticks. Afterwards the range is finite and not empty. */
void mv_axis_fit(mv_axis *axis, double start, double end);
double mv_axis_label_width(const mv_axis *axis);
double mv_axis_place(const mv_axis *axis, double value);

#endif

/* Values on an even grid, drawn in colour behind a chart. */
#ifndef MV_DRAWING_FIELD_H
#define MV_DRAWING_FIELD_H

#include "core/report/drawing/axis.h"

typedef struct mv_field {
    size_t columns, rows; /* at least two of each */
    mv_range x, y;        /* where the first and last of them lie */
    mv_axis scale;        /* the colour bar; its range is widened to hold the values */
    bool reversed;        /* low values get the colours of high ones */
    bool smooth;          /* filled contours, in place of a cell for each value */
    double threshold;     /* NaN, or where a smooth field turns from blue to orange */
    double values[];      /* rows x columns; NaN where there is none */
} mv_field;

/* Free it with g_free. */
mv_field *mv_field_new(size_t columns, size_t rows, mv_range x, mv_range y, const char *title);

/* The scale's range, widened to hold the values and the threshold. */
mv_range mv_field_extent(const mv_field *field);

/* Makes the axes cover the field exactly. */
void mv_field_cover(const mv_field *field, mv_axis *x, mv_axis *y);

/* Draws the field, and its colour bar in the MV_COLOUR_BAR_ROOM pixels to the right. */
void mv_field_draw(GString *svg, mv_field *field, const mv_axis *x, const mv_axis *y);

enum { MV_COLOUR_BAR_ROOM = 96 };

#endif

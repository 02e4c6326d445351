/* Contours of values on a grid, by marching squares, as SVG paths. */
#ifndef MV_DRAWING_CONTOUR_H
#define MV_DRAWING_CONTOUR_H

#include "core/report/drawing/series.h"

typedef struct mv_surface {
    size_t columns, rows; /* at least two of each */
    const double *values; /* rows x columns; NaN counts as below any level */
    mv_xy first, last;    /* the pixels of the first and the last value */
} mv_surface;

/* Appends closed loops that enclose all values of at least `level`. */
void mv_contour_region(GString *path, const mv_surface *surface, double level);
/* The same without the stretches along the grid's rim. */
void mv_contour_line(GString *path, const mv_surface *surface, double level);

#endif

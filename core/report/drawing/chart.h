/* A chart: two axes, layers of marks, and perhaps a field of colour behind them. */
#ifndef MV_DRAWING_CHART_H
#define MV_DRAWING_CHART_H

#include "core/report/drawing/field.h"

/* The first six are from Okabe and Ito's palette for colour-blind readers. */
typedef enum mv_colour {
    MV_BLUE,
    MV_ORANGE,
    MV_GREEN,
    MV_PINK,
    MV_SKY,
    MV_YELLOW,
    MV_GREY,
    MV_INK,
    MV_WHITE
} mv_colour;

typedef enum mv_shape {
    MV_LINE, /* lines join their points in order */
    MV_DASHED_LINE,
    MV_DOTTED_LINE,
    MV_FAINT_LINE,
    MV_CIRCLES,
    MV_SQUARES,
    MV_WHISKERS, /* these two join the points in pairs */
    MV_BARS,
    MV_LEVELS, /* a dashed line across the chart at each y */
    MV_BAND    /* shading across the chart, from the lowest y to the highest */
} mv_shape;

typedef struct mv_chart {
    mv_axis x, y;
    GPtrArray *layers;
    mv_field *field; /* NULL, or owned by the chart */
} mv_chart;

mv_chart *mv_chart_new(const char *x_title, const char *y_title);
void mv_chart_free(mv_chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_chart, mv_chart_free)

/* Adds a layer above the others, or a faint line below them, and gives the series to fill. `legend`
 * may be NULL. */
mv_series *mv_chart_add(mv_chart *chart, mv_shape shape, mv_colour colour, const char *legend);
/* Adds one of several lines, each with a look of its own up to MV_DISTINCT_LINES. */
mv_series *mv_chart_add_line(mv_chart *chart, size_t index, const char *legend);
enum { MV_DISTINCT_LINES = 18, MV_FIGURE_WIDTH = 480 };
/* Adds the line y = x, across the values that the chart has so far. */
void mv_chart_add_diagonal(mv_chart *chart);

bool mv_chart_is_empty(const mv_chart *chart);
/* Whether a layer shows only a sample of its points. */
bool mv_chart_is_sampled(const mv_chart *chart);

/* Appends an <svg> element that starts with mv_chart_opening. Call it once for a chart. */
void mv_chart_draw(GString *svg, mv_chart *chart, const char *name, const char *title);
/* Appends such an element around any drawing that is MV_FIGURE_WIDTH pixels wide. */
void mv_figure_wrap(GString *svg, const GString *body, int32_t height, const char *name,
                    const char *title);
mv_phrase mv_chart_opening(const char *name);

#endif

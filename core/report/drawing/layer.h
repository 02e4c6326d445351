/* One layer of a chart, and how its marks are drawn. */
#ifndef MV_DRAWING_LAYER_H
#define MV_DRAWING_LAYER_H

#include "core/report/drawing/chart.h"

typedef struct mv_chart_layer {
    mv_shape shape;
    mv_colour colour;
    mv_phrase legend; /* empty for none */
    mv_series series;
} mv_chart_layer;

mv_chart_layer *mv_chart_layer_new(mv_shape shape, mv_colour colour, const char *legend);
void mv_chart_layer_free(void *layer);

/* Widens the chart's axes to hold the layer. */
void mv_chart_layer_cover(mv_chart_layer *layer, mv_chart *chart);
void mv_chart_layer_draw(GString *svg, const mv_chart_layer *layer, const mv_chart *chart);

/* The layer's mark for the legend, MV_KEY_WIDTH pixels wide. */
void mv_chart_layer_draw_key(GString *svg, const mv_chart_layer *layer, double left, double middle);
enum { MV_KEY_WIDTH = 20 };

#endif

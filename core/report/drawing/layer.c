#include "core/report/drawing/layer.h"

#include "core/report/drawing/svg.h"

enum { LONGEST_LEGEND = 29, FEW_MARKS = 40, SOME_MARKS = 300, LARGEST_MARK = 10 };

/* style.c has brighter forms of the first two for a dark page. */
static const char *const colours[] = {
    [MV_BLUE] = "#0072b2", [MV_ORANGE] = "#d55e00",   [MV_GREEN] = "#009e73",
    [MV_PINK] = "#cc79a7", [MV_SKY] = "#56b4e9",      [MV_YELLOW] = "#e69f00",
    [MV_GREY] = "#8b929a", [MV_INK] = "currentColor", [MV_WHITE] = "#fff"};

static const char *const strokes[] = {
    [MV_LINE] = "stroke-width=\"2\"",
    [MV_DASHED_LINE] = "stroke-width=\"2\" stroke-dasharray=\"7 4\"",
    [MV_DOTTED_LINE] = "stroke-width=\"2\" stroke-dasharray=\"2 3\"",
    [MV_FAINT_LINE] = "stroke-opacity=\".7\"",
    [MV_WHISKERS] = "stroke-width=\"1.5\"",
    [MV_BARS] = "stroke-opacity=\".35\"",
    [MV_LEVELS] = "stroke-width=\"1.2\" stroke-dasharray=\"5 4\""};

static bool is_line(mv_shape shape) {
    return shape <= MV_FAINT_LINE;
}

static bool is_marker(mv_shape shape) {
    return shape == MV_CIRCLES || shape == MV_SQUARES;
}

mv_chart_layer *mv_chart_layer_new(mv_shape shape, mv_colour colour, const char *legend) {
    mv_chart_layer *layer = g_new(mv_chart_layer, 1);
    *layer = (mv_chart_layer){shape, colour, mv_say_shortened(legend ? legend : "", LONGEST_LEGEND),
                              mv_series_start(is_line(shape)     ? MV_KEEP_OUTLINE
                                              : is_marker(shape) ? MV_KEEP_SAMPLE
                                                                 : MV_KEEP_ALL)};
    return layer;
}

void mv_chart_layer_free(void *layer) {
    mv_series_clear(&((mv_chart_layer *)layer)->series);
    g_free(layer);
}

void mv_chart_layer_cover(mv_chart_layer *layer, mv_chart *chart) {
    mv_series_finish(&layer->series);
    if (layer->shape != MV_LEVELS && layer->shape != MV_BAND) {
        mv_range_include(&chart->x.range, layer->series.x.low);
        mv_range_include(&chart->x.range, layer->series.x.high);
    }
    mv_range_include(&chart->y.range, layer->series.y.low);
    mv_range_include(&chart->y.range, layer->series.y.high);
}

/* A marker is the cap of a very short stroke, so that a whole cloud is one small path. */
static void add_marker(GString *path, mv_xy at) {
    mv_svg_step(path, 'M', at.x, at.y);
    g_string_append(path, "h.1");
}

static void paint_markers(GString *svg, const GString *path, mv_shape shape, const char *colour,
                          int32_t size) {
    const bool square = shape == MV_SQUARES;
    mv_svg_path(svg, path, "stroke=\"%s\" stroke-width=\"%d\" stroke-linecap=\"%s\"", colour,
                size - square, square ? "square" : "round");
}

/* `size` is that of a marker or a bar. */
static void paint(GString *svg, const GString *path, const mv_chart_layer *layer, int32_t size,
                  bool outlined) {
    const char *colour = colours[layer->colour];
    if (layer->shape == MV_BAND) {
        mv_svg_path(svg, path, "fill=\"%s\" fill-opacity=\".2\"", colour);
    } else if (is_marker(layer->shape)) {
        if (outlined || layer->colour == MV_WHITE) {
            paint_markers(svg, path, layer->shape, layer->colour == MV_WHITE ? "#111" : "#fff",
                          size + (size == LARGEST_MARK ? 4 : 1));
        }
        paint_markers(svg, path, layer->shape, colour, size);
    } else if (layer->shape == MV_BARS) {
        mv_svg_path(svg, path, "stroke=\"%s\" stroke-width=\"%d\" %s", colour, size,
                    strokes[MV_BARS]);
    } else {
        mv_svg_path(svg, path, "fill=\"none\" stroke=\"%s\" %s", colour, strokes[layer->shape]);
    }
}

static mv_xy place(const mv_chart_layer *layer, const mv_chart *chart, size_t index) {
    const mv_xy point = g_array_index(layer->series.points, mv_xy, index);
    return (mv_xy){mv_axis_place(&chart->x, point.x), mv_axis_place(&chart->y, point.y)};
}

/* Leaves out the middle of a level stretch, which is most of a long search. */
static void add_line(GString *path, const mv_chart_layer *layer, const mv_chart *chart) {
    const size_t count = layer->series.points->len;
    const double unseen = 0.05;
    mv_xy drawn = place(layer, chart, 0), here = drawn;
    mv_svg_step(path, 'M', drawn.x, drawn.y);
    for (size_t i = 1; i < count; i++) {
        const mv_xy before = here, next = place(layer, chart, MIN(i + 1, count - 1));
        here = place(layer, chart, i);
        const bool onward = (here.x - before.x) * (next.x - here.x) > 0;
        if (!onward || fabs(here.y - drawn.y) > unseen || fabs(next.y - drawn.y) > unseen) {
            mv_svg_step(path, 'L', here.x, here.y);
            drawn = here;
        }
    }
}

static void add_marks(GString *path, const mv_chart_layer *layer, const mv_chart *chart) {
    for (size_t i = 0; i < layer->series.points->len; i++) {
        const mv_xy at = place(layer, chart, i);
        if (layer->shape == MV_LEVELS) {
            mv_svg_step(path, 'M', chart->x.start, at.y);
            mv_svg_step(path, 'L', chart->x.end, at.y);
        } else if (is_marker(layer->shape)) {
            add_marker(path, at);
        } else {
            mv_svg_step(path, i % 2 ? 'L' : 'M', at.x, at.y);
        }
    }
}

static int32_t marker_size(const mv_chart *chart) {
    size_t most = 0;
    for (size_t i = 0; i < chart->layers->len; i++) {
        const mv_chart_layer *layer = chart->layers->pdata[i];
        most = is_marker(layer->shape) ? MAX(most, layer->series.seen) : most;
    }
    return most <= FEW_MARKS ? LARGEST_MARK : most <= SOME_MARKS ? 5 : 4;
}

/* Bars stand at whole numbers, and must not touch. */
static int32_t bar_size(const mv_axis *x) {
    const double spacing = (x->end - x->start) / (x->range.high - x->range.low);
    return (int32_t)CLAMP(0.6 * spacing, 1, LARGEST_MARK);
}

void mv_chart_layer_draw(GString *svg, const mv_chart_layer *layer, const mv_chart *chart) {
    g_autoptr(GString) path = g_string_new(NULL);
    const mv_series *series = &layer->series;
    if (series->seen == 0) {
        return;
    }
    if (is_line(layer->shape) && series->points->len == 1) {
        add_marker(path, place(layer, chart, 0));
        paint_markers(svg, path, MV_CIRCLES, colours[layer->colour], LARGEST_MARK - 2);
        return;
    }
    if (layer->shape == MV_BAND) {
        mv_svg_box(path, chart->x.start, mv_axis_place(&chart->y, series->y.high), chart->x.end,
                   mv_axis_place(&chart->y, series->y.low));
    } else {
        (is_line(layer->shape) ? add_line : add_marks)(path, layer, chart);
    }
    paint(svg, path, layer, layer->shape == MV_BARS ? bar_size(&chart->x) : marker_size(chart),
          chart->field != NULL);
}

void mv_chart_layer_draw_key(GString *svg, const mv_chart_layer *layer, double left,
                             double middle) {
    g_autoptr(GString) path = g_string_new(NULL);
    const double right = left + MV_KEY_WIDTH;
    if (layer->shape == MV_BAND) {
        mv_svg_box(path, left, middle - 6, right, middle + 6);
    } else if (is_marker(layer->shape)) {
        add_marker(path, (mv_xy){right - LARGEST_MARK / 2.0, middle});
    } else {
        mv_svg_step(path, 'M', left, middle);
        mv_svg_step(path, 'L', right, middle);
    }
    paint(svg, path, layer, LARGEST_MARK, false);
}

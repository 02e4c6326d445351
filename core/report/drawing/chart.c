#include "core/report/drawing/chart.h"

#include "core/report/drawing/layer.h"
#include "core/report/drawing/svg.h"

enum {
    WIDTH = MV_FIGURE_WIDTH,
    LEFT = 78,
    TOP = 12,
    RIGHT = WIDTH - 16,
    BOTTOM = 272,
    TICK = 4,
    LEGEND_TOP = BOTTOM + 68,
    LEGEND_ROW = 20,
    LEGEND_GAP = 12,
    LONGEST_TITLE = 44
};

mv_chart *mv_chart_new(const char *x_title, const char *y_title) {
    mv_chart *chart = g_new0(mv_chart, 1);
    chart->x.title = mv_say_shortened(x_title, LONGEST_TITLE);
    chart->y.title = mv_say_shortened(y_title, LONGEST_TITLE);
    chart->x.range = chart->y.range = MV_EMPTY_RANGE;
    chart->layers = g_ptr_array_new_with_free_func(mv_chart_layer_free);
    return chart;
}

void mv_chart_free(mv_chart *chart) {
    if (chart) {
        g_ptr_array_unref(chart->layers);
        g_free(chart->field);
        g_free(chart);
    }
}

mv_series *mv_chart_add(mv_chart *chart, mv_shape shape, mv_colour colour, const char *legend) {
    mv_chart_layer *layer = mv_chart_layer_new(shape, colour, legend);
    g_ptr_array_insert(chart->layers, shape == MV_FAINT_LINE ? 0 : -1, layer);
    return &layer->series;
}

/* Neighbours differ in their dashes too, for print without colour. */
mv_series *mv_chart_add_line(mv_chart *chart, size_t index, const char *legend) {
    const size_t dashes = (index + index / MV_GREY) % (MV_DISTINCT_LINES / MV_GREY);
    return index < MV_DISTINCT_LINES
               ? mv_chart_add(chart, MV_LINE + dashes, index % MV_GREY, legend)
               : mv_chart_add(chart, MV_FAINT_LINE, MV_GREY, NULL);
}

static mv_chart_layer *layer_at(const mv_chart *chart, size_t index) {
    return chart->layers->pdata[index];
}

void mv_chart_add_diagonal(mv_chart *chart) {
    mv_range both = MV_EMPTY_RANGE;
    for (size_t i = 0; i < chart->layers->len; i++) {
        const mv_series *series = &layer_at(chart, i)->series;
        mv_range_include(&both, MIN(series->x.low, series->y.low));
        mv_range_include(&both, MAX(series->x.high, series->y.high));
    }
    mv_series *line = mv_chart_add(chart, MV_FAINT_LINE, MV_INK, "Equal");
    mv_series_add(line, both.low, both.low);
    mv_series_add(line, both.high, both.high);
}

bool mv_chart_is_empty(const mv_chart *chart) {
    for (size_t i = 0; i < chart->layers->len; i++) {
        if (layer_at(chart, i)->series.seen > 0 && layer_at(chart, i)->shape < MV_LEVELS) {
            return false;
        }
    }
    return !chart->field;
}

bool mv_chart_is_sampled(const mv_chart *chart) {
    for (size_t i = 0; i < chart->layers->len; i++) {
        const mv_series *series = &layer_at(chart, i)->series;
        if (series->thinning == MV_KEEP_SAMPLE && series->seen > series->sample_size) {
            return true;
        }
    }
    return false;
}

static void fit_axes(mv_chart *chart) {
    for (size_t i = 0; i < chart->layers->len; i++) {
        mv_chart_layer_cover(layer_at(chart, i), chart);
    }
    if (chart->field) {
        mv_field_cover(chart->field, &chart->x, &chart->y);
    }
    mv_axis_fit(&chart->x, LEFT, chart->field ? RIGHT + 10 - MV_COLOUR_BAR_ROOM : RIGHT);
    mv_axis_fit(&chart->y, BOTTOM, TOP);
}

static void draw_grid(GString *svg, const mv_chart *chart) {
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t i = 0; i < chart->y.tick_count; i++) {
        const double y = mv_axis_place(&chart->y, chart->y.ticks[i].value);
        mv_svg_step(path, 'M', LEFT, y);
        mv_svg_step(path, 'L', chart->x.end, y);
    }
    mv_svg_path(svg, path, "stroke=\"currentColor\" stroke-opacity=\".1\"");
}

/* Labels that would run into their neighbour or off the figure are left out. */
static void draw_x_ticks(GString *svg, GString *path, const mv_axis *axis) {
    double taken = 0;
    for (size_t i = 0; i < axis->tick_count; i++) {
        const char *label = axis->ticks[i].label.text;
        const double x = mv_axis_place(axis, axis->ticks[i].value);
        const double half = mv_svg_text_width(label) / 2;
        mv_svg_step(path, 'M', x, BOTTOM);
        mv_svg_step(path, 'L', x, BOTTOM + TICK);
        if (axis->upright) {
            mv_svg_text(svg, x, BOTTOM + 6 + half, MV_UPRIGHT, label);
        } else if (x - half >= taken && x + half <= WIDTH) {
            mv_svg_text(svg, x, BOTTOM + 16, MV_AROUND, label);
            taken = x + half + 2;
        }
    }
}

static void draw_axes(GString *svg, const mv_chart *chart) {
    g_autoptr(GString) path = g_string_new(NULL);
    draw_x_ticks(svg, path, &chart->x);
    for (size_t i = 0; i < chart->y.tick_count; i++) {
        const double y = mv_axis_place(&chart->y, chart->y.ticks[i].value);
        mv_svg_step(path, 'M', LEFT - TICK, y);
        mv_svg_step(path, 'L', LEFT, y);
        mv_svg_text(svg, LEFT - 2 * TICK, y, MV_UP_TO, chart->y.ticks[i].label.text);
    }
    mv_svg_box(path, LEFT, TOP, chart->x.end, BOTTOM);
    mv_svg_path(svg, path, "fill=\"none\" stroke=\"currentColor\" stroke-opacity=\".55\"");
    mv_svg_text(svg, (LEFT + chart->x.end) / 2, BOTTOM + (chart->x.upright ? 49 : 40), MV_AROUND,
                chart->x.title.text);
    mv_svg_text(svg, MAX(9, LEFT - 24 - mv_axis_label_width(&chart->y)), (TOP + BOTTOM) / 2.0,
                MV_UPRIGHT, chart->y.title.text);
}

/* Returns the height of the figure. */
static int32_t draw_legend(GString *svg, const mv_chart *chart) {
    int32_t middle = LEGEND_TOP - LEGEND_ROW;
    double left = WIDTH;
    for (size_t i = 0; i < chart->layers->len; i++) {
        const mv_chart_layer *layer = layer_at(chart, i);
        if (!*layer->legend.text || layer->series.seen == 0) {
            continue;
        }
        const double width = MV_KEY_WIDTH + TICK + mv_svg_text_width(layer->legend.text);
        if (left + width > WIDTH) {
            left = LEFT - MV_KEY_WIDTH;
            middle += LEGEND_ROW;
        }
        mv_chart_layer_draw_key(svg, layer, left, middle);
        mv_svg_text(svg, left + MV_KEY_WIDTH + TICK + 1, middle, MV_FROM, layer->legend.text);
        left += width + LEGEND_GAP;
    }
    return MAX(middle, LEGEND_TOP) + LEGEND_ROW / 2;
}

mv_phrase mv_chart_opening(const char *name) {
    return mv_say("<svg id=\"%s\" class=\"matevo\" ", name);
}

void mv_chart_draw(GString *svg, mv_chart *chart, const char *name, const char *title) {
    g_autoptr(GString) body = g_string_new(NULL);
    fit_axes(chart);
    if (chart->field) {
        mv_field_draw(body, chart->field, &chart->x, &chart->y);
    } else {
        draw_grid(body, chart);
    }
    draw_axes(body, chart);
    for (size_t i = 0; i < chart->layers->len; i++) {
        mv_chart_layer_draw(body, layer_at(chart, i), chart);
    }
    mv_figure_wrap(svg, body, draw_legend(body, chart), name, title);
}

void mv_figure_wrap(GString *svg, const GString *body, int32_t height, const char *name,
                    const char *title) {
    g_string_append_printf(
        svg,
        "%sxmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%d\" height=\"%d\" "
        "viewBox=\"0 0 %d %d\" color=\"#1c2127\" fill=\"currentColor\" stroke-linejoin=\"round\" "
        "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"%d\">\n<title>",
        mv_chart_opening(name).text, WIDTH, height, WIDTH, height, MV_FONT_SIZE);
    mv_append_escaped(svg, title);
    g_string_append(svg, "</title>\n");
    g_string_append_len(svg, body->str, (gssize)body->len);
    g_string_append(svg, "</svg>\n");
}

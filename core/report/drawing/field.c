#include "core/report/drawing/field.h"

#include "core/report/drawing/contour.h"
#include "core/report/drawing/svg.h"

enum {
    CELL_BANDS = 32,
    SMOOTH_BANDS = 12,
    BAR_GAP = 10,
    BAR_WIDTH = 12,
    RAMP_STOPS = 9,
    FEW_CELLS = 5
};

typedef uint32_t ramp[RAMP_STOPS];

/* Viridis, and blue through white to orange. Both read with any kind of colour blindness. */
static const ramp dark_to_light = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                   0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
static const ramp blue_to_orange = {0x4f9bd0, 0x74b2dd, 0x9dcae8, 0xc8e1f3, 0xf7f7f5,
                                    0xfde3c2, 0xfbca90, 0xf6ae5e, 0xec9034};

mv_field *mv_field_new(size_t columns, size_t rows, mv_range x, mv_range y, const char *title) {
    mv_field *field = g_malloc0(sizeof(mv_field) + columns * rows * sizeof(double));
    *field = (mv_field){.columns = columns, .rows = rows, .x = x, .y = y, .threshold = NAN};
    field->scale = (mv_axis){.title = mv_say("%s", title), .range = MV_EMPTY_RANGE, .exact = true};
    return field;
}

/* `index` may be a fraction. */
static double position(mv_range range, size_t count, double index) {
    return range.low + (range.high - range.low) * index / (double)(count - 1);
}

mv_range mv_field_extent(const mv_field *field) {
    mv_range extent = field->scale.range;
    for (size_t i = 0; i < field->columns * field->rows; i++) {
        mv_range_include(&extent, field->values[i]);
    }
    mv_range_include(&extent, field->threshold);
    return extent;
}

static void cover(mv_range range, size_t count, double overhang, mv_axis *axis) {
    mv_range_include(&axis->range, position(range, count, -overhang));
    mv_range_include(&axis->range, position(range, count, (double)count - 1 + overhang));
    axis->exact = true;
    /* Even ticks would suggest voltages beyond the first and the last cell. */
    for (size_t i = 0; i < count && count <= FEW_CELLS; i++) {
        const double middle = position(range, count, (double)i);
        mv_axis_name(axis, middle, mv_say_real(round(middle * 1e3) / 1e3).text);
    }
}

void mv_field_cover(const mv_field *field, mv_axis *x, mv_axis *y) {
    cover(field->x, field->columns, field->smooth ? 0 : 0.5, x);
    cover(field->y, field->rows, field->smooth ? 0 : 0.5, y);
}

static size_t band_count(const mv_field *field) {
    return field->smooth ? SMOOTH_BANDS : CELL_BANDS;
}

/* The value at which a band begins. Half of the bands lie on each side of a threshold. */
static double band_floor(const mv_field *field, size_t band) {
    const mv_range range = field->scale.range;
    const double share = (double)band / (double)band_count(field);
    if (field->scale.logarithmic) {
        return range.low * pow(range.high / range.low, share);
    }
    const double middle = isnan(field->threshold) ? (range.low + range.high) / 2 : field->threshold;
    return middle + (2 * share - 1) * (share < 0.5 ? middle - range.low : range.high - middle);
}

static void fill_band(GString *svg, GString *path, const mv_field *field, size_t band) {
    const uint32_t *stops = isnan(field->threshold) ? dark_to_light : blue_to_orange;
    const double share = ((double)band + 0.5) / (double)band_count(field);
    const double along = (field->reversed ? 1 - share : share) * (RAMP_STOPS - 1);
    const size_t stop = (size_t)along;
    uint32_t colour = 0;
    for (uint32_t shift = 0; shift < 24; shift += 8) {
        const double from = stops[stop] >> shift & 0xff, to = stops[stop + 1] >> shift & 0xff;
        colour |= (uint32_t)lround(from + (to - from) * (along - (double)stop)) << shift;
    }
    mv_svg_path(svg, path, "fill=\"#%06x\"", colour);
    g_string_truncate(path, 0);
}

/* Slightly too large, or a PDF would show seams between the cells. */
static void add_cells(GString *path, const mv_field *field, const mv_axis *x, const mv_axis *y,
                      size_t row, size_t first, size_t end) {
    const double overlap = 0.3;
    mv_svg_box(path,
               mv_axis_place(x, position(field->x, field->columns, (double)first - 0.5)) - overlap,
               mv_axis_place(y, position(field->y, field->rows, (double)row + 0.5)) - overlap,
               mv_axis_place(x, position(field->x, field->columns, (double)end - 0.5)) + overlap,
               mv_axis_place(y, position(field->y, field->rows, (double)row - 0.5)) + overlap);
}

static void draw_cells(GString *svg, const mv_field *field, const mv_axis *x, const mv_axis *y) {
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t band = 0; band < CELL_BANDS; band++) {
        const double low = band > 0 ? band_floor(field, band) : -INFINITY;
        const double high = band + 1 < CELL_BANDS ? band_floor(field, band + 1) : INFINITY;
        for (size_t row = 0; row < field->rows; row++) {
            const double *values = field->values + row * field->columns;
            for (size_t first = 0, end = 0; first < field->columns; first = ++end) {
                while (end < field->columns && values[end] >= low && values[end] < high) {
                    end++;
                }
                if (end > first) {
                    add_cells(path, field, x, y, row, first, end);
                }
            }
        }
        fill_band(svg, path, field, band);
    }
}

static void draw_contours(GString *svg, const mv_field *field, const mv_axis *x, const mv_axis *y) {
    const mv_surface surface = {
        .columns = field->columns,
        .rows = field->rows,
        .values = field->values,
        .first = {mv_axis_place(x, field->x.low), mv_axis_place(y, field->y.low)},
        .last = {mv_axis_place(x, field->x.high), mv_axis_place(y, field->y.high)}};
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t band = 0; band < SMOOTH_BANDS; band++) {
        mv_contour_region(path, &surface, band == 0 ? -INFINITY : band_floor(field, band));
        fill_band(svg, path, field, band);
    }
    if (!isnan(field->threshold)) {
        mv_contour_line(path, &surface, field->threshold);
        mv_svg_path(svg, path, "fill=\"none\" stroke=\"#111\" stroke-width=\"1.5\"");
    }
}

static void draw_colour_bar(GString *svg, const mv_field *field, double left) {
    const mv_axis *scale = &field->scale;
    const double right = left + BAR_WIDTH;
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t band = 0; band < band_count(field); band++) {
        mv_svg_box(path, left, scale->end, right, mv_axis_place(scale, band_floor(field, band)));
        fill_band(svg, path, field, band);
    }
    if (!isnan(field->threshold)) {
        const double level = mv_axis_place(scale, field->threshold);
        mv_svg_box(path, left, level - 1, right, level + 1);
        mv_svg_path(svg, path, "fill=\"#111\"");
    }
    for (size_t i = 0; i < scale->tick_count; i++) {
        const mv_tick *tick = &scale->ticks[i];
        mv_svg_text(svg, right + 4, mv_axis_place(scale, tick->value), MV_FROM, tick->label.text);
    }
    mv_svg_text(
        svg, MIN(right + mv_axis_label_width(scale) + 18, left - BAR_GAP + MV_COLOUR_BAR_ROOM - 4),
        (scale->start + scale->end) / 2, MV_UPRIGHT, scale->title.text);
}

void mv_field_draw(GString *svg, mv_field *field, const mv_axis *x, const mv_axis *y) {
    field->scale.range = mv_field_extent(field);
    mv_axis_fit(&field->scale, y->start, y->end);
    if (field->smooth) {
        draw_contours(svg, field, x, y);
    } else {
        g_string_append(svg, "<g shape-rendering=\"crispEdges\">\n");
        draw_cells(svg, field, x, y);
        g_string_append(svg, "</g>\n");
    }
    draw_colour_bar(svg, field, x->end + BAR_GAP);
}

/* A network from top to bottom: a row of marks for each layer's signals, filled where they are
 * devices. */
#include "core/report/drawing/svg.h"
#include "core/report/saved_job.h"

enum {
    MOST_LAYERS = 24,
    MOST_MARKS = 8,
    ROW = 44,
    MARK = 12,
    SPACING = 22,
    MIDDLE = 100,
    TEXT = 205
};

static double mark_at(size_t index, size_t count) {
    return MIDDLE + SPACING * ((double)index - ((double)count - 1) / 2);
}

static size_t marks_of(const json_t *shape) {
    return CLAMP(mv_size_in(shape, 0), 1, MOST_MARKS);
}

static mv_phrase say_shape(const json_t *shape) {
    return json_array_size(shape) > 1 ? mv_say("%zu × %zu × %zu", mv_size_in(shape, 0),
                                               mv_size_in(shape, 1), mv_size_in(shape, 2))
                                      : mv_say_counted(mv_real_in(shape, 0), "signal");
}

static void draw_row(GString *body, size_t row, const json_t *shape, const json_t *before,
                     const json_t *layer) {
    const double y = ROW * ((double)row + 0.5);
    const size_t count = marks_of(shape), above = before ? marks_of(before) : 0;
    const bool devices = mv_json_at(layer, "nodes") != NULL,
               mixes = devices || strcmp(mv_text_at(layer, "layer"), "linear") == 0;
    g_autoptr(GString) marks = g_string_new(NULL), links = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        mv_svg_box(marks, mark_at(i, count) - MARK / 2.0, y - MARK / 2.0,
                   mark_at(i, count) + MARK / 2.0, y + MARK / 2.0);
        const bool own = strcmp(mv_text_at(layer, "layer"), "dnpu") == 0 &&
                         mv_size_in(before, 0) > json_array_size(mv_json_at(layer, "inputs"));
        for (size_t k = 0; k < above; k++) {
            if (own ? k * count / above == i : mixes || k == i) {
                mv_svg_step(links, 'M', mark_at(k, above), y - ROW + MARK / 2.0);
                mv_svg_step(links, 'L', mark_at(i, count), y - MARK / 2.0);
            }
        }
    }
    mv_svg_path(body, links, "fill=\"none\" stroke=\"currentColor\" stroke-opacity=\"0.3\"");
    mv_svg_path(body, marks,
                devices ? "fill=\"#e69f00\" stroke=\"currentColor\""
                        : "fill=\"none\" stroke=\"currentColor\"");
    const mv_phrase name = !layer ? mv_say("Input")
                           : devices
                               ? mv_say("%s, %s", mv_text_at(layer, "layer"),
                                        mv_say_counted(mv_real_at(layer, "nodes"), "node").text)
                               : mv_say("%s", mv_text_at(layer, "layer"));
    mv_svg_text(body, TEXT, y - 8, MV_FROM, mv_say_shortened(name.text, 26).text);
    mv_svg_text(body, TEXT + 12, y + 8, MV_FROM, say_shape(shape).text);
}

MV_FIGURE(layers) {
    const json_t *layers = mv_json_at(saved->result, "network.layers"),
                 *shape = mv_json_at(saved->result, "network.input");
    const size_t count = mv_page_limit(page, json_array_size(layers), MOST_LAYERS, "layers");
    g_autoptr(GString) body = g_string_new(NULL);
    draw_row(body, 0, shape, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        const json_t *layer = json_array_get(layers, i);
        draw_row(body, i + 1, mv_json_at(layer, "shape"), shape, layer);
        shape = mv_json_at(layer, "shape");
    }
    if (count > 0) {
        mv_page_drawing(page, body, ROW * ((int32_t)count + 1), "network", "The network",
                        "Filled marks are currents of the device, and open ones are digital. At "
                        "most eight of a layer are drawn.");
    }
}

/* The control voltages of each node of a network. */
#include "core/report/saved_job.h"

enum { MOST_LAYERS = 8, MOST_LISTED = 16, MOST_COLUMNS = 8 };

static void draw_layer(const mv_saved_job *saved, const json_t *layer, size_t index,
                       mv_page *page) {
    const json_t *volts = mv_json_at(layer, "volts"), *controls = mv_json_at(layer, "controls");
    const size_t nodes = json_array_size(volts);
    g_autoptr(mv_chart) chart = mv_chart_new("Electrode", "Voltage (V)");
    chart->x.whole = true;
    mv_series *ranges = mv_chart_add(chart, MV_BARS, MV_BLUE, "Control range"),
              *marks = mv_chart_add(chart, MV_CIRCLES, MV_INK, "A node");
    for (size_t i = 0; i < json_array_size(controls); i++) {
        const mv_range range =
            mv_range_in(mv_json_at(saved->result, "device.ranges"), mv_size_in(controls, i));
        mv_series_add(ranges, mv_real_in(controls, i), range.low);
        mv_series_add(ranges, mv_real_in(controls, i), range.high);
        for (size_t node = 0; node < nodes; node++) {
            mv_series_add(
                marks, mv_real_in(controls, i) + 0.5 * (((double)node + 0.5) / (double)nodes - 0.5),
                mv_real_in(json_array_get(volts, node), i));
        }
    }
    mv_page_figure(page, chart, mv_say("voltages-%zu", index).text,
                   mv_say("Controls of layer %zu", index).text,
                   "%zu of its %zu nodes, from left to right.", nodes, mv_size_at(layer, "nodes"));
}

static void list_layer(const json_t *layer, size_t index, mv_page *page) {
    const json_t *volts = mv_json_at(layer, "volts"), *controls = mv_json_at(layer, "controls");
    if (json_array_size(volts) > MOST_LISTED || json_array_size(controls) > MOST_COLUMNS) {
        return;
    }
    mv_page_column(page, mv_say("Layer %zu", index).text);
    for (size_t i = 0; i < json_array_size(controls); i++) {
        mv_page_column(page, mv_say("Electrode %zu (V)", mv_size_in(controls, i)).text);
    }
    for (size_t node = 0; node < json_array_size(volts); node++) {
        mv_page_row(page, mv_say("Node %zu", node).text);
        for (size_t i = 0; i < json_array_size(controls); i++) {
            mv_page_cell(page, mv_say_fixed(mv_real_in(json_array_get(volts, node), i), 4).text);
        }
    }
}

MV_FIGURE(node_voltages) {
    const json_t *layers = mv_json_at(saved->result, "network.layers");
    mv_page_section(page, "The nodes' voltages");
    for (size_t pass = 0; mv_json_at(saved->result, "best") && pass < 2; pass++) {
        for (size_t i = 0, shown = 0; i < json_array_size(layers) && shown < MOST_LAYERS; i++) {
            const json_t *layer = json_array_get(layers, i);
            if (mv_json_at(layer, "volts")) {
                pass == 0 ? draw_layer(saved, layer, i, page) : list_layer(layer, i, page);
                shown++;
            }
        }
    }
}

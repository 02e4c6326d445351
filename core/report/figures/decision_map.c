/* The best solution's output over the plane of two inputs, from the job's decision-map.json. */
#include "core/report/figures/outputs.h"

enum { FORMAT = 1, LARGEST_SIDE = 100, LONGEST_NAME = 15 };

static mv_phrase axis_title(const json_t *axis) {
    const char *name = mv_text_at(axis, "name");
    const bool numbered = name[0] == 'x' && g_ascii_isdigit(name[1]);
    return !mv_json_at(axis, "electrode")
               ? mv_say_shortened(name, 2 * LONGEST_NAME)
               : mv_say("%s on electrode %zu (V)",
                        numbered ? "Input" : mv_say_shortened(name, LONGEST_NAME).text,
                        mv_size_at(axis, "electrode"));
}

static void draw_map(const mv_saved_job *saved, const json_t *map, const char *share,
                     const char *name, mv_page *page) {
    const json_t *axes = mv_json_at(map, "axes"), *ranges = mv_json_at(map, "ranges"),
                 *points = mv_json_at(map, share);
    const size_t side = mv_size_at(map, "side");
    const double threshold = mv_real_at(saved->result, "best.threshold");
    if (json_array_size(points) == 0 || side < 2 || side > LARGEST_SIDE ||
        !(mv_range_in(ranges, 0).low < mv_range_in(ranges, 0).high) ||
        !(mv_range_in(ranges, 1).low < mv_range_in(ranges, 1).high)) {
        return;
    }
    g_autoptr(mv_chart) chart = mv_chart_new(axis_title(json_array_get(axes, 0)).text,
                                             axis_title(json_array_get(axes, 1)).text);
    chart->field = mv_field_new(
        side, side, mv_range_in(ranges, 0), mv_range_in(ranges, 1),
        mv_json_at(json_array_get(axes, 0), "electrode") ? "Output current (nA)" : "Output");
    chart->field->smooth = true;
    chart->field->threshold = threshold;
    chart->field->reversed = json_is_true(mv_json_at(saved->result, "best.inverted"));
    for (size_t i = 0; i < side * side; i++) {
        chart->field->values[i] = mv_real_in(mv_json_at(map, "outputs"), i);
    }
    mv_series *classes[2];
    mv_add_classes(chart, saved, !isnan(threshold), classes);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        mv_series_add(classes[mv_real_in(point, 2) > 0.5], mv_real_in(point, 0),
                      mv_real_in(point, 1));
    }
    mv_page_figure(
        page, chart, name,
        strcmp(share, "test") == 0 ? "Decision map, test points" : "Decision map",
        "The model's %s at the best control voltages, without noise, and the %s points.%s",
        mv_size_at(saved->result, "device.readouts") > 1 ? "read-out 0" : "output", share,
        isnan(threshold) ? "" : " The black line is the threshold.");
}

MV_FIGURE(decision_map) {
    g_autofree char *path = mv_saved_job_file(saved, "decision-map.json");
    g_autoptr(json_t) map = NULL;
    if (mv_json_read(path, FORMAT, &map, &(mv_error){0}) == MV_OK) {
        draw_map(saved, map, "training", "decision-map", page);
        draw_map(saved, map, "test", "decision-map-test", page);
    } else if (!mv_page_keep_figure(page, saved->folder, "decision-map", "Decision map")) {
        mv_page_footnote(page, "There is no decision map: %s",
                         json_is_true(mv_json_at(saved->result, "device.hardware"))
                             ? "a report never measures hardware."
                             : "it takes two inputs, and a model that can draw it within 10 s.");
    }
}

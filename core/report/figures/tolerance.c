/* How often the best solution still reads right when its voltages are off. */
#include "core/report/saved_job.h"

MV_FIGURE(tolerance) {
    const json_t *yields = mv_json_at(saved->result, "tolerance.yields");
    g_autoptr(mv_chart) chart = mv_chart_new("Error of each electrode (mV)", "Yield (%)");
    mv_series *line = mv_chart_add_line(chart, 0, NULL);
    for (size_t i = 0; i < json_array_size(yields); i++) {
        mv_series_add(line, 1e3 * mv_real_in(json_array_get(yields, i), 0),
                      100 * mv_real_in(json_array_get(yields, i), 1));
    }
    mv_series_add(mv_chart_add(chart, MV_LEVELS, MV_INK, "95%"), 0, 95);
    mv_page_figure(
        page, chart, "tolerance", "Tolerance of voltage errors",
        "The share of draws of Gaussian errors that still read right. 95%% do at %.3g mV.",
        1e3 * mv_real_at(saved->result, "tolerance.volts"));
}

#include "core/device/guard/estimate.h"

#include "common/system/text.h"
#include "core/device/guard/waveform.h"
#include <inttypes.h>

static void append_duration(GString *text, double seconds) {
    static const struct {
        double from, seconds;
        const char *unit;
    } units[] = {
        {172800, 86400, "days"}, {7200, 3600, "h"}, {120, 60, "min"}, {1, 1, "s"}, {0, 1e-3, "ms"}};
    size_t i = 0;
    while (seconds < units[i].from) {
        i++;
    }
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(number, sizeof number, "%.3g", seconds / units[i].seconds);
    g_string_append_printf(text, "%s %s", number, units[i].unit);
}

static double seconds_of_point(const mv_limits *limits, double period, double distance) {
    if (period == 0) {
        return distance / limits->max_slew + limits->settling;
    }
    const mv_slope slope = mv_slope_plan(MV_SLOPE_INNER, limits->slope_length, distance,
                                         mv_limits_step(limits, period));
    return (double)(slope.end - slope.first + limits->plateau_length) * period + limits->settling;
}

static void append_limits(const mv_current_limit *limit, GString *text) {
    const mv_limits *limits = limit->limits;
    g_string_append(text, "# Hardware limits\n");
    for (size_t i = 0; i < limits->electrodes; i++) {
        g_string_append_printf(text, "#   electrode %zu: %s to %s V, parked at %s V\n", i,
                               mv_format_real(limits->ranges[i].low).text,
                               mv_format_real(limits->ranges[i].high).text,
                               mv_format_real(limits->park[i]).text);
    }
    g_string_append_printf(text, "#   max_step: %s V\n#   max_slew: %s V/s\n",
                           mv_format_real(limits->max_step).text,
                           mv_format_real(limits->max_slew).text);
    g_string_append_printf(text, "#   max_current: %s nA%s\n",
                           mv_format_real(round(mv_current_limit_largest(limit) * 1e6) / 1e6).text,
                           limits->own_max_current ? "" : ", by default");
}

void mv_estimate_append(const mv_current_limit *limit, double period, uint64_t points,
                        GString *text) {
    const mv_limits *limits = limit->limits;
    append_limits(limit, text);
    double widest = 0;
    for (size_t i = 0; i < limits->electrodes; i++) {
        widest = fmax(widest, limits->ranges[i].high - limits->ranges[i].low);
    }
    const double seconds = seconds_of_point(limits, period, widest);
    g_string_append(text, "# Expected measuring time: ");
    if (points > 0) {
        append_duration(text, seconds * (double)points);
        g_string_append_printf(text, " for %" PRIu64 " points, at ", points);
    }
    append_duration(text, seconds);
    g_string_append(text, " a point,\n#   if each crosses the widest range. The time that the "
                          "instruments take to answer comes on top.\n");
}

#include "core/report/overview.h"

void mv_overview_state(mv_overview *overview, mv_mood mood, const char *headline) {
    overview->mood = mood;
    overview->headline = mv_say("%s", headline);
}

void mv_overview_explain(mv_overview *overview, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strlcat(overview->detail, *overview->detail ? " " : "", sizeof overview->detail);
    g_strlcat(overview->detail, sentence, sizeof overview->detail);
}

void mv_overview_tile(mv_overview *overview, const char *label, mv_phrase (*say)(double value),
                      double value) {
    if (isfinite(value) && overview->tile_count < MV_MOST_TILES) {
        overview->tiles[overview->tile_count++] = (mv_tile){label, say(value)};
    }
}

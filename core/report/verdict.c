#include "core/report/verdict.h"

void mv_verdict_state(mv_verdict *verdict, mv_mood mood, const char *headline) {
    verdict->mood = mood;
    verdict->headline = mv_say("%s", headline);
}

void mv_verdict_explain(mv_verdict *verdict, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strlcat(verdict->detail, *verdict->detail ? " " : "", sizeof verdict->detail);
    g_strlcat(verdict->detail, sentence, sizeof verdict->detail);
}

void mv_verdict_tile(mv_verdict *verdict, const char *label, mv_phrase (*say)(double value),
                     double value) {
    if (isfinite(value) && verdict->tile_count < MV_MOST_TILES) {
        verdict->tiles[verdict->tile_count++] = (mv_tile){label, say(value)};
    }
}

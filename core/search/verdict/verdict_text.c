#include "core/search/verdict/verdict.h"

#include <inttypes.h>

json_t *mv_answer_describe(uint64_t answer) {
    return answer == MV_HOLDS || answer == MV_FAILS ? json_boolean(answer == MV_HOLDS)
                                                    : json_null();
}

json_t *mv_verdict_describe(const mv_verdict *verdict) {
    json_t *object = json_pack("{so sI so so}", "holds", mv_answer_describe(verdict->answer),
                               "readings", (json_int_t)verdict->readings, "noise",
                               mv_json_real(verdict->noise), "drift", mv_json_real(verdict->drift));
    if (verdict->needed > 0) {
        json_object_set_new(object, "readings_needed", json_integer((json_int_t)verdict->needed));
    }
    return object;
}

void mv_verdict_summarise(const mv_verdict *verdict, const char *subject, const char *cause,
                          GString *text) {
    if (verdict->answer == MV_HOLDS) {
        g_string_append_printf(text, "The %s holds.\n", subject);
    } else if (verdict->answer == MV_FAILS) {
        g_string_append_printf(text, "The %s does NOT hold%s.\n", subject, cause);
    } else {
        const uint64_t needed = MAX(verdict->needed, 2 * verdict->readings + 200);
        g_string_append_printf(text,
                               "The %s is undecided after %" PRIu64 " readings. About %" PRIu64
                               " may decide it: add --set stop.measurements=%" PRIu64
                               ", or lower the noise with a longer device.plateau_length.\n",
                               subject, verdict->readings, needed, needed + needed / 4);
    }
    if (verdict->drift != 0) {
        g_string_append_printf(text, "The current drifted by %.3g nA during the readings.\n",
                               verdict->drift);
    }
}

void mv_confirmation_summarise(const json_t *confirmed, const mv_verdict *verdict, GString *text) {
    if (json_is_true(confirmed)) {
        g_string_append_printf(text,
                               "\nThe goal is confirmed by %" G_GUINT64_FORMAT " fresh readings.\n",
                               verdict->readings);
    } else if (json_is_null(confirmed)) {
        g_string_append(
            text,
            "\nThis seems to meet the goal, but it is unconfirmed: the run ended before fresh "
            "readings could show it.\n");
    } else if (confirmed && verdict->answer == MV_FAILS) {
        g_string_append(
            text, "\nThis seemed to meet the goal, but fresh readings showed that it does not.\n");
    }
}

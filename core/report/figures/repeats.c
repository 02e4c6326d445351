#include "core/report/figures/repeats.h"

enum { MOST_LISTED = 100 };

void mv_judge_repeats(const mv_saved_job *saved, mv_overview *overview) {
    const json_t *repeats = mv_json_at(saved->result, "repeats");
    const size_t count = json_array_size(repeats), begun = mv_count_begun(repeats);
    if (begun < count) {
        mv_overview_explain(overview, "Only %zu of the %zu repeats began.", begun, count);
    } else if (count > 0) {
        mv_overview_explain(overview, "This is the best of %zu repeats.", count);
        mv_overview_tile(overview, "Success rate", mv_say_percent,
                         mv_real_at(saved->result, "success_rate"));
    }
}

static void list_repeat(const json_t *repeat, mv_page *page) {
    mv_page_cell(page, mv_text_at(repeat, "seed"));
    mv_page_cell(page, json_is_true(mv_json_at(repeat, "success")) ? "yes" : "no");
    mv_page_cell(page, mv_text_at(repeat, "stop_reason"));
    mv_page_cell(page, mv_say_count(mv_real_at(repeat, "evaluations")).text);
}

void mv_draw_repeats(const mv_saved_job *saved, const char *measure, const char *const *columns,
                     void (*list_own)(const json_t *repeat, mv_page *page), mv_page *page) {
    const json_t *result = saved->result, *repeats = mv_json_at(result, "repeats");

    if (!repeats) {
        return;
    }
    mv_page_section(page, "Repeats");
    mv_page_note(page, "%s: median %s, from %s to %s, standard deviation %s.", measure,
                 mv_say_real(mv_real_at(result, "spread.median")).text,
                 mv_say_real(mv_real_at(result, "spread.min")).text,
                 mv_say_real(mv_real_at(result, "spread.max")).text,
                 mv_say_real(mv_real_at(result, "spread.std")).text);
    mv_page_columns(
        page, (const char *[]){"Repeat", "Seed", "Success", "Stop reason", "Evaluations", NULL});
    mv_page_columns(page, columns);
    const size_t listed = mv_page_limit(page, mv_count_begun(repeats), MOST_LISTED, "repeats");
    for (size_t i = 0; i < listed; i++) {
        mv_page_row(
            page, mv_say("%zu%s", i, i == mv_size_at(result, "chosen") ? " (reported)" : "").text);
        list_repeat(json_array_get(repeats, i), page);
        list_own(json_array_get(repeats, i), page);
    }
}

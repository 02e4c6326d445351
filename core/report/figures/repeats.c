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

static double solved_labellings(const json_t *stages) {
    double solved = 0;
    for (size_t i = 0; i < json_array_size(stages); i++) {
        solved += mv_real_at(json_array_get(stages, i), "solved");
    }
    return solved;
}

static void list_repeat(const json_t *repeat, bool capacity, mv_page *page) {
    mv_page_cell(page, mv_text_at(repeat, "seed"));
    mv_page_cell(page, json_is_true(mv_json_at(repeat, "success")) ? "yes" : "no");
    mv_page_cell(page, mv_text_at(repeat, "stop_reason"));
    mv_page_cell(page, mv_say_count(mv_real_at(repeat, "evaluations")).text);
    if (capacity) {
        mv_page_cell(page, mv_say_count(solved_labellings(mv_json_at(repeat, "capacity"))).text);
    } else {
        mv_page_cell(page, mv_say_real(mv_real_at(repeat, "best.fitness")).text);
        mv_page_cell(page, mv_say_percent(mv_real_at(repeat, "best.accuracy")).text);
        mv_page_cell(page, mv_say_current(mv_real_at(repeat, "best.gap")).text);
    }
}

void mv_draw_repeats(const mv_saved_job *saved, mv_page *page) {
    const json_t *result = saved->result, *repeats = mv_json_at(result, "repeats");
    const bool capacity = mv_json_at(result, "capacity") != NULL;
    if (!repeats) {
        return;
    }
    mv_page_section(page, "Repeats");
    mv_page_note(page, "%s: median %s, from %s to %s, standard deviation %s.",
                 capacity ? "Labellings solved" : "Fitness",
                 mv_say_real(mv_real_at(result, "spread.median")).text,
                 mv_say_real(mv_real_at(result, "spread.min")).text,
                 mv_say_real(mv_real_at(result, "spread.max")).text,
                 mv_say_real(mv_real_at(result, "spread.std")).text);
    mv_page_columns(
        page, (const char *[]){"Repeat", "Seed", "Success", "Stop reason", "Evaluations", NULL});
    mv_page_columns(page, capacity ? (const char *[]){"Labellings solved", NULL}
                                   : (const char *[]){"Fitness", "Accuracy", "Gap", NULL});
    const size_t listed = mv_page_limit(page, mv_count_begun(repeats), MOST_LISTED, "repeats");
    for (size_t i = 0; i < listed; i++) {
        mv_page_row(
            page, mv_say("%zu%s", i, i == mv_size_at(result, "chosen") ? " (reported)" : "").text);
        list_repeat(json_array_get(repeats, i), capacity, page);
    }
}

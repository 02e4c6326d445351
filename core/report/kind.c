#include "core/report/kind.h"

#define ADDRESS(name) &mv_##name##_report,
static const mv_report_kind *const kinds[] = {MV_REPORT_KINDS(ADDRESS)};

static void judge_plainly(G_GNUC_UNUSED const mv_saved_job *saved, mv_overview *overview) {
    mv_overview_state(overview, MV_PLAIN, "Finished");
}

static void list_numbers(const mv_saved_job *saved, mv_page *page) {
    const char *key;
    json_t *value;
    mv_page_section(page, "The result");
    json_object_foreach(saved->result, key, value) {
        if (json_is_number(value)) {
            mv_page_row(page, key);
            mv_page_cell(page, mv_say_real(json_number_value(value)).text);
        }
    }
}

const mv_report_kind *mv_report_kind_of(const mv_saved_job *saved) {
    static const mv_report_kind plain = {NULL, NULL, "A job", judge_plainly, list_numbers, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (strcmp(kinds[i]->job, saved->job) == 0 &&
            (!kinds[i]->mode || strcmp(kinds[i]->mode, mv_text_at(saved->result, "mode")) == 0)) {
            return kinds[i];
        }
    }
    return &plain;
}

/* What holds for a job of any kind. */
static void explain_device(const json_t *result, mv_overview *overview) {
    const json_t *outside = mv_json_at(result, "outside_model_ranges");
    if (outside) {
        mv_overview_explain(overview,
                            "The model was used outside the ranges that it was fitted on, on %s, "
                            "first electrode %zu: "
                            "its currents there are a guess.",
                            mv_say_counted((double)json_array_size(outside), "electrode").text,
                            mv_size_at(json_array_get(outside, 0), "electrode"));
    }
    if (json_is_false(mv_json_at(result, "check.responds"))) {
        mv_overview_explain(overview,
                            "In the bench check, the current did not respond to the voltages.");
    }
    mv_overview_tile(overview, "Noise", mv_say_current, mv_real_at(result, "check.noise"));
    mv_overview_tile(overview, "Settling", mv_say_seconds, mv_real_at(result, "check.settling"));
}

/* NULL for a job that came to its own end. */
static const char *unfinished_headline(const char *stop_reason) {
    return !*stop_reason                             ? "Still going, or killed"
           : strcmp(stop_reason, "interrupted") == 0 ? "Interrupted"
           : strcmp(stop_reason, "failed") == 0      ? "Failed"
                                                     : NULL;
}

mv_overview mv_report_judge(const mv_report_kind *kind, const mv_saved_job *saved) {
    const char *unfinished = unfinished_headline(mv_text_at(saved->result, "stop_reason"));
    mv_overview overview = {0};
    if (unfinished) {
        mv_overview_explain(&overview, json_object_size(saved->result) > 0
                                           ? "The numbers are those of the last checkpoint."
                                           : "There are no results yet.");
    }
    if (json_object_size(saved->result) > 0) {
        kind->judge(saved, &overview);
    }
    if (unfinished) {
        mv_overview_state(&overview, MV_UNFINISHED, unfinished);
    }
    explain_device(saved->result, &overview);
    mv_overview_tile(&overview, "Time", mv_say_seconds, mv_real_at(saved->result, "seconds"));
    return overview;
}

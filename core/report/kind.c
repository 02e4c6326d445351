#include "core/report/kind.h"

static const mv_report_kind *const kinds[] = {&mv_run_report, &mv_sweep_report, &mv_sample_report,
                                              &mv_train_report, &mv_validate_report};

mv_status mv_report_kind_of(const mv_saved_job *saved, const mv_report_kind **kind,
                            mv_error *error) {
    const bool capacity = strcmp(mv_text_at(saved->result, "mode"), "capacity") == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (strcmp(kinds[i]->job, saved->job) == 0) {
            *kind = kinds[i] == &mv_run_report && capacity ? &mv_capacity_report : kinds[i];
            return MV_OK;
        }
    }
    return mv_fail(error, MV_BAD_INPUT, "%s: this version has no report for the job '%s'",
                   saved->folder, saved->job);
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
    mv_overview_tile(&overview, "Time", mv_say_seconds, mv_real_at(saved->result, "seconds"));
    return overview;
}

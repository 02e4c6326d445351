#include "core/jobs/run/run.h"

static double share_of(const mv_progress *progress) {
    return progress->done / progress->total;
}

/* A stage that is over counts in full, however early it ended. */
static void add_stage(const mv_stage *stage, mv_progress *steps, mv_progress *evaluations) {
    const mv_rules *rules = stage->rules;
    const bool over = mv_stage_stop_reason(stage) != NULL;
    const bool in_turn = stage->turn.labelling > 0;
    const double total = (double)(in_turn ? mv_stage_labellings(stage) : rules->max_iterations);
    steps->unit = in_turn ? "labellings" : "iterations";
    steps->total += total;
    steps->done +=
        over ? total : (double)(in_turn ? stage->turn.labelling - 1 : stage->search->iterations);
    evaluations->total += (double)rules->budget;
    evaluations->done += (double)(over ? rules->budget : mv_stage_evaluations(stage));
}

static void describe_stage(const mv_stage *stage, char *text, size_t size) {
    const mv_best *best = &stage->search->best;
    if (stage->task->labelling_gap > 0) {
        snprintf(text, size, "%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " solved", stage->solved,
                 mv_stage_labellings(stage));
    } else if (best->found) {
        snprintf(text, size, "best fitness %.4g", best->fitness);
    } else {
        snprintf(text, size, "nothing usable yet");
    }
}

/* Shows whichever of the bound and the budgets is nearest to its end. */
void mv_run_show_progress(const mv_run *run) {
    mv_progress steps = {0}, evaluations = {.unit = "evaluations"};
    const mv_progress seconds = {
        .unit = "seconds", .done = mv_folder_seconds(run->folder), .total = run->seconds};
    const mv_stage *current = NULL;
    for (const mv_study *study = run->studies; study < run->studies + run->count; study++) {
        current = current ? current : mv_study_current(study);
        for (size_t i = 0; i < study->count; i++) {
            add_stage(&study->stages[i], &steps, &evaluations);
        }
    }
    if (!current) {
        return;
    }
    const bool counted = run->rules.budget < UINT64_MAX;
    mv_progress shown = counted && share_of(&evaluations) > share_of(&steps) ? evaluations : steps;
    shown = share_of(&seconds) > share_of(&shown) ? seconds : shown;
    char detail[64];
    describe_stage(current, detail, sizeof detail);
    shown.detail = detail;
    mv_runtime_progress(run->runtime, &shown);
}

#include "core/jobs/run/run.h"

static mv_progress further(mv_progress first, mv_progress second) {
    return second.done / second.total > first.done / first.total ? second : first;
}

/* Shows whichever of the bound and the budgets is nearest to its end. A stage that is over counts
 * in full, however early it ended. */
void mv_run_progress(mv_work *work) {
    const mv_run *run = (mv_run *)work;
    const mv_rules *rules = &run->rules;
    mv_progress steps = {0}, evaluations = {.unit = "evaluations"};
    mv_progress readings = {.unit = "readings", .total = (double)work->measurements};
    const mv_stage *current = NULL;
    char detail[64];
    for (const mv_study *study = run->studies; study < run->studies + run->count; study++) {
        current = current ? current : mv_study_current(study);
        readings.done += (double)study->allowance.used;
        for (const mv_stage *stage = study->stages; stage < study->stages + study->count; stage++) {
            const bool over = mv_stage_stop_reason(stage) != NULL;
            const mv_progress own = rules->goal->progress(stage, NULL, 0);
            steps.unit = own.unit;
            steps.total += own.total;
            steps.done += over ? own.total : own.done;
            evaluations.total += (double)rules->budget;
            evaluations.done += (double)(over ? rules->budget : mv_stage_evaluations(stage));
        }
    }
    if (!current) {
        return;
    }
    mv_progress shown = further(rules->budget < UINT64_MAX ? further(steps, evaluations) : steps,
                                (mv_progress){.unit = "seconds",
                                              .done = mv_folder_seconds(work->folder),
                                              .total = work->seconds});
    shown = work->measurements < UINT64_MAX ? further(shown, readings) : shown;
    rules->goal->progress(current, detail, sizeof detail);
    if (run->twin.given && !mv_stage_found(current)) {
        snprintf(detail, sizeof detail, "the twin is in round %" G_GUINT64_FORMAT,
                 run->twin.at.rounds + 1);
    }
    shown.detail = detail;
    mv_runtime_progress(work->runtime, &shown);
}

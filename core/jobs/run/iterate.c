/* A run's iterations, and the loop plugin that drives them. */
#include "core/device/bench_check.h"
#include "core/jobs/run/run.h"

#include <matevo/loop.h>

/* Each repeat gets an equal part of what the bench check has left of the budget. */
static void allot(mv_run *run) {
    const uint64_t budget = run->work.measurements,
                   checked = mv_bench_check_of(run->work.device)->readings;
    const uint64_t each =
        budget == UINT64_MAX ? budget : (budget - MIN(checked, budget)) / run->count;
    for (size_t i = 0; run->studies[run->count - 1].allowance.most != each; i++) {
        run->studies[i].allowance.most = each;
    }
}

const char *mv_run_stop_reason(mv_work *work) {
    mv_run *run = (mv_run *)work;
    allot(run);
    while (run->first_open < run->count && !mv_study_current(&run->studies[run->first_open])) {
        run->first_open++;
    }
    return run->first_open < run->count ? NULL : mv_study_stop_reason(mv_run_chosen(run));
}

mv_status mv_run_step(mv_work *work, mv_error *error) {
    mv_run *run = (mv_run *)work;
    const size_t end = mv_loop_of(run->loop)->lock_step ? run->count : run->first_open + 1;
    size_t requests = 0;
    for (size_t i = run->first_open; i < end; i++) {
        mv_stage *stage = run->stages[i] = mv_study_current(&run->studies[i]);
        if (i == run->first_open && run->cached != stage->task) {
            run->cached = stage->task;
            mv_device_cache(work->device, run->hasher, stage->task->train.volts,
                            stage->task->train.count, stage->task->layout.control_count);
        }
        if (stage) {
            MV_TRY(mv_stage_ask(stage, error));
            run->requests[requests] = stage->search->trial.request;
            requests += !stage->search->exhausted;
        }
    }
    MV_TRY(mv_device_evaluate(work->device, run->requests, requests, error));
    for (size_t i = run->first_open; i < end; i++) {
        MV_TRY(run->stages[i] ? mv_study_tell(&run->studies[i], run->stages[i], error) : MV_OK);
    }
    return MV_OK;
}

static bool condition(void *work) {
    return mv_work_remains(work);
}

static mv_status body(void *work, mv_error *error) {
    return mv_work_remains(work) ? mv_work_step(work, error) : MV_OK;
}

static mv_status observe(void *work, bool save, mv_error *error) {
    return mv_work_observe(work, save, error);
}

/* The bound is that of one search, so a study of many searches takes the loop many times. */
mv_status mv_run_drive(mv_work *work, mv_error *error) {
    const mv_run *run = (mv_run *)work;
    mv_loop_work loop = {.size = sizeof loop,
                         .state = work,
                         .condition = condition,
                         .body = body,
                         .observe = observe};
    for (int64_t done = 0; done == loop.max_iterations && mv_work_remains(work);) {
        const uint64_t bound = run->rules.max_iterations;
        const uint64_t used = mv_study_current(&run->studies[run->first_open])->search->iterations;
        loop.max_iterations = (int64_t)(used < bound ? bound - used : bound);
        MV_TRY(mv_loop_run(run->loop, &loop, &done, error));
        MV_TRY(mv_work_observe(work, false, error));
    }
    return MV_OK;
}

/* A search that ran out of time has not yet met its held-out points. */
mv_status mv_run_conclude(mv_work *work, mv_error *error) {
    const mv_run *run = (mv_run *)work;
    for (const mv_study *study = run->studies; study < run->studies + run->count; study++) {
        const mv_goal *goal = run->rules.goal;
        mv_stage *stage = goal->rivals ? goal->standing(study).stage : study->stages;
        for (const mv_stage *end = stage + (goal->rivals ? 1 : study->count); stage < end;
             stage++) {
            MV_TRY(mv_search_conclude(stage->search, &stage->search->best, error));
            MV_TRY(mv_search_conclude(stage->search, mv_stage_best(stage), error));
        }
    }
    return MV_OK;
}

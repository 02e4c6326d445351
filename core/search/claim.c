/* A search only makes claims. This has them tried, and measures the figures that it ends with. */
#include "core/search/genome_reader.h"
#include "core/search/search.h"

/* A claim may take so many readings of each point, or a part of what the search has taken. So one
 * that is close waits until a better has been sought for a while. */
enum { USUAL_PASSES = 40, PART_OF_SEARCH = 2, YIELD_DRAWS = 2000, COUNTED_READINGS = 3000 };

/* An accuracy on the training points this far below the goal is still worth trying on others. */
static const double ACCURACY_SLACK = 0.03;

static mv_requirements figures_of(const mv_search *search, const mv_solution *solution,
                                  double accuracy) {
    return (mv_requirements){solution->quality.correlation, solution->quality.gap,
                             search->experiment->direction * solution->fitness, accuracy,
                             solution->confirmed.volts};
}

bool mv_search_meets(const mv_search *search, const mv_solution *solution,
                     const mv_requirements *required) {
    const mv_requirements exact =
        figures_of(search, solution, solution->shares[mv_task_judged_share(search->task)].accuracy);
    return solution->found && mv_requirements_any(required) &&
           mv_requirements_met(required, search->problem.noisy ? &solution->confirmed : &exact);
}

bool mv_search_claims(const mv_search *search, const mv_solution *solution,
                      const mv_requirements *required) {
    const double accuracy = solution->quality.threshold.accuracy;
    const bool held_out = search->task->validation.count > 0;
    mv_requirements seeming = figures_of(search, solution,
                                         !held_out               ? accuracy
                                         : search->problem.noisy ? accuracy + ACCURACY_SLACK
                                                                 : 1);
    seeming.volts =
        accuracy >= fmin(required->accuracy, 1) ? fmin(solution->tolerance, INFINITY) : NAN;
    const bool vouched =
        solution->vouched && search->problem.noisy && solution->verdict.answer == MV_UNTRIED;
    return solution->found && mv_requirements_any(required) &&
           (vouched || mv_requirements_met(required, &seeming));
}

static uint64_t readings_worth_taking(const mv_search *search, const mv_requirements *required) {
    const uint64_t passes = MAX(USUAL_PASSES, search->evaluations / PART_OF_SEARCH);
    return (passes + (isnan(required->volts) ? 0 : YIELD_DRAWS)) * search->points.count +
           (isnan(required->accuracy) ? 0 : COUNTED_READINGS);
}

/* The verdict's means replace those that chose the solution, which luck may have flattered; but not
 * if a threshold was part of the claim, as they would move it. */
static mv_status try_claim(mv_search *search, mv_solution *solution, const mv_points *points,
                           const mv_requirements *required, mv_error *error) {
    const uint64_t evaluations = search->budget - MIN(search->evaluations, search->budget);
    const uint64_t affordable =
        MIN(mv_search_readings_left(search), MIN(evaluations, UINT32_MAX) * points->count);
    const uint64_t worth = readings_worth_taking(search, required),
                   number = ++search->allowance->claims;
    const bool keeps_threshold = !isnan(required->accuracy) || !isnan(required->volts);
    const mv_claim claim = {.points = points,
                            .judged = search->task->validation.count > 0 ? &search->task->validation
                                                                         : points,
                            .required = *required,
                            .risk = mv_claim_risk(number),
                            .most = MIN(worth, affordable),
                            .means = keeps_threshold ? NULL : solution->outputs,
                            .spreads = solution->outputs_std};
    g_auto(mv_genome_reader) reader;
    mv_genome_reader_init(&reader, search->experiment, solution->controls, points,
                          solution->outputs, search->seed, "verdict", number);
    mv_verdict verdict;
    MV_TRY(mv_verdict_reach(&reader.base, &claim, &verdict, error));
    solution->verdict = verdict;
    solution->found = !reader.barred;
    search->allowance->used += verdict.readings;
    search->evaluations += (verdict.readings + points->count - 1) / points->count;
    solution->retry_at = affordable < worth && verdict.answer == MV_UNDECIDED
                             ? search->evaluations + 1
                             : 2 * search->evaluations;
    if (verdict.answer == MV_HOLDS) {
        mv_requirements_join(&solution->confirmed, required);
        solution->retry_at = 0;
    }
    if (search->claimer && !keeps_threshold && isfinite(verdict.noise)) {
        solution->times = verdict.readings / points->count;
        MV_TRY(reader.base.score(&reader.base, points, 1, solution->outputs, &solution->fitness,
                                 error));
        solution->fitness *= search->experiment->direction;
    }
    const bool refused =
        verdict.answer == MV_FAILS || (verdict.answer == MV_UNDECIDED && affordable >= worth);
    if (refused && solution->tolerance >= required->volts) {
        solution->tolerance = nextafter(required->volts, 0);
    }
    mv_solution_assess(solution, search->experiment, points);
    search->revision++;
    return MV_OK;
}

mv_status mv_search_confirm(mv_search *search, mv_solution *solution, const mv_points *points,
                            const mv_requirements *required, mv_error *error) {
    if (search->evaluations < solution->retry_at || mv_search_meets(search, solution, required) ||
        !mv_search_claims(search, solution, required)) {
        return MV_OK;
    }
    if (search->problem.noisy) {
        return try_claim(search, solution, points, required, error);
    }
    MV_TRY(isnan(required->accuracy) ? MV_OK : mv_search_conclude(search, solution, error));
    mv_requirements steady = *required;
    steady.volts = NAN;
    const bool only_yield_left =
        !isnan(required->volts) &&
        (!mv_requirements_any(&steady) || mv_search_meets(search, solution, &steady));
    return only_yield_left ? try_claim(search, solution, points, required, error) : MV_OK;
}

uint64_t mv_search_conclusion_cost(const mv_search *search) {
    const bool noisy = search->problem.noisy;
    uint64_t cost = 0;
    for (mv_share share = noisy ? MV_TRAINING : MV_VALIDATION;
         search->task->train.targets && share < MV_SHARES; share++) {
        cost += mv_figures_cost(search->task, share, noisy);
    }
    return cost;
}

mv_status mv_search_conclude(mv_search *search, mv_solution *solution, mv_error *error) {
    const mv_task *task = search->task;
    mv_allowance *allowance = search->allowance;
    const uint64_t cost = mv_search_conclusion_cost(search);
    if (!solution->found || solution->readings->len > 0 || !task->train.targets ||
        allowance->used + cost > allowance->most) {
        return MV_OK;
    }
    g_auto(mv_genome_reader) reader;
    mv_genome_reader_init(&reader, search->experiment, solution->controls, &task->train,
                          solution->outputs, search->seed, "conclusion", solution->evaluation);
    const size_t size = mv_task_rows(task) * reader.base.decoder.width;
    g_autofree double *readings = g_new(double, size);
    mv_figures shares[MV_SHARES];
    for (mv_share share = MV_TRAINING; share < MV_SHARES; share++) {
        if (share == MV_TRAINING && !reader.base.noisy) {
            shares[share] =
                mv_figures_take(&reader.base.decoder, task, share, solution->outputs, readings);
        } else {
            MV_TRY(mv_figures_measure(&reader.base, task, share, readings, &shares[share], error));
        }
    }
    allowance->used += cost;
    memcpy(solution->shares, shares, sizeof shares);
    g_array_append_vals(solution->readings, readings, (guint)size);
    solution->concluded = true;
    return MV_OK;
}

/* One noisy reading does not outweigh the optimizer's word, so the claim stands whatever it says.
 */
mv_status mv_search_examine(mv_search *search, mv_solution *solution, const mv_points *points,
                            mv_error *error) {
    mv_trial *trial = &search->aside;
    MV_TRY(mv_trial_prepare(trial, search->experiment, points, 1, solution->controls,
                            search->evaluations++, error));
    trial->request.seed = search->seed;
    search->allowance->used += points->count;
    MV_TRY(mv_trial_run(trial, search->experiment, error));
    solution->found = trial->usable[0];
    solution->fitness = trial->fitness[0];
    solution->vouched = true;
    memcpy(solution->outputs, trial->outputs, solution->output_count * sizeof(double));
    mv_solution_assess(solution, search->experiment, points);
    return MV_OK;
}

/* Chooses a search's best genome. On a noisy device a genome is judged by readings taken after it
 * was picked, and the best is measured again from time to time, so luck does not last. */
#include "core/search/search.h"

enum { RECHECK_EVERY = 10, STANDARD_ERRORS = 3 };

/* Added to the seed, so that readings on other points have noise of their own. */
#define VALIDATION_NOISE UINT64_C(0x243f6a8885a308d3)

static size_t usual_remeasures(const mv_search *search) {
    const mv_value *device = mv_get(mv_config_root(search->experiment->config), "device");
    return search->problem.noisy && search->points.targets && !search->once
               ? mv_get_size(device, "remeasure")
               : 0;
}

size_t mv_search_remeasures(const mv_search *search) {
    return search->claimer ? 0 : usual_remeasures(search);
}

static mv_status run_aside(mv_search *search, const mv_points *points, size_t genomes,
                           const double *controls, uint64_t evaluation, uint64_t noise,
                           mv_error *error) {
    MV_TRY(mv_trial_prepare(&search->aside, search->experiment, points, genomes, controls,
                            evaluation, error));
    search->aside.request.seed = search->seed + noise;
    search->allowance->used += genomes * points->count;
    return mv_trial_run(&search->aside, search->experiment, error);
}

static void assess(mv_search *search) {
    search->revision++;
    if (search->best.found) {
        mv_solution_assess(&search->best, search->experiment, &search->points);
    }
}

static double gap_of(mv_search *search, const double *outputs) {
    const mv_points *points = &search->points;
    return mv_experiment_assess(search->experiment, points->count, points->targets, outputs).gap;
}

/* The gap of the mean outputs, less what noise could have added to a difference of two. */
static double sure_gap(mv_search *search, const mv_solution *best) {
    double variance = 0;
    for (size_t i = 0; best->times > 1 && i < best->output_count; i++) {
        variance += best->outputs_std[i] * best->outputs_std[i] / (double)best->output_count;
    }
    return gap_of(search, best->outputs) -
           STANDARD_ERRORS * sqrt(2 * variance / (double)best->times);
}

static double validation_score(const mv_search *search, size_t genome) {
    return search->experiment->direction * search->aside.fitness[genome];
}

static mv_status remeasure(mv_search *search, mv_solution *best, size_t times, mv_error *error) {
    const size_t size = best->control_count * sizeof(double);
    MV_TRY(mv_buffer_reserve(&search->copies, times, size, error));
    for (size_t i = 0; i < times; i++) {
        memcpy((char *)search->copies.data + i * size, best->controls, size);
    }
    const uint64_t evaluation = search->evaluations;
    MV_TRY(run_aside(search, &search->points, times, search->copies.data, evaluation, 0, error));
    search->evaluations += times;
    mv_solution_average(best, &search->aside);
    if (best->found && search->by_gap) {
        best->priority = sure_gap(search, best);
    } else if (best->found && !isnan(best->priority)) {
        MV_TRY(run_aside(search, &search->task->validation, 1, best->controls, evaluation,
                         VALIDATION_NOISE, error));
        best->priority = validation_score(search, 0);
    }
    return MV_OK;
}

/* Leaves the trial's top genome in `challenger`. */
static mv_status nominate(mv_search *search, mv_error *error) {
    const mv_trial *trial = &search->trial;
    const mv_batch *batch = &trial->request.batch;
    const bool validate = (search->ask.flags & MV_ASK_VALIDATE) && search->problem.validation;
    if (validate) {
        MV_TRY(run_aside(search, &search->task->validation, batch->genomes, batch->controls,
                         batch->first_evaluation, VALIDATION_NOISE, error));
    }
    mv_solution top = {0}, next = {.shares[MV_VALIDATION].accuracy = NAN};
    size_t chosen = 0;
    for (size_t i = 0; i < batch->genomes; i++) {
        next.found = trial->usable[i];
        next.fitness = trial->fitness[i];
        next.tolerance = mv_search_tolerance(search, i);
        next.priority = validate ? validation_score(search, i) : NAN;
        if (search->by_gap && next.found) {
            next.priority = gap_of(search, trial->outputs + i * search->best.output_count);
        }
        if (mv_solution_beats(&next, &top, search->experiment->direction)) {
            top = next;
            chosen = i;
        }
    }
    mv_solution_take(&search->challenger, trial, chosen, top.priority);
    search->challenger.found = top.found;
    search->challenger.tolerance = top.tolerance;
    return MV_OK;
}

static mv_status challenge(mv_search *search, mv_error *error) {
    mv_solution *challenger = &search->challenger, *best = &search->best;
    const mv_direction direction = search->experiment->direction;
    MV_TRY(nominate(search, error));
    const bool in_doubt =
        search->problem.noisy && best->found && best->vouched && best->verdict.answer != MV_FAILS;
    if (in_doubt || !mv_solution_beats(challenger, best, direction)) {
        return MV_OK;
    }
    const size_t wanted = mv_search_remeasures(search);
    const size_t times = MIN(wanted, search->budget - search->evaluations);
    if (times < wanted && search->by_gap) {
        return MV_OK;
    }
    if (wanted > 0 && best->found &&
        (times < wanted ||
         memcmp(challenger->controls, best->controls, best->control_count * sizeof(double)) == 0)) {
        return MV_OK;
    }
    if (times > 0) {
        MV_TRY(remeasure(search, challenger, times, error));
    }
    if (mv_solution_beats(challenger, best, direction)) {
        mv_solution_copy(best, challenger);
        assess(search);
    }
    return MV_OK;
}

/* Hardware gives NaN for a point that has drawn too much current, however well it read before. */
static void drop_harmful_best(mv_search *search) {
    const mv_batch *batch = &search->trial.request.batch;
    const size_t outputs = batch->points * search->problem.readouts;
    mv_solution *best = &search->best;
    for (size_t i = 0; best->found && i < batch->genomes * outputs; i++) {
        if (isnan(search->trial.outputs[i]) &&
            memcmp(batch->controls + i / outputs * best->control_count, best->controls,
                   best->control_count * sizeof(double)) == 0) {
            best->found = false;
            assess(search);
        }
    }
}

mv_status mv_search_choose(mv_search *search, mv_error *error) {
    if (mv_device_is_hardware(search->experiment->device)) {
        drop_harmful_best(search);
    }
    const bool due = search->problem.noisy && (search->iterations + 1) % RECHECK_EVERY == 0;
    const size_t times = due && search->best.found ? mv_search_remeasures(search) : 0;
    if (times > 0 && times <= search->budget - search->evaluations) {
        MV_TRY(remeasure(search, &search->best, times, error));
        assess(search);
    }
    return search->ask.subset ? MV_OK : challenge(search, error);
}

/* A threshold that is part of the claim is fitted to several readings. */
mv_status mv_search_take_claim(mv_search *search, mv_error *error) {
    const mv_trial *trial = &search->trial;
    mv_solution *best = &search->best;
    size_t genome = 0;
    search->claimed = search->claimer && search->claimer->claim(search->optimizer->self, &genome) &&
                      !search->ask.subset && genome < trial->request.batch.genomes &&
                      trial->usable[genome];
    if (!search->claimed) {
        return MV_OK;
    }
    mv_solution_take(best, trial, genome,
                     search->by_gap ? gap_of(search, trial->outputs + genome * best->output_count)
                                    : NAN);
    best->tolerance = mv_search_tolerance(search, genome);
    best->vouched = true;
    const bool has_threshold = !isnan(search->required.accuracy) || !isnan(search->required.volts);
    const size_t times =
        MIN(has_threshold ? usual_remeasures(search) : 0, search->budget - search->evaluations);
    MV_TRY(times > 0 ? remeasure(search, best, times, error) : MV_OK);
    assess(search);
    return MV_OK;
}

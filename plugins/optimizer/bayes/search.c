#include "search.h"

#include "common/plugin_support/genomes.h"

enum { FEWEST_INITIAL = 3, MOST_INITIAL = 12, KNOWN_NOISE_FREEDOM = 12 };

#define LARGEST_OUTPUT 1e100
#define OVERSHOOT                                                                                  \
    0.2 /* a clipped output is taken to lie this share of its size beyond its limit                \
         */

/* A verdict needs about so many standard errors. A claim is made once it would take the first
 * number of passes over the points, and the second for each step so far. */
#define SURE_ERRORS 5.0
#define FIRST_PASSES 12
#define PASSES_A_STEP 0.7
#define LUCK 0.3 /* standard errors by which a reading that is claimed may flatter */

/* The model compresses outputs above their usual size, or above so many times the goal's gap; but
 * none that lie within so many deviations of the noise. */
#define HIGHEST_KNEE 6.0
#define KNEE_OF_NOISE 5.0
#define BOLDNESS 1.3 /* times the model's uncertainty, and more while the search stalls */
/* The share of a margin's shortfall that a step should make up. Noise would hide a small gain. */
#define AMBITION 0.2
#define AMBITION_UNDER_NOISE 0.5
#define AMPLE_MARGIN 0.05
#define MORE_CAUTION 1.03 /* of robustness, after each refusal */

void search_init(bayes_search *search, const mv_setup *setup) {
    const size_t controls = setup->problem->control_count,
                 initial = mv_get_size(setup->options, "initial");
    const size_t draws =
        2 * CLAMP(128 / (setup->problem->points * setup->problem->readouts), 4, 12);
    merit_init(&search->merit, setup->problem, draws);
    const mv_problem *problem = search->problem = &search->merit.problem;
    bayes_memory *memory = &search->memory;
    memory_init(memory, controls, problem->score ? problem->points : 1,
                problem->score ? problem->readouts : 1, mv_get_size(setup->options, "memory"));
    if (problem->score && problem->noise_std > 0.0) {
        memory->freedom = KNOWN_NOISE_FREEDOM;
        memory->squares = memory->freedom * problem->noise_std * problem->noise_std;
    }
    model_init(&search->model, memory, draws);
    g_autofree double *start = problem->start ? g_new(double, controls) : NULL;
    if (start) {
        mv_genomes_locate(problem, problem->start, start);
    }
    region_init(&search->region, controls, start);
    search->random = mv_random_stream(setup->host, setup->seed, "bayes");
    planner_init(&search->planner, &search->model, &search->merit, &search->random,
                 mv_get_size(setup->options, "candidates"));
    search->initial = initial ? initial
                      : start ? FEWEST_INITIAL
                              : CLAMP(controls, FEWEST_INITIAL, MOST_INITIAL);
    search->tolerance = problem->robust_volts;
    search->outputs = g_new(double, memory->width);
    search->merits = g_new0(double, memory->room);
    search->leaders = g_new(mv_keyed, memory->room);
}

void search_clear(bayes_search *search) {
    planner_clear(&search->planner);
    region_clear(&search->region);
    model_clear(&search->model);
    memory_clear(&search->memory);
    merit_clear(&search->merit);
    g_free(search->outputs);
    g_free(search->merits);
    g_free(search->leaders);
}

void search_transfer(bayes_search *search, mv_state *state) {
    MV_STATE_FIELD(state, search->random.position);
    MV_STATE_FIELD(state, search->steps);
    MV_STATE_FIELD(state, search->quiet_until);
    MV_STATE_FIELD(state, search->tolerance);
    MV_STATE_FIELD(state, search->merit.knee);
    MV_STATE_ARRAY(state, search->model.scales, search->memory.controls);
    MV_STATE_FIELD(state, search->model.roughness);
    region_transfer(&search->region, state);
    memory_transfer(&search->memory, state);
}

static bool fit(bayes_search *search, bool close) {
    bayes_merit *merit = &search->merit;
    merit->room = SURE_ERRORS * memory_noise(&search->memory) /
                  sqrt(FIRST_PASSES + PASSES_A_STEP * (double)search->steps);
    const double gap = merit->by_margin ? search->problem->goal_gap : 0.0;
    const double usual = model_usual_size(&search->model);
    merit->knee = gap > 0.0 ? gap + merit->room : usual;
    const double lowest = merit->knee / 4.0 + KNEE_OF_NOISE * memory_noise(&search->memory);
    return model_fit(&search->model, fmax(lowest, fmin(usual, HIGHEST_KNEE * merit->knee)), close);
}

/* Rates every observation, counts the leaders, and finds the best of all. */
static mv_status rank(bayes_search *search, size_t *count, size_t *best, mv_error *error) {
    for (size_t i = 0; i < memory_count(&search->memory); i++) {
        const observation *seen = memory_at(&search->memory, i);
        double *merit = &search->merits[i];
        model_smooth(&search->model, i, search->outputs);
        MV_TRY(merit_rate(&search->merit, seen->position, model_robust_gap(&search->model, i), 1,
                          search->outputs, merit, error));
        *merit = seen->usable && isfinite(*merit) ? *merit : -INFINITY;
        *best = *merit > search->merits[*best] ? i : *best;
        search->leaders[*count] = (mv_keyed){-*merit, i};
        *count += isfinite(*merit) && region_holds(&search->region, seen->position);
    }
    mv_sort_keyed(search->leaders, *count);
    return MV_OK;
}

/* The model is fitted. Robustness is the caller's to check. */
static mv_status seems_to_meet(bayes_search *search, size_t index, bool *met, mv_error *error) {
    const observation *seen = memory_at(&search->memory, index);
    *met = seen->usable && search->steps >= search->quiet_until;
    if (*met) {
        model_smooth(&search->model, index, search->outputs);
        MV_TRY(merit_meets(&search->merit, seen->position, search->outputs,
                           search->merit.room +
                               LUCK * memory_noise(&search->memory) / sqrt(seen->readings),
                           met, error));
    }
    return MV_OK;
}

static bool knows_noise(const bayes_search *search) {
    return !search->problem->noisy || search->memory.points < 2 || search->memory.freedom > 0.0;
}

/* The best is measured again to learn the noise, or because only the latest genome can be claimed.
 */
static mv_status wants_repeat(bayes_search *search, size_t best, bool *wanted, mv_error *error) {
    const observation *seen = memory_at(&search->memory, best);
    const bool due = seen->step + 2 < search->steps &&
                     (search->problem->noisy || seen->readings < 2.0) &&
                     (search->tolerance == 0.0 || search->merits[best] >= 0.0);
    *wanted = !knows_noise(search) && isfinite(search->merits[best]);
    return !*wanted && due ? seems_to_meet(search, best, wanted, error) : MV_OK;
}

static mv_status plan(bayes_search *search, size_t leaders, double *position, mv_error *error) {
    const double best = -search->leaders->key, lead = best + search->leaders[leaders / 4].key;
    bayes_brief brief = {.region = &search->region,
                         .leaders = search->leaders,
                         .leader_count = leaders,
                         .bar = best,
                         .ceiling = INFINITY,
                         .softness = 0.01 * lead + 1e-9 * fabs(best) + 1e-100,
                         .boldness = BOLDNESS * (1.0 + 0.05 * (double)search->region.stalled)};
    if (!search->merit.by_score) {
        const double ambition = search->merit.room > 0.0 ? AMBITION_UNDER_NOISE : AMBITION;
        brief.bar = best - fmin(best, 0.0) * ambition / (search->region.radius > 0.0 ? 2.0 : 1.0);
        brief.ceiling = fmax(best, 0.0) + AMPLE_MARGIN;
        brief.softness = 0.01;
    }
    MV_TRY(planner_plan(&search->planner, &brief, position, error));
    if (search->region.radius == 0.0) {
        model_learn(&search->model);
    }
    return MV_OK;
}

mv_status search_propose(bayes_search *search, double *position, mv_error *error) {
    bayes_memory *memory = &search->memory;
    size_t leaders = 0, best = 0;
    bool again = false;
    memset(search->merits, 0, memory->room * sizeof *search->merits);
    const bool close = search->region.radius > 0.0;
    if (close) {
        memory_sort(memory, search->region.box, search->model.scales);
    }
    if (fit(search, close)) {
        MV_TRY(rank(search, &leaders, &best, error));
        MV_TRY(wants_repeat(search, best, &again, error));
    }
    if (again) {
        memcpy(position, memory_at(memory, best)->position, memory->controls * sizeof *position);
        return MV_OK;
    }
    if (search->problem->start && search->steps == 0) {
        mv_genomes_locate(search->problem, search->problem->start, position);
    } else if (leaders > 0 && search->steps >= search->initial) {
        MV_TRY(plan(search, leaders, position, error));
    } else {
        region_draw(&search->region, &search->random, position);
        mv_genomes_snap(search->problem, position);
    }
    const region_news news = {
        .top = leaders > 0 ? -search->leaders->key : -INFINITY,
        .best = memory_count(memory) > 0 ? search->merits[best] : -INFINITY,
        .position = memory_count(memory) > 0 ? memory_at(memory, best)->position : position,
        .scales = search->model.scales,
        .margins = !search->merit.by_score};
    region_step(&search->region, &news, &search->random);
    if (memory_count(memory) == memory->room && memory_find(memory, position) == memory->room) {
        memory_make_room(memory, search->model.scales, search->merits, search->steps);
    }
    return MV_OK;
}

static double lowest_output(const bayes_memory *memory) {
    double lowest = memory_count(memory) > 0 ? INFINITY : 0.0;
    for (size_t i = 0; i < memory_count(memory); i++) {
        lowest = fmin(lowest, *memory_outputs(memory, i));
    }
    return lowest;
}

/* What the model learns of a genome. Outputs that are no numbers count as flat, and where the score
 * stands in for them, as the worst so far. */
static void read_outputs(bayes_search *search, const mv_tell *results) {
    const mv_problem *problem = search->problem;
    const double *given = problem->score ? results->outputs : results->scores;
    const mv_range limits =
        problem->score && problem->clipping ? *problem->clipping : (mv_range){-INFINITY, INFINITY};
    bool known = problem->score || results->usable[0];
    for (size_t i = 0; i < search->memory.width; i++) {
        known = known && fabs(given[i]) < LARGEST_OUTPUT;
    }
    for (size_t i = 0; i < search->memory.width; i++) {
        const double beyond = (given[i] >= limits.high) - (given[i] <= limits.low);
        search->outputs[i] = known            ? given[i] + beyond * OVERSHOOT * fabs(given[i])
                             : problem->score ? 0.0
                                              : lowest_output(&search->memory);
    }
}

mv_status search_learn(bayes_search *search, const double *position, const mv_tell *results,
                       bool *claim, mv_error *error) {
    read_outputs(search, results);
    const size_t index =
        memory_add(&search->memory, position, search->outputs, 1.0, search->steps++);
    observation *seen = memory_at(&search->memory, index);
    seen->usable = seen->usable && results->usable[0];
    const double tolerance = tolerance_of(results, 0);
    if (tolerance > 0.0) {
        const double gap =
            merit_gap(&search->merit, search->outputs) * search->tolerance / tolerance;
        seen->robust_gap = search->problem->noisy ? gap : fmax(gap, seen->robust_gap);
    }
    *claim = knows_noise(search) && (search->tolerance == 0.0 || tolerance >= search->tolerance);
    MV_TRY(*claim ? merit_meets(&search->merit, position, memory_outputs(&search->memory, index),
                                0.0, claim, error)
                  : MV_OK);
    *claim = *claim && fit(search, false);
    return *claim ? seems_to_meet(search, index, claim, error) : MV_OK;
}

void search_refuse(bayes_search *search, const double *position, const double *outputs,
                   double readings) {
    bayes_memory *memory = &search->memory;
    const size_t index = memory_find(memory, position);
    search->quiet_until = search->steps + 2 + search->steps / 10;
    search->tolerance *= MORE_CAUTION;
    for (size_t i = 0; i < memory_count(memory); i++) {
        memory_at(memory, i)->robust_gap *= MORE_CAUTION;
    }
    if (index < memory_count(memory) && outputs && readings > 0.0) {
        memory_add(memory, position, outputs, readings, search->steps - 1);
    }
    if (index < memory_count(memory) && search->tolerance > 0.0) {
        memory_at(memory, index)->robust_gap =
            MORE_CAUTION * merit_gap(&search->merit, memory_outputs(memory, index));
    }
}

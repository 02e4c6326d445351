/* CMA-ES, restarted with twice the population whenever it stops improving (IPOP). */
#include "common/plugin_support/genomes.h"
#include "distribution.h"
#include <glib.h>

enum { MAX_GROWTH = 16 };
#define BEND 0.05       /* the share of a range, at each end, over which `fold` curves */
#define NEAR_START 0.15 /* of `sigma`, around an earlier solution */

typedef struct cmaes {
    const mv_problem *problem;
    cma_distribution cma;
    size_t largest_population;
    double first_step, tolerance;
    mv_random random;
    uint64_t restarts_left;
    bool finished;
    double best;      /* the score at the last improvement since the restart */
    uint64_t stalled; /* generations since then */
    double *controls;
    mv_keyed *ranking;
} cmaes;

static const mv_option options[] = {
    {"population", MV_OPTION_INT,
     "genomes in a generation before the first restart; without it, 4 + 3 ln(controls)", .min = 2,
     .max = 10000},
    {"sigma", MV_OPTION_REAL, "first standard deviation, as a share of each range",
     .fallback = "0.3", .max = 1, .above_min = true},
    {"start", MV_OPTION_REAL, "first mean, one voltage a control; without it, the ranges' middles",
     .unit = "V", .list_depth = 1},
    {"restarts", MV_OPTION_INT, "restarts after which the search ends; without it, no limit",
     .max = INFINITY},
    {"tolerance", MV_OPTION_REAL,
     "a gain below this share of the best score does not put off a restart", .fallback = "1e-4",
     .max = 1},
    {0},
};

/* Maps any number into [0, 1] by reflection, rounding off the corners so that an optimum at the end
 * of a range is a smooth one. The distribution itself never meets a bound. */
static double fold(double value) {
    const double inside = fabs(remainder(value + BEND, 2.0 + 4.0 * BEND));
    const double from_end = fmin(inside, 1.0 + 2.0 * BEND - inside);
    if (from_end >= 2.0 * BEND) {
        return inside - BEND;
    }
    const double bent = from_end * from_end / (4.0 * BEND);
    return inside < 0.5 ? bent : 1.0 - bent;
}

static double unfold(double position) {
    const double from_end = fmin(position, 1.0 - position);
    const double straight = from_end >= BEND ? from_end : sqrt(4.0 * BEND * from_end) - BEND;
    return position < 0.5 ? straight : 1.0 - straight;
}

static void start_run(cmaes *search, size_t population, double step) {
    cma_start(&search->cma, population, step);
    search->best = -INFINITY;
    search->stalled = 0;
}

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    const mv_problem *problem = setup->problem;
    const size_t controls = problem->control_count;
    size_t population = mv_get_size(setup->options, "population");
    population = population ? population : 4 + (size_t)(3.0 * log((double)controls));
    const mv_value *restarts = mv_get(setup->options, "restarts");
    const size_t largest = MAX_GROWTH * population;
    cmaes *search = *self = g_new(cmaes, 1);
    *search = (cmaes){.problem = problem,
                      .largest_population = largest,
                      .first_step = mv_get_real(setup->options, "sigma"),
                      .tolerance = mv_get_real(setup->options, "tolerance"),
                      .random = mv_random_stream(setup->host, setup->seed, "cmaes"),
                      .restarts_left = restarts ? (uint64_t)restarts->integer : UINT64_MAX,
                      .controls = g_new(double, (largest * controls)),
                      .ranking = g_new(mv_keyed, largest)};
    cma_init(&search->cma, controls, largest);
    const mv_value *start = mv_get(setup->options, "start");
    if (start) {
        MV_TRY(mv_genomes_read(problem, start, search->cma.mean, error));
    }
    const double *earlier = start ? NULL : mv_problem_start(problem);
    if (earlier) {
        mv_genomes_locate(problem, earlier, search->cma.mean);
    }
    for (size_t i = 0; i < controls; i++) {
        search->cma.mean[i] = start || earlier ? unfold(search->cma.mean[i]) : 0.5;
    }
    start_run(search, population, search->first_step * (earlier ? NEAR_START : 1.0));
    return MV_OK;
}

static void destroy(void *self) {
    cmaes *search = self;
    cma_clear(&search->cma);
    g_free(search->controls);
    g_free(search->ranking);
    g_free(search);
}

static mv_status ask(void *self, mv_ask *request, mv_error *error) {
    (void)error;
    cmaes *search = self;
    if (search->finished) {
        request->genomes = 0;
        return MV_OK;
    }
    cma_sample(&search->cma, &search->random, search->controls);
    for (size_t i = 0; i < search->cma.population * search->cma.size; i++) {
        search->controls[i] = fold(search->controls[i]);
    }
    mv_genomes_place(search->problem, search->controls, search->cma.population, search->controls);
    request->genomes = search->cma.population;
    request->controls = search->controls;
    return MV_OK;
}

static bool has_stalled(cmaes *search, double score) {
    if (mv_score_improves(score, search->best, search->tolerance)) {
        search->best = score;
        search->stalled = 0;
    }
    return ++search->stalled > 10 + 60 * search->cma.size / search->cma.population;
}

static void restart(cmaes *search) {
    search->finished = search->restarts_left-- == 0;
    for (size_t i = 0; i < search->cma.size; i++) {
        search->cma.mean[i] = mv_random_uniform(&search->random);
    }
    start_run(search, MIN(2 * search->cma.population, search->largest_population),
              search->first_step);
}

static mv_status tell(void *self, const mv_tell *results, mv_error *error) {
    (void)error;
    cmaes *search = self;
    mv_genomes_rank(results, search->ranking);
    if (has_stalled(search, -search->ranking[0].key) ||
        !cma_update(&search->cma, search->ranking)) {
        restart(search);
    }
    return MV_OK;
}

static void transfer(void *self, mv_state *state) {
    cmaes *search = self;
    uint8_t finished = search->finished;
    mv_state_version(state, 1);
    MV_STATE_FIELD(state, search->random.position);
    MV_STATE_FIELD(state, search->restarts_left);
    MV_STATE_FIELD(state, finished);
    MV_STATE_FIELD(state, search->best);
    MV_STATE_FIELD(state, search->stalled);
    search->finished = finished;
    cma_transfer(&search->cma, search->largest_population, state);
}

static const mv_optimizer_ops ops = {sizeof ops, ask, tell};
static const mv_state_extension saved_state = {transfer};
static const mv_bound_extension bound = {200};
static const mv_extension extensions[] = {
    {MV_STATE_EXTENSION, &saved_state}, {MV_BOUND_EXTENSION, &bound}, {0}};

MV_PLUGIN(.kind = MV_OPTIMIZER, .name = "cmaes",
          .help = "covariance matrix adaptation, with restarts", .options = options,
          .create = create, .destroy = destroy, .ops = &ops, .extensions = extensions);

/* Uniform random search: the baseline that any other optimizer should beat. */
#include "common/plugin_support/genomes.h"
#include <matevo/state.h>
#include <stdlib.h>

typedef struct random_search {
    const mv_problem *problem;
    mv_random random;
    size_t population;
    double controls[];
} random_search;

static const mv_option options[] = {
    {"population", MV_OPTION_INT, "genomes drawn in each iteration", .fallback = "26", .min = 1,
     .max = MV_MAX_GENOMES},
    {0},
};

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    const size_t population = mv_get_size(setup->options, "population");
    const size_t genes = population * setup->problem->control_count;
    random_search *search = malloc(sizeof *search + genes * sizeof *search->controls);
    if (!search) {
        return mv_fail_memory(error);
    }
    search->problem = setup->problem;
    search->random = mv_random_stream(setup->host, setup->seed, "random search");
    search->population = population;
    *self = search;
    return MV_OK;
}

static mv_status ask(void *self, mv_ask *request, mv_error *error) {
    (void)error;
    random_search *search = self;
    mv_genomes_draw(search->problem, &search->random, search->population, search->controls);
    if (mv_problem_start(search->problem)) {
        mv_genomes_near_start(search->problem, &search->random, search->population / 2,
                              search->controls);
        mv_genomes_place(search->problem, search->controls, search->population / 2,
                         search->controls);
    }
    request->genomes = search->population;
    request->controls = search->controls;
    return MV_OK;
}

static mv_status tell(void *self, const mv_tell *results, mv_error *error) {
    (void)self, (void)results, (void)error;
    return MV_OK;
}

static void transfer(void *self, mv_state *state) {
    random_search *search = self;
    mv_state_version(state, 1);
    MV_STATE_FIELD(state, search->random.position);
}

static const mv_optimizer_ops ops = {sizeof ops, ask, tell};
static const mv_state_extension saved_state = {transfer};
static const mv_extension extensions[] = {{MV_STATE_EXTENSION, &saved_state}, {0}};

MV_PLUGIN(.kind = MV_OPTIMIZER, .name = "random", .help = "uniform random search, as a baseline",
          .options = options, .create = create, .destroy = free, .ops = &ops,
          .extensions = extensions);

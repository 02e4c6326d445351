/* Composite Bayesian optimisation (Astudillo and Frazier, 2019): a model of the outputs, with the
 * goal or the criterion applied to draws from it. */
#include "climbers.h"
#include "common/plugin_support/genomes.h"
#include "search.h"

enum { FEWEST_CLIMBERS = 2, MOST_CLIMBERS = 128, OUTPUTS_A_BATCH = 512 };

typedef struct bayes {
    bayes_search search;
    bayes_climbers climbers;
    uint64_t patience;
    double *positions, *controls; /* of the batch */
    bool claims;
    size_t claimed;
} bayes;

static const mv_option options[] = {
    {"initial", MV_OPTION_INT,
     "random genomes before the first model; without it, one a control, from 3 to 12", .min = 2,
     .max = 10000},
    {"memory", MV_OPTION_INT, "the most genomes in the model; a step's work grows with its square",
     .fallback = "100", .min = 16, .max = 1000},
    {"candidates", MV_OPTION_INT, "genomes rated on the model for each one measured",
     .fallback = "320", .min = 64, .max = 100000},
    {"patience", MV_OPTION_INT,
     "without noise, the steps after which a goal is left to batches of hill climbers",
     .fallback = "500", .min = 1, .max = INFINITY},
    {0},
};

static mv_status create(const mv_setup *setup, void **self, G_GNUC_UNUSED mv_error *error) {
    bayes *own = *self = g_new0(bayes, 1);
    const size_t controls = setup->problem->control_count;
    search_init(&own->search, setup);
    climbers_init(&own->climbers,
                  CLAMP(OUTPUTS_A_BATCH / own->search.memory.width, FEWEST_CLIMBERS, MOST_CLIMBERS),
                  controls);
    own->patience = mv_get_size(setup->options, "patience");
    own->positions = g_new(double, (own->climbers.count * controls));
    own->controls = g_new(double, (own->climbers.count * controls));
    return MV_OK;
}

static void destroy(void *self) {
    bayes *own = self;
    search_clear(&own->search);
    climbers_clear(&own->climbers);
    g_free(own->positions);
    g_free(own->controls);
    g_free(own);
}

static bool is_climbing(const bayes *own) {
    return own->search.steps >= own->patience && own->search.merit.by_margin &&
           !own->search.problem->noisy;
}

static double *position_at(const bayes *own, size_t genome) {
    return own->positions + genome * own->climbers.controls;
}

static mv_status ask(void *self, mv_ask *request, mv_error *error) {
    bayes *own = self;
    bayes_search *search = &own->search;
    request->genomes = is_climbing(own) ? own->climbers.count : 1;
    for (size_t i = 0; is_climbing(own) && i < request->genomes; i++) {
        climbers_propose(&own->climbers, i, search->model.scales, &search->random,
                         position_at(own, i));
        mv_genomes_snap(search->problem, position_at(own, i));
    }
    MV_TRY(is_climbing(own) ? MV_OK : search_propose(search, own->positions, error));
    mv_genomes_place(search->problem, own->positions, request->genomes, own->controls);
    request->controls = own->controls;
    return MV_OK;
}

/* Only a genome whose margin is positive has a tolerance, so the two can share a scale. */
static mv_status tell_climber(bayes *own, const mv_tell *results, size_t genome, mv_error *error) {
    bayes_search *search = &own->search;
    const double *position = position_at(own, genome),
                 *outputs = results->outputs + genome * search->memory.width;
    const double tolerance = tolerance_of(results, genome);
    double merit = -INFINITY;
    search->merit.room = 0.0;
    MV_TRY(results->usable[genome]
               ? merit_rate(&search->merit, position, 0.0, 1, outputs, &merit, error)
               : MV_OK);
    climbers_learn(&own->climbers, genome, position, tolerance > 0.0 ? tolerance : merit);
    if (!own->claims && merit >= 0.0 &&
        (search->tolerance == 0.0 || tolerance >= search->tolerance)) {
        own->claimed = genome;
        MV_TRY(merit_meets(&search->merit, position, outputs, 0.0, &own->claims, error));
    }
    return MV_OK;
}

static mv_status tell(void *self, const mv_tell *results, mv_error *error) {
    bayes *own = self;
    own->claims = false;
    own->claimed = 0;
    if (!is_climbing(own)) {
        return results->skipped
                   ? MV_OK
                   : search_learn(&own->search, own->positions, results, &own->claims, error);
    }
    for (size_t i = 0; i < results->genomes - results->skipped; i++) {
        MV_TRY(tell_climber(own, results, i, error));
    }
    return MV_OK;
}

static bool claim(void *self, size_t *genome) {
    const bayes *own = self;
    *genome = own->claimed;
    return own->claims;
}

static void refuse(void *self, const double *outputs, double readings) {
    bayes *own = self;
    search_refuse(&own->search, position_at(own, own->claimed), outputs, readings);
}

static void transfer(void *self, mv_state *state) {
    bayes *own = self;
    mv_state_version(state, 1);
    search_transfer(&own->search, state);
    if (own->search.steps >= own->patience) {
        climbers_transfer(&own->climbers, state);
    }
}

static const mv_optimizer_ops ops = {sizeof ops, ask, tell};
static const mv_state_extension saved_state = {transfer};
static const mv_claim_extension claims = {claim, refuse};
static const mv_bound_extension bound = {1000};
static const mv_extension extensions[] = {{MV_STATE_EXTENSION, &saved_state},
                                          {MV_CLAIM_EXTENSION, &claims},
                                          {MV_BOUND_EXTENSION, &bound},
                                          {0}};

MV_PLUGIN(.kind = MV_OPTIMIZER, .name = "bayes",
          .help = "Bayesian optimisation on a model of the outputs: the fewest measurements for "
                  "one function",
          .options = options, .create = create, .destroy = destroy, .ops = &ops,
          .extensions = extensions);

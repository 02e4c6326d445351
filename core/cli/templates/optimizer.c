/* A matevo optimizer: a hill climber, which tries random steps from the best genome so far. */
#include <matevo/optimizer.h>
#include <matevo/state.h>
#include <stdlib.h>

static const mv_option options[] = {{.name = "population",
                                     .type = MV_OPTION_INT,
                                     .fallback = "26",
                                     .min = 1,
                                     .max = 100000,
                                     .help = "Genomes an iteration"},
                                    {.name = "step",
                                     .type = MV_OPTION_REAL,
                                     .fallback = "0.2",
                                     .min = 0,
                                     .max = 1,
                                     .above_min = true,
                                     .help = "The typical step, as a share of a control's range"},
                                    {0}};

typedef struct climber {
    const mv_problem *problem;
    size_t population;
    double step;
    mv_random random; /* the only source of randomness, so that a seed repeats a run */
    double best_score;
    double *best;    /* one genome */
    double *genomes; /* population x control_count */
} climber;

/* If this fails, the host still calls `destroy` on what it stored in `*self`. */
static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    climber *search = *self = calloc(1, sizeof *search);
    if (!search) {
        return mv_fail_memory(error);
    }
    const size_t controls = setup->problem->control_count;
    search->problem = setup->problem;
    search->population = mv_get_size(setup->options, "population");
    search->step = mv_get_real(setup->options, "step");
    search->random = mv_random_stream(setup->host, setup->seed, "steps");
    search->best_score = -INFINITY;
    search->best = calloc(controls, sizeof(double));
    search->genomes = calloc(search->population * controls, sizeof(double));
    return search->best && search->genomes ? MV_OK : mv_fail_memory(error);
}

static void destroy(void *self) {
    climber *search = self;
    free(search->best);
    free(search->genomes);
    free(search);
}

static double propose(climber *search, size_t control) {
    const mv_range range = search->problem->ranges[control];
    if (search->best_score == -INFINITY) {
        return mv_random_between(&search->random, range.low, range.high);
    }
    const double step = search->step * (range.high - range.low) * mv_random_normal(&search->random);
    return fmin(fmax(search->best[control] + step, range.low), range.high);
}

/* Every voltage must lie within its range. */
static mv_status ask(void *self, mv_ask *request, mv_error *error) {
    (void)error; /* to give up: return mv_fail(error, MV_FAILED, "why"); */
    climber *search = self;
    const size_t controls = search->problem->control_count;
    for (size_t i = 0; i < search->population * controls; i++) {
        search->genomes[i] = propose(search, i % controls);
    }
    request->genomes = search->population;
    request->controls = search->genomes;
    return MV_OK;
}

/* Higher is better whatever the criterion. An unusable genome's score means nothing. */
static mv_status tell(void *self, const mv_tell *results, mv_error *error) {
    (void)error;
    climber *search = self;
    const size_t controls = search->problem->control_count;
    for (size_t genome = 0; genome < results->genomes; genome++) {
        if (results->usable[genome] && results->scores[genome] > search->best_score) {
            search->best_score = results->scores[genome];
            memcpy(search->best, search->genomes + genome * controls, controls * sizeof(double));
        }
    }
    return MV_OK;
}

/* Saves or loads, for `matevo resume`, all that one iteration hands on to the next. */
static void transfer(void *self, mv_state *state) {
    climber *search = self;
    mv_state_version(state, 1);
    MV_STATE_FIELD(state, search->random.position);
    MV_STATE_FIELD(state, search->best_score);
    MV_STATE_ARRAY(state, search->best, search->problem->control_count);
}

static const mv_optimizer_ops ops = {.size = sizeof ops, .ask = ask, .tell = tell};
static const mv_state_extension saved_state = {.transfer = transfer};
static const mv_extension extensions[] = {{MV_STATE_EXTENSION, &saved_state}, {0}};

MV_PLUGIN(.kind = MV_OPTIMIZER, .name = "@NAME@", .help = "A hill climber", .options = options,
          .create = create, .destroy = destroy, .ops = &ops, .extensions = extensions);

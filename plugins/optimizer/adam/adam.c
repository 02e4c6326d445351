/* Gradient ascent from many starts in one batch.
 *
 * The first iteration *screens* random genomes for the best starts. Later ones *step*, by exact
 * gradients or by simultaneous perturbation, and now and then *review*: score each
 * start on all training and validation points. An exact step on all points is a review too. */
#include "climber.h"
#include "common/plugin_support/genomes.h"
#include "minibatch.h"
#include <glib.h>

enum { SCREENED_A_START = 8 };
/* A start whose rate has fallen below this share is replaced; the best one polishes on. */
#define SPENT_RATE 0.2
#define SPENT_RATE_OF_BEST 1e-4
#define RATE_NEAR_START 0.25

typedef enum phase { SCREEN, STEP, REVIEW } phase;

typedef struct adam {
    const mv_problem *problem;
    climber_settings settings;
    size_t count;
    climber *starts;
    bool exact;
    double perturbation;
    uint64_t review_every, iteration;
    minibatch batch;
    mv_random random;
    double *first_start;          /* a position, or NULL */
    double *positions, *controls; /* of the batch */
    double *gradient;
    mv_keyed *ranking;
} adam;

static const mv_option options[] = {
    {"starts", MV_OPTION_INT, "starts that climb side by side; one that stalls begins again",
     .fallback = "8", .min = 1, .max = 10000},
    {"start", MV_OPTION_REAL, "where the first of them begins, one voltage a control", .unit = "V",
     .list_depth = 1},
    {"learning_rate", MV_OPTION_REAL, "size of the first steps, as a share of each range",
     .fallback = "0.12", .max = 1, .above_min = true},
    {"beta1", MV_OPTION_REAL, "how much of the mean gradient each step keeps", .fallback = "0.7",
     .max = 0.999999},
    {"beta2", MV_OPTION_REAL, "the same, of its mean square", .fallback = "0.99", .max = 0.999999},
    {"patience", MV_OPTION_INT, "steps without improvement after which a start's rate is halved",
     .fallback = "6", .min = 1, .max = INFINITY},
    {"batch_size", MV_OPTION_INT, "training points drawn for each step; without it, all of them",
     .min = 2, .max = INFINITY},
    {"validate_every", MV_OPTION_INT,
     "with mini-batches or perturbation, the steps between scores on all points", .fallback = "4",
     .min = 1, .max = 1000000},
    {"gradient", MV_OPTION_CHOICE,
     "`auto` is exact where the model and the criterion offer that, else by perturbation",
     .fallback = "auto", .choices = "auto|exact|perturbation"},
    {"perturbation", MV_OPTION_REAL, "size of the first perturbations, as a share of each range",
     .fallback = "0.03", .max = 0.5, .above_min = true},
    {0},
};

static mv_status choose_gradient(adam *search, const mv_value *choice, mv_error *error) {
    if (strcmp(choice->text, "exact") == 0 && !search->problem->gradients) {
        return mv_fail_at(error, choice,
                          "exact gradients need a model and a criterion that both offer them, such "
                          "as mlp and corrsig_fit; use 'auto' or 'perturbation'");
    }
    search->exact = search->problem->gradients && strcmp(choice->text, "perturbation") != 0;
    return MV_OK;
}

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    const mv_value *given = setup->options;
    const size_t controls = setup->problem->control_count, count = mv_get_size(given, "starts");
    const size_t largest_batch = SCREENED_A_START * count;
    adam *search = *self = g_new(adam, 1);
    *search = (adam){.problem = setup->problem,
                     .settings = {.controls = controls,
                                  .rate = mv_get_real(given, "learning_rate"),
                                  .beta1 = mv_get_real(given, "beta1"),
                                  .beta2 = mv_get_real(given, "beta2"),
                                  .patience = mv_get_size(given, "patience")},
                     .count = count,
                     .starts = g_new(climber, count),
                     .perturbation = mv_get_real(given, "perturbation"),
                     .review_every = mv_get_size(given, "validate_every"),
                     .random = mv_random_stream(setup->host, setup->seed, "adam"),
                     .positions = g_new(double, (largest_batch * controls)),
                     .controls = g_new(double, (largest_batch * controls)),
                     .gradient = g_new(double, controls),
                     .ranking = g_new(mv_keyed, largest_batch)};
    for (size_t i = 0; i < count; i++) {
        climber_init(&search->starts[i], &search->settings);
    }
    minibatch_init(&search->batch, setup->problem, mv_get_size(given, "batch_size"));
    if (mv_get(given, "start")) {
        search->first_start = g_new(double, controls);
        MV_TRY(mv_genomes_read(setup->problem, mv_get(given, "start"), search->first_start, error));
    } else if (mv_problem_start(setup->problem)) {
        search->first_start = g_new(double, controls);
        mv_genomes_locate(setup->problem, setup->problem->start, search->first_start);
    }
    return choose_gradient(search, mv_get(given, "gradient"), error);
}

static void destroy(void *self) {
    adam *search = self;
    for (size_t i = 0; i < search->count; i++) {
        climber_clear(&search->starts[i]);
    }
    minibatch_clear(&search->batch);
    g_free(search->starts);
    g_free(search->first_start);
    g_free(search->positions);
    g_free(search->controls);
    g_free(search->gradient);
    g_free(search->ranking);
    g_free(search);
}

static bool steps_review(const adam *search) {
    return search->exact && search->batch.size == 0;
}

static phase current_phase(const adam *search) {
    if (search->iteration == 0) {
        return SCREEN;
    }
    return !steps_review(search) && search->iteration % (search->review_every + 1) == 0 ? REVIEW
                                                                                        : STEP;
}

static double *position_at(const adam *search, size_t genome) {
    return search->positions + genome * search->settings.controls;
}

static size_t write_random(adam *search) {
    const size_t genomes = SCREENED_A_START * search->count;
    for (size_t i = 0; i < genomes * search->settings.controls; i++) {
        const bool given = search->first_start && i < search->settings.controls;
        search->positions[i] = given ? search->first_start[i] : mv_random_uniform(&search->random);
    }
    if (mv_problem_start(search->problem)) {
        mv_genomes_near_start(search->problem, &search->random, genomes / 2,
                              position_at(search, 1));
    }
    return genomes;
}

static size_t write_starts(adam *search) {
    for (size_t i = 0; i < search->count; i++) {
        memcpy(position_at(search, i), search->starts[i].position,
               search->settings.controls * sizeof(double));
    }
    return search->count;
}

/* Two genomes a start, on opposite sides of it in every control. */
static size_t write_perturbed(adam *search) {
    for (size_t i = 0; i < search->count; i++) {
        const climber *start = &search->starts[i];
        const double size = search->perturbation * sqrt(start->rate);
        double *first = position_at(search, 2 * i), *second = position_at(search, 2 * i + 1);
        for (size_t j = 0; j < search->settings.controls; j++) {
            const double shift = mv_random_bits(&search->random) & 1 ? size : -size;
            first[j] = mv_clamp(start->position[j] + shift, 0.0, 1.0);
            second[j] = mv_clamp(start->position[j] - shift, 0.0, 1.0);
        }
    }
    return 2 * search->count;
}

static mv_status ask(void *self, mv_ask *request, mv_error *error) {
    (void)error;
    adam *search = self;
    const phase now = current_phase(search);
    if (now != STEP) {
        request->genomes = now == SCREEN ? write_random(search) : write_starts(search);
        request->flags = MV_ASK_VALIDATE;
    } else if (search->exact) {
        request->genomes = write_starts(search);
        request->flags = MV_ASK_GRADIENT | (steps_review(search) ? MV_ASK_VALIDATE : 0);
    } else {
        request->genomes = write_perturbed(search);
    }
    if (now == STEP && search->batch.size > 0) {
        minibatch_draw(&search->batch, &search->random);
        request->subset = search->batch.subset;
        request->subset_count = search->batch.size;
    }
    mv_genomes_place(search->problem, search->positions, request->genomes, search->controls);
    request->controls = search->controls;
    return MV_OK;
}

static void screen(adam *search, const mv_tell *results) {
    mv_genomes_rank(results, search->ranking);
    const mv_keyed *next = search->ranking;
    for (size_t i = 0; i < search->count; i++) {
        size_t genome = 0; /* the start given, if there is one */
        if (!search->first_start || i > 0) {
            next += search->first_start && next->index == 0;
            genome = (next++)->index;
        }
        const double *position = position_at(search, genome);
        climber_reset(&search->starts[i], &search->settings, position, &search->random);
        search->starts[i].rate *= mv_problem_start(search->problem) ? RATE_NEAR_START : 1.0;
        climber_review(&search->starts[i], &search->settings, position,
                       mv_genome_score(results, genome));
    }
}

static void read_gradient(adam *search, const mv_tell *results, size_t start) {
    const size_t controls = search->settings.controls;
    for (size_t i = 0; i < controls; i++) {
        const mv_range range = search->problem->ranges[i];
        search->gradient[i] = results->usable[start] ? results->gradients[start * controls + i] *
                                                           (range.high - range.low)
                                                     : 0.0;
    }
}

/* Only the direction matters, so it is towards the better of the pair, or the usable one. */
static void estimate_gradient(adam *search, const mv_tell *results, size_t start) {
    const double first = mv_genome_score(results, 2 * start);
    const double second = mv_genome_score(results, 2 * start + 1);
    const double sign = (first > second) - (first < second);
    for (size_t i = 0; i < search->settings.controls; i++) {
        search->gradient[i] =
            sign * (position_at(search, 2 * start)[i] - position_at(search, 2 * start + 1)[i]);
    }
}

static void step(adam *search, const mv_tell *results) {
    for (size_t i = 0; i < search->count; i++) {
        if (search->exact) {
            read_gradient(search, results, i);
        } else {
            estimate_gradient(search, results, i);
        }
        climber_step(&search->starts[i], &search->settings, search->gradient);
    }
}

static void review(adam *search, const mv_tell *results) {
    const climber *leader = search->starts;
    for (size_t i = 0; i < search->count; i++) {
        climber *start = &search->starts[i];
        climber_review(start, &search->settings, position_at(search, i),
                       mv_genome_score(results, i));
        leader = start->best > leader->best ? start : leader;
    }
    for (climber *start = search->starts; start < search->starts + search->count; start++) {
        const double spent = start == leader ? SPENT_RATE_OF_BEST : SPENT_RATE;
        if (start->best == -INFINITY || start->rate < spent) {
            climber_reset(start, &search->settings, NULL, &search->random);
        }
    }
}

static mv_status tell(void *self, const mv_tell *results, mv_error *error) {
    (void)error;
    adam *search = self;
    const phase now = current_phase(search);
    if (now == SCREEN) {
        screen(search, results);
    }
    if (now == STEP) {
        step(search, results);
    }
    if (now == REVIEW || (now == STEP && steps_review(search))) {
        review(search, results);
    }
    search->iteration++;
    return MV_OK;
}

static void transfer(void *self, mv_state *state) {
    adam *search = self;
    mv_state_version(state, 1);
    MV_STATE_FIELD(state, search->iteration);
    MV_STATE_FIELD(state, search->random.position);
    for (size_t i = 0; i < search->count; i++) {
        climber_transfer(&search->starts[i], &search->settings, state);
    }
}

static const mv_optimizer_ops ops = {sizeof ops, ask, tell};
static const mv_state_extension saved_state = {transfer};
static const mv_bound_extension bound = {200};
static const mv_extension extensions[] = {
    {MV_STATE_EXTENSION, &saved_state}, {MV_BOUND_EXTENSION, &bound}, {0}};

MV_PLUGIN(.kind = MV_OPTIMIZER, .name = "adam",
          .help = "gradient ascent from many starts, by exact gradients or by perturbation",
          .options = options, .create = create, .destroy = destroy, .ops = &ops,
          .extensions = extensions);

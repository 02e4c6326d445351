#include "core/jobs/twin/guide.h"

#include "common/plugin_support/genomes.h"
#include "common/system/state.h"

/* Readings: of the first survey, at most, and of a round, at least. Later rounds add one part in
 * ROUND_PART to what the twin has. */
enum { SURVEY = 800, ROUND = 128, ROUND_PART = 24, VERDICT = 1000, MOST_CANDIDATES = 64 };

/* On the twin: the points and iterations of a search near the leader, and of one everywhere. */
enum { NEAR_POINTS = 512, NEAR_ITERATIONS = 20, FAR_POINTS = 128, FAR_ITERATIONS = 40 };

/* Shares of a control's range: how far from the leader a search may go, and how far from a new
 * candidate the chip is measured. */
static const double FIRST_REACH = 0.1, LEAST_REACH = 0.02, LATE_REACH = 0.07, MOST_REACH = 0.25,
                    FAR_REACH = 0.04, WIDEN = 1.5, NARROW = 0.7;

typedef struct course {
    mv_twin *twin;
    struct {
        uint64_t count;
        uint64_t nearby; /* the candidate of the last search near the leader, plus 1 */
        double reach;
        uint64_t offer_after; /* readings */
        mv_candidate candidates[MOST_CANDIDATES];
    } at;
    double asked[2 * MV_MAX_ELECTRODES];
    size_t *subset;
} course;

static void *open_course(void *twin) {
    course *self = g_new0(course, 1);
    self->twin = twin;
    self->at.reach = FIRST_REACH;
    return self;
}

static void close_course(void *owner) {
    g_free(((course *)owner)->subset);
    g_free(owner);
}

static void transfer(void *owner, mv_state *state) {
    course *self = owner;
    MV_STATE_FIELD(state, self->at);
    state->failed = state->failed || self->at.count > MOST_CANDIDATES;
    for (size_t i = 0; !state->failed && i < self->at.count; i++) {
        state->failed =
            self->at.candidates[i].first + self->at.candidates[i].count > self->twin->readings->len;
    }
}

static bool has_few_points(const mv_search *search) {
    return search->points.count <= MV_FEW_POINTS;
}

/* The first half of a search looks for the right valley, and the second for its floor. */
static bool is_late(const mv_search *search) {
    return !has_few_points(search) && (search->allowance->used > search->allowance->most / 5 * 2 ||
                                       search->iterations > search->last_iteration / 2);
}

/* What may be spent on learning: enough must be left for one evaluation. */
static uint64_t spare_readings(const mv_search *search) {
    const uint64_t left = mv_search_readings_left(search);
    return left - MIN(left, search->points.count + search->task->validation.count);
}

static mv_status survey(course *self, mv_search *search, size_t points, mv_error *error) {
    search->allowance->used += points;
    return mv_twin_survey(self->twin, points, error);
}

/* Every reading has controls of its own, so that the twin learns their slopes too. */
static mv_status measure_around(course *self, mv_search *search, mv_candidate *candidate,
                                double reach, size_t count, mv_random *random, mv_error *error) {
    const mv_problem *problem = &search->problem;
    const size_t electrodes = self->twin->info->electrodes;
    g_autofree double *volts = g_new(double, count *(electrodes + problem->readouts) + 1);
    for (size_t row = 0; row < count; row++) {
        double controls[MV_MAX_ELECTRODES];
        for (size_t i = 0; i < problem->control_count; i++) {
            const mv_range range = problem->ranges[i];
            controls[i] =
                mv_clamp(candidate->controls[i] +
                             (range.high - range.low) * mv_random_between(random, -reach, reach),
                         range.low, range.high);
        }
        mv_genomes_round(problem, 1, controls, controls);
        mv_points_volts(&search->points, mv_random_below(random, search->points.count), controls,
                        volts + row * electrodes);
    }
    candidate->first = self->twin->readings->len;
    search->allowance->used += count;
    MV_TRY(count > 0 ? mv_device_measure(search->experiment->device, count, volts,
                                         volts + count * electrodes, error)
                     : MV_OK);
    candidate->count = self->twin->readings->len - candidate->first;
    return MV_OK;
}

static bool outranks(const mv_prospect *a, const mv_prospect *b) {
    return a->promising != b->promising ? a->promising : a->score > b->score;
}

/* Moves the best candidate to the front, makes room for two more, and adapts the reach. */
static mv_status rank(course *self, const mv_search *search, mv_prospect *leading,
                      mv_error *error) {
    mv_candidate *candidates = self->at.candidates;
    mv_prospect prospects[MOST_CANDIDATES];
    mv_random random =
        mv_random_stream(mv_runtime_host(search->experiment->runtime), search->seed, "twin points");
    g_auto(mv_stand_in) stand_in;
    mv_stand_in_init(&stand_in, self->twin, search, NEAR_POINTS, &random);
    size_t best = 0;
    *leading = (mv_prospect){.score = -INFINITY};
    for (size_t i = 0; i < self->at.count; i++) {
        MV_TRY(mv_stand_in_judge(&stand_in, &candidates[i], &prospects[i], error));
        best = outranks(&prospects[i], &prospects[best]) ? i : best;
        *leading = prospects[best];
    }
    if (self->at.nearby > 0) {
        self->at.reach = CLAMP(self->at.reach * (best + 1 == self->at.nearby ? WIDEN : NARROW),
                               is_late(search) ? LATE_REACH : LEAST_REACH, MOST_REACH);
        self->at.reach = best > 0 && best + 1 != self->at.nearby
                             ? fmax(self->at.reach, FIRST_REACH / 2)
                             : self->at.reach;
    }
    self->at.nearby = 0;
    const mv_candidate leader = candidates[best];
    candidates[best] = candidates[0];
    candidates[0] = leader;
    prospects[best] = prospects[0];
    while (self->at.count + 2 > MOST_CANDIDATES) {
        size_t worst = 1;
        for (size_t i = 2; i < self->at.count; i++) {
            worst = outranks(&prospects[worst], &prospects[i]) ? i : worst;
        }
        candidates[worst] = candidates[--self->at.count];
        prospects[worst] = prospects[self->at.count];
    }
    return MV_OK;
}

/* Searches the twin within `reach` of `from`, or everywhere if that is NULL, and adds a candidate.
 */
static mv_status propose(course *self, const mv_search *search, const double *from, double doubt,
                         mv_random *random, mv_error *error) {
    const mv_problem *problem = &search->problem;
    mv_candidate *candidate = &self->at.candidates[self->at.count++];
    *candidate = (mv_candidate){0};
    mv_genomes_draw(problem, random, 1, candidate->controls);
    mv_range box[MV_MAX_ELECTRODES];
    for (size_t i = 0; from && i < problem->control_count; i++) {
        const mv_range range = problem->ranges[i];
        const double reach = self->at.reach * (range.high - range.low);
        box[i] = (mv_range){fmax(from[i] - reach, range.low), fmin(from[i] + reach, range.high)};
    }
    g_auto(mv_stand_in) stand_in;
    mv_stand_in_init(&stand_in, self->twin, search, from ? NEAR_POINTS : FAR_POINTS, random);
    const mv_aim aim = {
        .seed = mv_random_bits(random), .start = from, .ranges = from ? box : problem->ranges};
    const bool few = has_few_points(search);
    MV_TRY(mv_stand_in_search(&stand_in, aim,
                              (from ? NEAR_ITERATIONS : FAR_ITERATIONS) * (few ? 4U : 1U),
                              few ? 0 : doubt, candidate->controls, error));
    mv_genomes_round(problem, 1, candidate->controls, candidate->controls);
    return MV_OK;
}

static void ask_for(course *self, mv_search *search, const mv_candidate *candidate) {
    const size_t count = search->problem.control_count;
    memcpy(self->asked + search->ask.genomes++ * count, candidate->controls,
           count * sizeof(double));
    search->ask.controls = self->asked;
}

static size_t round_readings(const course *self, const mv_search *search) {
    return MAX(has_few_points(search) ? 12 * search->points.count : ROUND,
               self->twin->readings->len / ROUND_PART / (has_few_points(search) ? 4 : 1));
}

/* A full evaluation is dear, so it is of a leader that promises to meet the goal, of the first that
 * rival inputs are compared by, or of the last that the budget pays for; and now and then of any,
 * lest a run that is cut short has no answer. */
static bool should_offer(const course *self, const mv_search *search, const mv_prospect *leading) {
    const uint64_t cost = search->points.count, used = search->allowance->used,
                   verdict = mv_requirements_any(&search->required) && search->problem.noisy
                                 ? VERDICT
                                 : 0;
    if (self->at.count == 0 || self->at.candidates->offered || leading->score == -INFINITY) {
        return false;
    }
    return spare_readings(search) <
               round_readings(self, search) + (leading->promising ? verdict : 0) ||
           (!search->best.found && mv_device_chooses_inputs(search->experiment->device)) ||
           search->iterations + 1 >= search->last_iteration ||
           (leading->promising && verdict > 0
                ? used >= self->at.offer_after
                : used >= 2 * self->at.offer_after && used >= (leading->promising ? 0 : 12 * cost));
}

static mv_status explore(course *self, mv_search *search, const mv_prospect *leading,
                         mv_random *random, mv_error *error) {
    const bool few = has_few_points(search), late = is_late(search);
    const size_t part = MIN(round_readings(self, search), spare_readings(search)) / 8;
    const double *from = leading->score > -INFINITY ? self->at.candidates->controls
                         : self->at.count == 0      ? search->start
                                                    : NULL;
    double missed = self->twin->at.error;
    MV_TRY(isnan(missed) ? mv_twin_error(self->twin, 0, self->twin->at.fitted, &missed, error)
                         : MV_OK);
    const double doubt =
        isnan(leading->doubt) || leading->score == -INFINITY ? missed : leading->doubt;
    mv_candidate *near = &self->at.candidates[self->at.count], *far = near + 1;
    MV_TRY(propose(self, search, from, doubt, random, error));
    self->at.nearby = from ? self->at.count : 0;
    MV_TRY(
        propose(self, search, NULL, doubt + mv_random_uniform(random) * missed / 2, random, error));
    MV_TRY(survey(self, search, part, error));
    MV_TRY(measure_around(self, search, far, FAR_REACH, (late ? 1 : 3) * part, random, error));
    MV_TRY(measure_around(self, search, near, self->at.reach * (late ? 0.7 : 0.5),
                          (late ? 5 : 2) * part, random, error));
    ask_for(self, search, near);
    if (few) {
        ask_for(self, search, far);
        near->offered = far->offered = true;
        return MV_OK;
    }
    search->ask.subset_count = CLAMP((late ? 1 : 2) * part, MV_FEW_POINTS, search->points.count);
    search->ask.subset = self->subset = g_renew(size_t, self->subset, search->ask.subset_count);
    mv_points_draw(search, search->ask.subset_count, random, self->subset);
    return MV_OK;
}

static mv_status refit(const course *self, const mv_search *search, mv_error *error) {
    const mv_layout *layout = search->points.layout;
    double focus[MV_MAX_ELECTRODES];
    mv_points_volts(&search->points, 0, self->at.candidates->controls, focus);
    for (size_t i = 0; i < layout->input_count; i++) {
        focus[layout->inputs[i]] = NAN;
    }
    return mv_twin_refit(self->twin, self->at.count > 0 && is_late(search) ? focus : NULL, error);
}

static mv_status ask(void *owner, mv_search *search, mv_error *error) {
    course *self = owner;
    mv_twin *twin = self->twin;
    mv_random random =
        mv_random_stream(mv_runtime_host(search->experiment->runtime), search->seed, "twin");
    random.purpose += search->iterations;
    if (twin->at.rounds == 0) {
        MV_TRY(survey(
            self, search,
            MAX(MIN(mv_twin_is_new(twin) ? SURVEY : SURVEY / 2U, spare_readings(search) / 4), 1),
            error));
    }
    MV_TRY(twin->at.rounds == 0 || self->at.count > 0 ? refit(self, search, error)
                                                      : mv_device_pause(twin->work->device, error));
    mv_prospect leading;
    MV_TRY(rank(self, search, &leading, error));
    if (!should_offer(self, search, &leading)) {
        return explore(self, search, &leading, &random, error);
    }
    ask_for(self, search, self->at.candidates);
    self->at.candidates->offered = true;
    self->at.offer_after =
        search->allowance->used + MAX(2 * search->points.count, search->allowance->used / 4);
    return MV_OK;
}

/* The readings of the last genome asked for follow those around it, and count for it too. */
static mv_status tell(void *owner, mv_search *search, mv_error *error) {
    course *self = owner;
    const mv_trial *trial = &search->trial;
    if (search->ask.subset) {
        mv_candidate *near = &self->at.candidates[self->at.count - 2];
        near->count = self->twin->readings->len - near->first;
    }
    const double accuracy =
        search->task->two_classes && trial->usable[0]
            ? mv_experiment_assess(search->experiment, trial->request.batch.points, trial->targets,
                                   trial->outputs)
                  .threshold.accuracy
            : NAN;
    return mv_twin_log(self->twin, accuracy, error);
}

const mv_guide mv_twin_guide = {open_course, close_course, ask, tell, transfer};

#include "core/cli/conformance/toy_search.h"

#include "common/system/text.h"
#include "core/cli/conformance/fenced.h"

enum { POINTS = 4, MOST_GENOMES = 10 * 1000 * 1000 };

static const double targets[POINTS] = {0, 1, 1, 0};

/* Ranges that differ, and that do not all hold 0. */
static const mv_range *uneven_ranges(size_t controls) {
    static const mv_range kinds[] = {{-1.2, 0.6}, {0.1, 0.3}, {-0.7, -0.3}, {-5, 20}};
    g_autofree mv_range *ranges = g_new(mv_range, controls);
    for (size_t i = 0; i < controls; i++) {
        ranges[i] = kinds[i % G_N_ELEMENTS(kinds)];
    }
    return mv_fenced_seal("ranges", ranges, controls * sizeof *ranges);
}

mv_status mv_toy_search_open(mv_plugin_test *test, mv_toy_plan plan, mv_toy_search *search,
                             mv_error *error) {
    mv_problem problem = {
        .size = sizeof problem,
        .control_count = plan.controls,
        .ranges = uneven_ranges(plan.controls),
        .points = POINTS,
        .readouts = 1,
        .targets = plan.labellings ? NULL : mv_fenced_seal("targets", targets, sizeof targets),
        .two_classes = true,
        .labelling_gap = plan.labellings ? 1 : 0,
        .gradients = !plan.without_gradients && !plan.labellings};
    MV_TRY(mv_plugin_test_open(test, MV_HASHER, NULL, &problem.hasher, error));
    *search = (mv_toy_search){
        .test = test, .plan = plan, .problem = mv_fenced_seal("problem", &problem, sizeof problem)};
    const mv_setup setup = {.size = sizeof setup, .seed = plan.seed, .problem = search->problem};
    return mv_plugin_test_open(test, MV_OPTIMIZER, &setup, &search->optimizer, error);
}

mv_status mv_toy_check_genome(const mv_toy_search *search, const double *genome, mv_error *error) {
    for (size_t i = 0; i < search->plan.controls; i++) {
        const mv_range range = search->problem->ranges[i];
        if (!(genome[i] >= range.low && genome[i] <= range.high)) {
            return mv_fail(error, MV_FAILED,
                           "after %zu iterations it gives %s V for control %zu, outside its range "
                           "[%g, %g]",
                           search->iterations, mv_format_real(genome[i]).text, i, range.low,
                           range.high);
        }
    }
    return MV_OK;
}

static mv_status check_subset(const mv_toy_search *search, const mv_ask *ask, mv_error *error) {
    bool seen[2] = {false, false};
    for (size_t i = 0; i < ask->subset_count; i++) {
        if (ask->subset[i] >= POINTS) {
            return mv_fail(error, MV_FAILED, "its subset names point %zu of %d", ask->subset[i],
                           POINTS);
        }
        seen[targets[ask->subset[i]] == 1] = true;
    }
    return search->plan.labellings || (seen[0] && seen[1])
               ? MV_OK
               : mv_fail(error, MV_FAILED, "its subset lacks one of the two classes");
}

static mv_status check_ask(const mv_toy_search *search, const mv_ask *ask, mv_error *error) {
    if (!ask->controls || ask->genomes > MOST_GENOMES) {
        return mv_fail(error, MV_FAILED, "`ask` gives %zu genomes%s", ask->genomes,
                       ask->controls ? ", too many to be meant" : " but no `controls`");
    }
    MV_TRY(mv_fenced_check_lasts("controls", ask->controls, error));
    MV_TRY(mv_fenced_check_lasts("subset", ask->subset, error));
    if (ask->flags & MV_ASK_GRADIENT && !search->problem->gradients) {
        return mv_fail(error, MV_FAILED,
                       "it asks for gradients where the problem offers none; refuse such a problem "
                       "in `create`, with MV_BAD_INPUT");
    }
    for (size_t genome = 0; genome < ask->genomes; genome++) {
        MV_TRY(mv_toy_check_genome(search, ask->controls + genome * search->plan.controls, error));
    }
    return ask->subset ? check_subset(search, ask, error) : MV_OK;
}

static void add_to_trace(mv_toy_search *search, const void *data, size_t size) {
    static const uint64_t fnv_prime = 0x100000001b3;
    for (size_t i = 0; i < size; i++) {
        search->trace = (search->trace ^ ((const uint8_t *)data)[i]) * fnv_prime;
    }
}

/* A bowl with its top off the middle of the ranges; writes the slope too. */
static double score_of(const mv_toy_search *search, const double *genome, double *gradient) {
    double score = 0;
    for (size_t i = 0; i < search->plan.controls; i++) {
        const mv_range range = search->problem->ranges[i];
        const double width = range.high - range.low, miss = (genome[i] - range.low) / width - 0.6;
        score -= miss * miss;
        gradient[i] = -2 * miss / width;
    }
    return score;
}

static double output_of(const mv_toy_search *search, const double *genome, size_t point) {
    double phase = 0;
    for (size_t i = 0; i < search->plan.controls; i++) {
        phase += genome[i] * (double)((i + point) % POINTS + 1);
    }
    return 5 * sin(phase);
}

static void spoil(double *values, size_t count, double rubbish) {
    for (size_t i = 0; i < count; i++) {
        values[i] = rubbish;
    }
}

static mv_status answer(mv_toy_search *search, const mv_ask *ask, mv_error *error) {
    const size_t genomes = ask->genomes, controls = search->plan.controls;
    const size_t points = ask->subset ? ask->subset_count : POINTS;
    g_autofree bool *usable = g_new(bool, genomes);
    g_autofree double *scores = g_new(double, genomes);
    g_autofree double *outputs = g_new(double, genomes *points + 1);
    g_autofree double *gradients = g_new(double, genomes *controls + 1);
    mv_random luck =
        mv_random_stream(mv_runtime_host(search->test->runtime), search->iterations, "unusable");
    search->mean_score = 0;
    for (size_t g = 0; g < genomes; g++) {
        const double *genome = ask->controls + g * controls;
        scores[g] = score_of(search, genome, gradients + g * controls);
        search->mean_score += scores[g] / (double)genomes;
        for (size_t i = 0; i < points; i++) {
            outputs[g * points + i] = output_of(search, genome, ask->subset ? ask->subset[i] : i);
        }
        usable[g] = mv_random_uniform(&luck) >= search->plan.unusable_share;
        if (!usable[g]) {
            spoil(scores + g, 1, search->plan.rubbish);
            spoil(outputs + g * points, points, search->plan.rubbish);
            spoil(gradients + g * controls, controls, search->plan.rubbish);
        }
    }
    mv_tell tell = {.size = sizeof tell, .genomes = genomes, .points = points};
    tell.usable = mv_fenced_seal("usable", usable, genomes * sizeof(bool));
    tell.scores = mv_fenced_seal("scores", scores, genomes * sizeof(double));
    tell.outputs = mv_fenced_seal("outputs", outputs, genomes * points * sizeof(double));
    if (ask->flags & MV_ASK_GRADIENT) {
        tell.gradients =
            mv_fenced_seal("gradients", gradients, genomes * controls * sizeof(double));
    }
    mv_plugin_test_enter(search->test, "`tell` (iteration %zu)", search->iterations + 1);
    const mv_status status =
        mv_optimizer_of(search->optimizer)->tell(search->optimizer->self, &tell, error);
    return mv_plugin_test_expect_ok(search->test, status, error);
}

static mv_status step(mv_toy_search *search, mv_error *error) {
    mv_ask ask = {.size = sizeof ask};
    mv_plugin_test_enter(search->test, "`ask` (iteration %zu)", search->iterations + 1);
    const mv_status status =
        mv_optimizer_of(search->optimizer)->ask(search->optimizer->self, &ask, error);
    MV_TRY(mv_plugin_test_expect_ok(search->test, status, error));
    if (ask.genomes == 0) {
        search->exhausted = true;
        return MV_OK;
    }
    MV_TRY(check_ask(search, &ask, error));
    add_to_trace(search, ask.controls, ask.genomes * search->plan.controls * sizeof(double));
    add_to_trace(search, ask.subset, ask.subset ? ask.subset_count * sizeof(size_t) : 0);
    add_to_trace(search, &ask.flags, sizeof ask.flags);
    MV_TRY(answer(search, &ask, error));
    search->iterations++;
    return MV_OK;
}

mv_status mv_toy_search_advance(mv_toy_search *search, size_t iterations, mv_error *error) {
    for (size_t i = 0; i < iterations && !search->exhausted; i++) {
        MV_TRY(step(search, error));
    }
    return MV_OK;
}

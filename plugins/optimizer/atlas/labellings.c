/* Seeks all labellings at once. A batch holds the claims' new readings, then the best leads, then a
 * few blind steps, which find what the models cannot foresee. */
#include "claims.h"
#include "leads.h"
#include "starts.h"
#include "steps.h"
#include "strategy.h"

enum { FIRST_SAMPLES = 28, SMALLEST_BATCH = 4, LARGEST_BATCH = 128 };
#define BLIND_SHARE 0.02

typedef struct labelling_search {
    atlas_knowledge knowledge;
    atlas_leads leads;
    atlas_claims claims;
    size_t population; /* 0: it grows */
    size_t scouts;
    size_t claim_rows; /* in the batch being measured */
} labelling_search;

static mv_status create(atlas_context *context, void **self, size_t *largest_batch,
                        mv_error *error) {
    const mv_problem *problem = context->problem;
    if (problem->points < 2 || problem->points > MAX_POINTS) {
        return mv_fail(error, MV_BAD_INPUT, "atlas seeks the labellings of 2 to %d points, not %zu",
                       MAX_POINTS, problem->points);
    }
    MV_TRY(labellings_check_hasher(problem, context->hasher, mv_get(context->options, "hasher"),
                                   error));
    labelling_search *search = *self = g_new0(labelling_search, 1);
    search->population = mv_get_size(context->options, "population");
    search->scouts = mv_get_size(context->options, "scouts");
    search->knowledge = (atlas_knowledge){.problem = problem,
                                          .hasher = context->hasher,
                                          .archive = &context->archive,
                                          .random = &context->random,
                                          .aim = problem->labelling_gap,
                                          .sample = g_new(double, sample_width(problem))};
    const size_t most_new = search->population ? search->population : LARGEST_BATCH;
    samples_init(&search->knowledge.samples, problem->control_count, sample_width(problem));
    leads_init(&search->leads, &search->knowledge, most_new);
    claims_init(&search->claims, &search->knowledge, mv_get_size(context->options, "remeasure"));
    *largest_batch = most_new + MAX_CLAIMS * READINGS_A_ROUND;
    return MV_OK;
}

static void destroy(void *self) {
    labelling_search *search = self;
    claims_clear(&search->claims);
    leads_clear(&search->leads);
    samples_clear(&search->knowledge.samples);
    g_free(search->knowledge.sample);
    g_free(search);
}

/* A batch learns nothing from itself, so it stays small beside what is known, and beside the number
 * of labellings that it chooses from. */
static size_t batch_size(const labelling_search *search) {
    const atlas_archive *archive = search->knowledge.archive;
    const uint64_t known = search->knowledge.samples.added;
    const uint64_t size = MIN(known / 64, (archive->entries->len - archive->solved) / 3);
    return search->population ? search->population
                              : (size_t)CLAMP(size, SMALLEST_BATCH, LARGEST_BATCH);
}

static void step_blindly(const atlas_knowledge *knowledge, bool exploring, double *position) {
    const size_t controls = knowledge->problem->control_count;
    const atlas_entry *target = exploring ? NULL : start_pick_target(knowledge);
    if (target) {
        start_for_target(knowledge, target, position);
        step_from(knowledge->random, controls, position, 0.03, 0.5, position);
    } else {
        step_anywhere(knowledge->random, controls, position);
    }
}

static mv_status ask(void *self, double *positions, mv_ask *request, mv_error *error) {
    labelling_search *search = self;
    const atlas_knowledge *knowledge = &search->knowledge;
    const size_t controls = knowledge->problem->control_count, size = batch_size(search);
    if (knowledge->archive->solved == labelling_count(knowledge->problem)) {
        request->genomes = 0;
        return MV_OK;
    }
    search->claim_rows = claims_ask(&search->claims, positions);
    positions += search->claim_rows * controls;

    const bool exploring = knowledge->samples.added < FIRST_SAMPLES;
    size_t planned = 0;
    if (!exploring) {
        const double blind = BLIND_SHARE * (double)size + mv_random_uniform(knowledge->random);
        MV_TRY(leads_choose(&search->leads, search->scouts * size, size - (size_t)blind, positions,
                            &planned, error));
    }
    for (size_t i = planned; i < size; i++) {
        step_blindly(knowledge, exploring, positions + i * controls);
    }
    request->genomes = search->claim_rows + size;
    request->flags = knowledge->problem->noisy ? MV_ASK_FRESH : 0;
    return MV_OK;
}

static mv_status tell(void *self, const double *positions, const mv_tell *results,
                      mv_error *error) {
    labelling_search *search = self;
    const mv_problem *problem = search->knowledge.problem;
    const double proof = problem->noisy ? INFINITY : problem->labelling_gap;
    const size_t rows = results->genomes - results->skipped;
    MV_TRY(claims_tell(&search->claims, results, error));
    for (size_t row = search->claim_rows; row < rows; row++) {
        const double *position = positions + row * problem->control_count;
        const double *outputs = results->outputs + row * outputs_width(problem);
        if (!results->usable[row]) {
            knowledge_learn(&search->knowledge, position, outputs, 1);
            continue;
        }
        near_labellings near;
        MV_TRY(knowledge_record(&search->knowledge, position, outputs, 1, proof, &near, error));
        if (problem->noisy) {
            claims_consider(&search->claims, position, outputs, &near);
        }
    }
    return MV_OK;
}

static void transfer(void *self, mv_state *state) {
    labelling_search *search = self;
    samples_transfer(&search->knowledge.samples, state);
    leads_transfer(&search->leads, state);
    claims_transfer(&search->claims, state);
}

const atlas_strategy atlas_labellings = {create, destroy, ask, tell, transfer};

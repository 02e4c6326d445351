#include "claims.h"

#include "common/numeric/cholesky.h"

#define STANDARD_ERRORS 3.0
#define LEAST_FREEDOM 12.0 /* with fewer degrees of freedom, the noise is not known well enough */

void claims_init(atlas_claims *claims, atlas_knowledge *knowledge, size_t most_readings) {
    const size_t controls = knowledge->problem->control_count;
    const size_t each = controls + outputs_width(knowledge->problem);
    *claims = (atlas_claims){.knowledge = knowledge,
                             .most_readings = most_readings,
                             .storage = g_new(double, (MAX_CLAIMS * each))};
    for (size_t i = 0; i < MAX_CLAIMS; i++) {
        claims->list[i].position = claims->storage + i * each;
        claims->list[i].mean = claims->list[i].position + controls;
    }
}

void claims_clear(atlas_claims *claims) {
    g_free(claims->storage);
}

/* Of the difference between two outputs. */
static double standard_error(double noise, size_t readings) {
    return noise * sqrt(2.0 / (double)readings);
}

static void estimate_noise(atlas_claims *claims) {
    atlas_knowledge *knowledge = claims->knowledge;
    knowledge->noise = claims->freedom > 0.0 ? sqrt(claims->squares / claims->freedom) : 0.0;
    knowledge->aim = knowledge->problem->labelling_gap +
                     STANDARD_ERRORS * standard_error(knowledge->noise, claims->most_readings);
}

void claims_consider(atlas_claims *claims, const double *position, const double *outputs,
                     const near_labellings *near) {
    const atlas_knowledge *knowledge = claims->knowledge;
    atlas_entry *claimed = NULL;
    double widest = knowledge->aim;
    for (size_t i = 0; i < near->count; i++) {
        atlas_entry *entry = archive_find(knowledge->archive, near->keys[i]);
        const double gap = labelling_gap(knowledge->problem, entry->key, outputs);
        if (gap >= widest && knowledge_is_open(knowledge, entry)) {
            claimed = entry;
            widest = gap;
        }
    }
    if (!claimed || claims->count == MAX_CLAIMS) {
        return;
    }
    atlas_claim *claim = &claims->list[claims->count++];
    *claim = (atlas_claim){.entry = claimed, .position = claim->position, .mean = claim->mean};
    memcpy(claim->position, position, knowledge->problem->control_count * sizeof *position);
    memset(claim->mean, 0, outputs_width(knowledge->problem) * sizeof *claim->mean);
    claimed->claimed = true;
}

size_t claims_ask(const atlas_claims *claims, double *positions) {
    const size_t controls = claims->knowledge->problem->control_count;
    const size_t rows = claims->count * READINGS_A_ROUND;
    for (size_t row = 0; row < rows; row++) {
        memcpy(positions + row * controls, claims->list[row / READINGS_A_ROUND].position,
               controls * sizeof *positions);
    }
    return rows;
}

/* The degrees of freedom of one centered reading. */
static double reading_freedom(const mv_problem *problem) {
    return (double)(outputs_width(problem) - problem->readouts);
}

/* Welford's update. Centering removes a drift that moves all outputs alike. */
static void add_reading(atlas_claims *claims, atlas_claim *claim, const double *outputs) {
    const atlas_knowledge *knowledge = claims->knowledge;
    const size_t width = outputs_width(knowledge->problem);
    const double readings = (double)++claim->readings;
    double *deviations = knowledge->sample;
    for (size_t i = 0; i < width; i++) {
        deviations[i] = outputs[i] - claim->mean[i];
        claim->mean[i] += deviations[i] / readings;
    }
    outputs_center(knowledge->problem, deviations, deviations);
    const double squares = mv_dot(deviations, deviations, width) * (readings - 1.0) / readings;
    claim->squares += squares;
    claims->squares += squares;
    claims->freedom += claim->readings > 1 ? reading_freedom(knowledge->problem) : 0.0;
}

/* The gap that the claim's mean must show. A device may be noisier at some voltages than on
 * average, so the claim's own scatter counts where it is the larger. */
static double proof_needed(const atlas_claims *claims, const atlas_claim *claim) {
    const atlas_knowledge *knowledge = claims->knowledge;
    if (claims->freedom < LEAST_FREEDOM) {
        return INFINITY;
    }
    const double own_freedom = (double)(claim->readings - 1) * reading_freedom(knowledge->problem);
    const double noise = fmax(knowledge->noise, sqrt(claim->squares / own_freedom));
    return knowledge->problem->labelling_gap +
           STANDARD_ERRORS * standard_error(noise, claim->readings);
}

static bool is_settled(const atlas_claims *claims, const atlas_claim *claim) {
    const atlas_knowledge *knowledge = claims->knowledge;
    const double gap = labelling_gap(knowledge->problem, claim->entry->key, claim->mean);
    return gap >= proof_needed(claims, claim) || claim->readings >= claims->most_readings ||
           gap + standard_error(knowledge->noise, claim->readings) < knowledge->aim ||
           archive_is_solved(knowledge->archive, claim->entry);
}

static mv_status settle(atlas_claims *claims, const atlas_claim *claim, mv_error *error) {
    atlas_knowledge *knowledge = claims->knowledge;
    if (!archive_is_solved(knowledge->archive, claim->entry)) {
        /* The mean replaces what a lucky reading left in the archive. */
        claim->entry->value = -INFINITY;
        claim->entry->shortfall = INFINITY;
        archive_offer(knowledge->archive, claim->entry->key, claim->position,
                      labelling_gap(knowledge->problem, claim->entry->key, claim->mean), false);
    }
    near_labellings near;
    return knowledge_record(knowledge, claim->position, claim->mean, claim->readings,
                            proof_needed(claims, claim), &near, error);
}

static bool all_usable(const mv_tell *results, size_t claim) {
    bool usable = true;
    for (size_t i = 0; i < READINGS_A_ROUND; i++) {
        usable = usable && results->usable[claim * READINGS_A_ROUND + i];
    }
    return usable;
}

mv_status claims_tell(atlas_claims *claims, const mv_tell *results, mv_error *error) {
    const size_t width = outputs_width(claims->knowledge->problem);
    for (size_t row = 0; row < claims->count * READINGS_A_ROUND; row++) {
        if (results->usable[row]) {
            add_reading(claims, &claims->list[row / READINGS_A_ROUND],
                        results->outputs + row * width);
        }
    }
    estimate_noise(claims);
    size_t open = 0;
    for (size_t i = 0; i < claims->count; i++) {
        const atlas_claim claim = claims->list[i];
        const bool reached = (i + 1) * READINGS_A_ROUND <= results->genomes - results->skipped;
        if (reached && !all_usable(results, i)) { /* one that sometimes clips solves nothing */
            claim.entry->claimed = false;
        } else if (reached && is_settled(claims, &claim)) {
            claim.entry->claimed = false;
            MV_TRY(settle(claims, &claim, error));
        } else { /* a swap, so that every slot keeps storage of its own */
            claims->list[i] = claims->list[open];
            claims->list[open++] = claim;
        }
    }
    claims->count = open;
    return MV_OK;
}

void claims_transfer(atlas_claims *claims, mv_state *state) {
    const mv_problem *problem = claims->knowledge->problem;
    MV_STATE_FIELD(state, claims->squares);
    MV_STATE_FIELD(state, claims->freedom);
    MV_STATE_FIELD(state, claims->count);
    state->failed = state->failed || claims->count > MAX_CLAIMS;
    for (size_t i = 0; i < claims->count && !state->failed; i++) {
        atlas_claim *claim = &claims->list[i];
        MV_STATE_FIELD(state, claim->readings);
        MV_STATE_FIELD(state, claim->squares);
        MV_STATE_ARRAY(state, claim->position, problem->control_count);
        MV_STATE_ARRAY(state, claim->mean, outputs_width(problem));
        if (archive_transfer_pointer(claims->knowledge->archive, state, &claim->entry)) {
            claim->entry->claimed = true;
        }
    }
    estimate_noise(claims);
}

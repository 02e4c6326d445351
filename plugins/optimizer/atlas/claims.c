#include "claims.h"

#include "common/numeric/cholesky.h"

#define STANDARD_ERRORS 3.0
#define LEAST_FREEDOM 12.0 /* with fewer degrees of freedom, the noise is not known well enough */

void claims_init(atlas_claims *claims, atlas_survey *survey, size_t most_readings) {
    const size_t controls = survey->problem->control_count;
    const size_t each = controls + outputs_width(survey->problem);
    *claims = (atlas_claims){.survey = survey,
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
    atlas_survey *survey = claims->survey;
    survey->noise = claims->freedom > 0.0 ? sqrt(claims->squares / claims->freedom) : 0.0;
    survey->aim = survey->problem->labelling_gap +
                  STANDARD_ERRORS * standard_error(survey->noise, claims->most_readings);
}

void claims_consider(atlas_claims *claims, const double *position, const double *outputs,
                     const near_labellings *near) {
    const atlas_survey *survey = claims->survey;
    atlas_entry *claimed = NULL;
    double widest = survey->aim;
    for (size_t i = 0; i < near->count; i++) {
        atlas_entry *entry = archive_find(survey->archive, near->keys[i]);
        const double gap = labelling_gap(survey->problem, entry->key, outputs);
        if (gap >= widest && survey_is_open(survey, entry)) {
            claimed = entry;
            widest = gap;
        }
    }
    if (!claimed || claims->count == MAX_CLAIMS) {
        return;
    }
    atlas_claim *claim = &claims->list[claims->count++];
    *claim = (atlas_claim){.entry = claimed, .position = claim->position, .mean = claim->mean};
    memcpy(claim->position, position, survey->problem->control_count * sizeof *position);
    memset(claim->mean, 0, outputs_width(survey->problem) * sizeof *claim->mean);
    claimed->claimed = true;
}

size_t claims_ask(const atlas_claims *claims, double *positions) {
    const size_t controls = claims->survey->problem->control_count;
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
    const atlas_survey *survey = claims->survey;
    const size_t width = outputs_width(survey->problem);
    const double readings = (double)++claim->readings;
    double *deviations = survey->sample;
    for (size_t i = 0; i < width; i++) {
        deviations[i] = outputs[i] - claim->mean[i];
        claim->mean[i] += deviations[i] / readings;
    }
    outputs_center(survey->problem, deviations, deviations);
    const double squares = mv_dot(deviations, deviations, width) * (readings - 1.0) / readings;
    claim->squares += squares;
    claims->squares += squares;
    claims->freedom += claim->readings > 1 ? reading_freedom(survey->problem) : 0.0;
}

/* The gap that the claim's mean must show. A device may be noisier at some voltages than on
 * average, so the claim's own scatter counts where it is the larger. */
static double proof_needed(const atlas_claims *claims, const atlas_claim *claim) {
    const atlas_survey *survey = claims->survey;
    if (claims->freedom < LEAST_FREEDOM) {
        return INFINITY;
    }
    const double own_freedom = (double)(claim->readings - 1) * reading_freedom(survey->problem);
    const double noise = fmax(survey->noise, sqrt(claim->squares / own_freedom));
    return survey->problem->labelling_gap +
           STANDARD_ERRORS * standard_error(noise, claim->readings);
}

static bool is_settled(const atlas_claims *claims, const atlas_claim *claim) {
    const atlas_survey *survey = claims->survey;
    const double gap = labelling_gap(survey->problem, claim->entry->key, claim->mean);
    return gap >= proof_needed(claims, claim) || claim->readings >= claims->most_readings ||
           gap + standard_error(survey->noise, claim->readings) < survey->aim ||
           archive_is_solved(survey->archive, claim->entry);
}

static mv_status settle(atlas_claims *claims, const atlas_claim *claim, mv_error *error) {
    atlas_survey *survey = claims->survey;
    if (!archive_is_solved(survey->archive, claim->entry)) {
        /* The mean replaces what a lucky reading left in the archive. */
        claim->entry->value = -INFINITY;
        claim->entry->shortfall = INFINITY;
        archive_offer(survey->archive, claim->entry->key, claim->position,
                      labelling_gap(survey->problem, claim->entry->key, claim->mean), false);
    }
    near_labellings near;
    return survey_record(survey, claim->position, claim->mean, claim->readings,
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
    const size_t width = outputs_width(claims->survey->problem);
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
    const mv_problem *problem = claims->survey->problem;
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
        if (archive_transfer_pointer(claims->survey->archive, state, &claim->entry)) {
            claim->entry->claimed = true;
        }
    }
    estimate_noise(claims);
}

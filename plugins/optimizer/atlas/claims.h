/* Under noise, a genome that seems to solve a labelling only *claims* it. It is measured again
 * until the mean of the new readings clears the gap by three standard errors, or is unlikely ever
 * to. The first reading is left out of that mean, having been picked for its luck. */
#ifndef MV_ATLAS_CLAIMS_H
#define MV_ATLAS_CLAIMS_H

#include "knowledge.h"

enum { MAX_CLAIMS = 128, READINGS_A_ROUND = 2 };

typedef struct atlas_claim {
    atlas_entry *entry;
    size_t readings;
    double squares; /* of the readings' deviations from their mean */
    double *position, *mean;
} atlas_claim;

typedef struct atlas_claims {
    atlas_knowledge *knowledge;
    size_t most_readings;
    double squares, freedom; /* pooled over every claim so far, to estimate the noise */
    size_t count;
    atlas_claim list[MAX_CLAIMS];
    double *storage;
} atlas_claims;

void claims_init(atlas_claims *claims, atlas_knowledge *knowledge, size_t most_readings);
void claims_clear(atlas_claims *claims);

/* Opens a claim if a first reading seems to solve one of the open labellings `near` it. */
void claims_consider(atlas_claims *claims, const double *position, const double *outputs,
                     const near_labellings *near);

/* Writes each claim's position READINGS_A_ROUND times, and returns the number of rows. */
size_t claims_ask(const atlas_claims *claims, double *positions);

/* Takes the results of those rows, which come first, and settles the claims that it can. A claim
 * whose rows were skipped stays open. */
mv_status claims_tell(atlas_claims *claims, const mv_tell *results, mv_error *error);

void claims_transfer(atlas_claims *claims, mv_state *state);

#endif

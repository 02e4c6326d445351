/* What readings of points drawn at random show of each point's mean output. */
#ifndef MV_SEARCH_VERDICT_EVIDENCE_H
#define MV_SEARCH_VERDICT_EVIDENCE_H

#include "common/numeric/moments.h"
#include "core/search/verdict/reader.h"

enum { MV_MOST_GROUPS = 16 };

typedef struct mv_evidence {
    const mv_points *points;
    size_t width;
    uint64_t count;      /* readings */
    size_t unseen;       /* points */
    mv_moments *outputs; /* points x width */

    /* Of each point's first output against the number of its reading, for the drift. */
    mv_moments *times;
    double comoment;

    /* The wealth of one who bets, on seeing each reading, on which group of points it is of. If
     * readings do not depend on the point, it ever reaches 1 / risk with a chance of `risk` at
     * most, whatever the noise: drifting, heavy-tailed, stuck or an echo. */
    double log_wealth, highest_log_wealth;
    size_t groups;
    uint8_t *group_of;
    double priors[MV_MOST_GROUPS];
    mv_moments group_outputs[MV_MOST_GROUPS];

    /* As of mv_evidence_weigh; points x width. */
    double *means, *variances; /* the variance is of one reading */
} mv_evidence;

void mv_evidence_init(mv_evidence *evidence, const mv_points *points, size_t width);
void mv_evidence_clear(mv_evidence *evidence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_evidence, mv_evidence_clear)

void mv_evidence_add(mv_evidence *evidence, size_t point, const double *outputs);

/* The degrees of freedom of the noise. */
static inline double mv_evidence_freedom(const mv_evidence *evidence) {
    return (double)(evidence->count + evidence->unseen - evidence->points->count);
}

/* Works out `means` and `variances`, once every point is seen and some twice. Returns the noise. */
double mv_evidence_weigh(mv_evidence *evidence);

/* Each of these is a figure of the weighed means, made worse by so many standard errors, or better
 * by as many if they are negative. */
double mv_evidence_correlation(const mv_evidence *evidence, double errors);
double mv_evidence_gap(const mv_evidence *evidence, bool inverted, double errors);
/* The least room, in nA, between a threshold and a point's mean less `deviations` of its noise. */
double mv_evidence_clearance(const mv_evidence *evidence, const mv_threshold *thresholds,
                             double deviations, double errors);

/* The score of the means, less what noise adds to it, and its standard error. */
mv_status mv_evidence_score(const mv_evidence *evidence, mv_reader *reader, double *score,
                            double *standard_error, mv_error *error);

/* How far the first output moved from the first reading to the last; 0 unless that is beyond what
 * noise would do. */
double mv_evidence_drift(const mv_evidence *evidence, double risk);

#endif

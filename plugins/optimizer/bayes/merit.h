/* How good outputs are. With a goal of correlation, gap or robustness, the merit is the *margin*:
 * the distance by which they lie inside the goal, over their own size, so that flat outputs are not
 * near it. Otherwise it is the criterion's score. */
#ifndef MV_BAYES_MERIT_H
#define MV_BAYES_MERIT_H

#include <matevo/optimizer.h>

typedef struct bayes_merit {
    mv_problem problem;       /* with zeros for what an older caller lacks */
    bool by_margin, by_score; /* with both, the score counts once the margin is met */
    bool needs_gap;
    double *direction;         /* the targets less their mean, at length 1 */
    double *controls, *scores; /* scratch */

    /* The caller's to set. */
    double knee; /* nA: outputs much smaller than this are flat */
    double room; /* nA: how far inside the goal a margin of 0 lies */
} bayes_merit;

void merit_init(bayes_merit *merit, const mv_problem *problem, size_t most_draws);
void merit_clear(bayes_merit *merit);

/* Rates so many draws of one position's outputs; NaN is unusable. `robust_gap` raises the goal's.
 */
mv_status merit_rate(bayes_merit *merit, const double *position, double robust_gap, size_t draws,
                     const double *outputs, double *merits, mv_error *error);

/* Whether the outputs meet every goal but that of robustness, with `room` nA to spare. False if
 * there is none. */
mv_status merit_meets(bayes_merit *merit, const double *position, const double *outputs,
                      double room, bool *met, mv_error *error);

/* nA: the smallest over the read-outs. */
double merit_gap(const bayes_merit *merit, const double *outputs);

#endif

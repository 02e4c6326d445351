/* What the shipped optimizers share. */
#ifndef MV_PLUGIN_SUPPORT_GENOMES_H
#define MV_PLUGIN_SUPPORT_GENOMES_H

#include "common/numeric/sort.h"
#include <matevo/optimizer.h>

/* The most genomes that an option may put in one batch. */
#define MV_MAX_GENOMES 1000000

/* NaN gives `low`. */
static inline double mv_clamp(double value, double low, double high) {
    return value > high ? high : value >= low ? value : low;
}

/* Fills `genomes` rows of controls, uniformly within the ranges. */
void mv_genomes_draw(const mv_problem *problem, mv_random *random, size_t genomes,
                     double *controls);

/* Turns positions, 0 at the low end of a range and 1 at the high end, into controls that lie within
 * the ranges whatever the positions were. The two arrays may be one. */
void mv_genomes_place(const mv_problem *problem, const double *positions, size_t genomes,
                      double *controls);

/* The reverse, for one genome. A pinned control is at 0. */
void mv_genomes_locate(const mv_problem *problem, const double *controls, double *position);

/* Moves controls to the nearest that the voltage sources can give. The two arrays may be one. */
void mv_genomes_round(const mv_problem *problem, size_t genomes, const double *asked,
                      double *applied);

/* The same for one position. */
void mv_genomes_snap(const mv_problem *problem, double *position);

static inline const double *mv_problem_start(const mv_problem *problem) {
    return MV_HAS(mv_problem, problem, start) ? problem->start : NULL;
}

/* Writes positions around the problem's start, some close and some a third of the ranges away. */
void mv_genomes_near_start(const mv_problem *problem, mv_random *random, size_t genomes,
                           double *positions);

/* Reads a list of voltages, one a control and each within its range, as a position. */
mv_status mv_genomes_read(const mv_problem *problem, const mv_value *list, double *position,
                          mv_error *error);

/* -INFINITY if the genome is unusable. */
static inline double mv_genome_score(const mv_tell *tell, size_t genome) {
    return tell->usable[genome] ? tell->scores[genome] : -INFINITY;
}

/* Whether `score` beats `best`, which may be -INFINITY, by more than a share of its size. */
static inline bool mv_score_improves(double score, double best, double share) {
    return score > (isfinite(best) ? best + share * fabs(best) : best);
}

/* Best first and unusable last; of equals, the earlier first. A key is the negated score, or
 * INFINITY if unusable. */
void mv_genomes_rank(const mv_tell *tell, mv_keyed *ranking);

#endif

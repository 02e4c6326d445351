/* Finds the position whose outputs, as the model draws them, improve most on a merit. */
#ifndef MV_BAYES_PLANNER_H
#define MV_BAYES_PLANNER_H

#include "common/numeric/sort.h"
#include "merit.h"
#include "model.h"
#include "region.h"

typedef struct bayes_planner {
    bayes_model *model;
    bayes_merit *merit;
    mv_random *random;
    size_t candidates; /* rated for one plan */
    size_t count;      /* of those, so far */
    double *positions;
    mv_keyed *ranking;                 /* the most promising first, after each round */
    double *values, *outputs, *merits; /* scratch */
} bayes_planner;

typedef struct bayes_brief {
    const bayes_region *region;
    const mv_keyed *leaders; /* the observations in it, best first */
    size_t leader_count;
    double bar, ceiling; /* merit counts from the first, and no further than the second */
    double softness;     /* a merit this far below the bar still counts for a little */
    double boldness;     /* times the model's own uncertainty */
} bayes_brief;

void planner_init(bayes_planner *planner, bayes_model *model, bayes_merit *merit, mv_random *random,
                  size_t candidates);
void planner_clear(bayes_planner *planner);

/* The model is fitted. */
mv_status planner_plan(bayes_planner *planner, const bayes_brief *brief, double *position,
                       mv_error *error);

#endif

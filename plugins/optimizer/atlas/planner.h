/* Finds, on a local model, the genome that is most likely to solve a labelling.
 *
 * A labelling is solved when every pair of a high and a low point is the gap apart, and no
 * point clips. The model gives each pair's margin a mean and a standard deviation, and the genome's
 * *doubt* is about -2 log of the chance that all margins are positive. So where the model sees a
 * solution the planner goes to it, and where it sees none the planner goes where the model knows
 * least. */
#ifndef MV_ATLAS_PLANNER_H
#define MV_ATLAS_PLANNER_H

#include "local_model.h"

typedef struct planner_pair {
    size_t high, low; /* channels */
    double precision;
} planner_pair;

typedef struct atlas_planner {
    local_model model;
    planner_pair *pairs;
    size_t pair_count;
    mv_range *region; /* where the model is trusted, one range a control */
    /* At the position reached: the slopes of each pair's residual, half the doubt's gradient, and a
     * control's mean curvature. */
    double *rows, *gradient, typical;
    double *trial, *scratch;
} atlas_planner;

void planner_init(atlas_planner *planner, const mv_problem *problem);
void planner_clear(atlas_planner *planner);

/* Of the position that the model last predicted. */
double planner_doubt(atlas_planner *planner, uint64_t labelling);

/* Moves `position`, about which the model was fitted, and returns its doubt. */
double planner_improve(atlas_planner *planner, uint64_t labelling, mv_random *random,
                       double *position);

#endif

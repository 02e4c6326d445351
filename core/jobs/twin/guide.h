/* Guides a run's searches by a twin. A round fits the twin; searches on it, both near the best
 * candidate so far and everywhere; and measures the chip around what it found. Only a candidate
 * that the twin still favours, once it has learnt those readings, is evaluated in full. */
#ifndef MV_JOBS_TWIN_GUIDE_H
#define MV_JOBS_TWIN_GUIDE_H

#include "core/jobs/twin/twin.h"
#include "core/search/search.h"

extern const mv_guide mv_twin_guide; /* its owner is an mv_twin */

/* The twin's own figures for a search's genome, as mv_twin_describe takes them. */
mv_status mv_twin_predict(mv_twin *twin, const mv_search *search, const double *controls,
                          json_t **predicted, mv_error *error);

/* The rest is for the guide's own files. */

/* A genome that the twin proposed, and the readings that were then taken around it. */
typedef struct mv_candidate {
    double controls[MV_MAX_ELECTRODES];
    uint64_t first, count; /* among the twin's readings */
    uint64_t offered;      /* it has been evaluated in full */
} mv_candidate;

/* What the twin makes of a candidate, if it is as wrong there as on those readings. */
typedef struct mv_prospect {
    double doubt;   /* nA */
    double score;   /* higher is better; -infinity if it is unusable */
    bool promising; /* it meets the goal; with none, it reads every point right */
} mv_prospect;

/* A search's experiment and some of its points, with the twin in the chip's place. */
typedef struct mv_stand_in {
    mv_twin *twin;
    const mv_search *search;
    mv_experiment experiment;
    mv_task task;
    size_t *picks; /* the points' numbers in the search */
    mv_trial trial;
} mv_stand_in;

/* stand_in.c. Takes at most `points` points. It must stay where it is, and lasts until a refit. */
void mv_stand_in_init(mv_stand_in *self, mv_twin *twin, const mv_search *search, size_t points,
                      mv_random *random);
void mv_stand_in_clear(mv_stand_in *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_stand_in, mv_stand_in_clear)

mv_status mv_stand_in_judge(mv_stand_in *self, const mv_candidate *candidate, mv_prospect *prospect,
                            mv_error *error);

/* Runs the config's optimizer for so many iterations, under noise of `doubt`. Unless it finds
 * nothing usable, it sets `controls`. */
mv_status mv_stand_in_search(mv_stand_in *self, mv_aim aim, uint64_t iterations, double doubt,
                             double *controls, mv_error *error);

/* Draws `count` different points, with both classes among them if there are two. */
void mv_points_draw(const mv_search *search, size_t count, mv_random *random, size_t *picks);

#endif

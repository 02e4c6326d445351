/* Where a search looks. It begins with the whole of the ranges, or around its start. Once it has
 * stalled it makes excursions, each to a random part of the ranges, in which only the genomes of
 * that part compete; and after a few of those it returns to the whole. */
#ifndef MV_BAYES_REGION_H
#define MV_BAYES_REGION_H

#include <matevo/optimizer.h>
#include <matevo/state.h>

typedef struct bayes_region {
    size_t controls;
    mv_range *box;    /* positions, one range a control */
    uint64_t moves;   /* to other regions, so far */
    uint64_t stalled; /* steps since the record */
    double record;    /* the best merit in the region when it last improved by enough */
} bayes_region;

/* `start` is a position, or NULL. */
void region_init(bayes_region *region, size_t controls, const double *start);
void region_clear(bayes_region *region);
void region_transfer(bayes_region *region, mv_state *state);

bool region_holds(const bayes_region *region, const double *position);

/* Often at the end of a range, where a device does its most unusual things. */
void region_draw(const bayes_region *region, mv_random *random, double *position);

/* Counts a step, after which the best merit in the region is `best`; a rise below `enough` is none.
 * It may then move on, cutting more often the controls whose `scales` are large. */
void region_step(bayes_region *region, double best, double enough, const double *scales,
                 mv_random *random);

#endif

/* Where a search looks; only the genomes there compete. It begins with the whole of the ranges, or
 * around its start, and moves on whenever it stalls: to a close-up of the best genome, if that is
 * new, and else on an excursion to a random part of the ranges. Now and then it returns to the
 * whole. */
#ifndef MV_BAYES_REGION_H
#define MV_BAYES_REGION_H

#include <matevo/optimizer.h>
#include <matevo/state.h>

typedef struct bayes_region {
    size_t controls;
    mv_range *box;    /* positions, one range a control */
    uint64_t moves;   /* to other regions, so far, not counting close-ups */
    uint64_t stalled; /* steps since the record */
    double record;    /* the best merit in the region when it last improved by enough */
    double radius;    /* of a close-up, in lengths of the model; 0 elsewhere */
    double studied;   /* the best merit of all when the last close-up ended */
} bayes_region;

/* `start` is a position, or NULL. */
void region_init(bayes_region *region, size_t controls, const double *start);
void region_clear(bayes_region *region);
void region_transfer(bayes_region *region, mv_state *state);

bool region_holds(const bayes_region *region, const double *position);

/* Often at the end of a range, where a device does its most unusual things. */
void region_draw(const bayes_region *region, mv_random *random, double *position);

typedef struct region_news {
    double top, best;       /* merits: the highest in the region, and of all */
    const double *position; /* of the best */
    const double *scales;   /* the model's */
    bool margins;           /* the merits are margins, whose goal is 0 */
} region_news;

/* Counts a step, and may move on. */
void region_step(bayes_region *region, const region_news *news, mv_random *random);

#endif

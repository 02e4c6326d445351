#include "region.h"

#include "common/plugin_support/genomes.h"
#include <glib.h>

enum {
    FIRST_PATIENCE = 14,
    LATER_PATIENCE = 9,
    CLOSE_PATIENCE = 8,
    EXCURSIONS = 7,
    MOST_TRIES = 10
};
#define CLOSE_RADIUS 0.2 /* at first; it grows with each gain, and else shrinks */
#define CLOSE_MARGIN 0.6 /* one that falls further short is not worth a close-up */
#define START_REACH 0.06
#define START_GROWTH 0.1 /* in each step */
#define CUT_CONTROLS 1.3 /* on average, in an excursion */
#define CUT_WIDTH 0.4

void region_init(bayes_region *region, size_t controls, const double *start) {
    *region = (bayes_region){.controls = controls,
                             .box = g_new(mv_range, controls),
                             .record = -INFINITY,
                             .studied = -INFINITY};
    for (size_t i = 0; i < controls; i++) {
        region->box[i] =
            start ? (mv_range){fmax(start[i] - START_REACH, 0.0), fmin(start[i] + START_REACH, 1.0)}
                  : (mv_range){0.0, 1.0};
    }
}

void region_clear(bayes_region *region) {
    g_free(region->box);
}

void region_transfer(bayes_region *region, mv_state *state) {
    MV_STATE_FIELD(state, region->moves);
    MV_STATE_FIELD(state, region->stalled);
    MV_STATE_FIELD(state, region->record);
    MV_STATE_FIELD(state, region->radius);
    MV_STATE_FIELD(state, region->studied);
    MV_STATE_ARRAY(state, region->box, region->controls);
}

/* Rounding to a voltage source's steps may take a genome a little way out. */
bool region_holds(const bayes_region *region, const double *position) {
    bool inside = true;
    for (size_t i = 0; i < region->controls; i++) {
        inside = inside && position[i] > region->box[i].low - 0.02 &&
                 position[i] < region->box[i].high + 0.02;
    }
    return inside;
}

void region_draw(const bayes_region *region, mv_random *random, double *position) {
    for (size_t i = 0; i < region->controls; i++) {
        const double share = mv_clamp(mv_random_between(random, -0.15, 1.15), 0.0, 1.0);
        position[i] = region->box[i].low + share * (region->box[i].high - region->box[i].low);
    }
}

/* More often cuts the controls that matter. */
static void cut_box(bayes_region *region, const double *scales, double cuts, mv_random *random) {
    double total = 0.0;
    for (size_t i = 0; i < region->controls; i++) {
        total += scales[i];
    }
    for (size_t i = 0; i < region->controls; i++) {
        const bool cut = mv_random_uniform(random) * total < cuts * scales[i];
        const double low =
            mv_clamp(mv_random_uniform(random) - CUT_WIDTH / 2.0, 0.0, 1.0 - CUT_WIDTH);
        region->box[i] = cut ? (mv_range){low, low + CUT_WIDTH} : (mv_range){0.0, 1.0};
    }
}

/* An excursion that held the best genome would only lead back to it. */
static void travel(bayes_region *region, const region_news *news, mv_random *random) {
    const bool away = ++region->moves % (EXCURSIONS + 1) != 0;
    size_t tries = 0;
    do {
        cut_box(region, news->scales, away ? CUT_CONTROLS : 0.0, random);
    } while (away && ++tries < MOST_TRIES && region_holds(region, news->position));
}

static bool improves(const region_news *news, double merit, double before, double share) {
    return merit >
           before + (news->margins ? share * (fabs(merit) + 0.03) : share / 10.0 * fabs(merit));
}

static void move_on(bayes_region *region, const region_news *news, mv_random *random) {
    region->stalled = 0;
    region->record = -INFINITY;
    region->studied = region->radius > 0.0 ? news->best : region->studied;
    const bool at_home = region->moves % (EXCURSIONS + 1) == 0;
    const bool closer = region->radius == 0.0 && isfinite(news->best) &&
                        (!news->margins || news->best > -CLOSE_MARGIN) &&
                        (at_home || improves(news, news->best, region->studied, 0.05));
    region->radius = closer ? CLOSE_RADIUS : 0.0;
    if (!closer) {
        travel(region, news, random);
    }
}

void region_step(bayes_region *region, const region_news *news, mv_random *random) {
    const bool close = region->radius > 0.0;
    if (improves(news, news->top, region->record, close ? 0.04 : 0.1)) {
        region->record = news->top;
        region->stalled = 0;
        region->radius = fmin(1.5 * region->radius, 2 * CLOSE_RADIUS);
    } else if (++region->stalled >= (close           ? CLOSE_PATIENCE
                                     : region->moves ? LATER_PATIENCE
                                                     : FIRST_PATIENCE)) {
        move_on(region, news, random);
    } else {
        region->radius *= 0.85;
    }
    for (size_t i = 0; i < region->controls; i++) {
        mv_range *side = &region->box[i];
        const double reach = 2.0 * region->radius / news->scales[i],
                     growth = START_GROWTH * (side->high - side->low) / 2.0;
        if (region->radius > 0.0) {
            *side = (mv_range){news->position[i] - reach, news->position[i] + reach};
        } else if (region->moves == 0) {
            *side = (mv_range){side->low - growth, side->high + growth};
        }
        *side = (mv_range){fmax(side->low, 0.0), fmin(side->high, 1.0)};
    }
}

#include "region.h"

#include "common/plugin_support/genomes.h"
#include <glib.h>

enum { FIRST_PATIENCE = 18, LATER_PATIENCE = 12, EXCURSIONS = 3 };
#define START_REACH 0.06
#define START_GROWTH 0.1 /* in each step */
#define CUT_CONTROLS 2.5 /* on average, in an excursion */
#define CUT_WIDTH 0.4

void region_init(bayes_region *region, size_t controls, const double *start) {
    *region =
        (bayes_region){.controls = controls, .box = g_new(mv_range, controls), .record = -INFINITY};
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

static void move_on(bayes_region *region, const double *scales, mv_random *random) {
    const bool away = ++region->moves % (EXCURSIONS + 1) != 0;
    region->stalled = 0;
    region->record = -INFINITY;
    double total = 0.0;
    for (size_t i = 0; i < region->controls; i++) {
        total += scales[i];
    }
    for (size_t i = 0; i < region->controls; i++) {
        const bool cut = away && mv_random_uniform(random) * total < CUT_CONTROLS * scales[i];
        const double low =
            mv_clamp(mv_random_uniform(random) - CUT_WIDTH / 2.0, 0.0, 1.0 - CUT_WIDTH);
        region->box[i] = cut ? (mv_range){low, low + CUT_WIDTH} : (mv_range){0.0, 1.0};
    }
}

void region_step(bayes_region *region, double best, double enough, const double *scales,
                 mv_random *random) {
    if (best > region->record + enough) {
        region->record = best;
        region->stalled = 0;
    } else if (++region->stalled >= (region->moves ? LATER_PATIENCE : FIRST_PATIENCE)) {
        move_on(region, scales, random);
    }
    for (mv_range *side = region->box; region->moves == 0 && side < region->box + region->controls;
         side++) {
        const double growth = START_GROWTH * (side->high - side->low) / 2.0;
        *side = (mv_range){fmax(side->low - growth, 0.0), fmin(side->high + growth, 1.0)};
    }
}

#include "climbers.h"

#include "common/plugin_support/genomes.h"
#include <glib.h>

enum { SCREENED = 10, REVIEW_EVERY = 30 }; /* tries; the first ones are anywhere */
#define SMALLEST_SIZE 0.04
#define LARGEST_SIZE 0.3
#define SIZE_SPREAD 2.0  /* a step is up to e to this power longer or shorter than the size */
#define ENOUGH_GAIN 0.08 /* between reviews, as a share of the merit */

static const bayes_climber newcomer = {-INFINITY, LARGEST_SIZE / 2, -INFINITY, 0};

void climbers_init(bayes_climbers *climbers, size_t count, size_t controls) {
    *climbers =
        (bayes_climbers){count, controls, g_new(bayes_climber, count),
                         g_new0(double, (count * controls)), g_new0(double, (count * controls))};
    for (size_t i = 0; i < count; i++) {
        climbers->list[i] = newcomer;
    }
}

void climbers_clear(bayes_climbers *climbers) {
    g_free(climbers->list);
    g_free(climbers->places);
    g_free(climbers->trails);
}

void climbers_transfer(bayes_climbers *climbers, mv_state *state) {
    MV_STATE_ARRAY(state, climbers->list, climbers->count);
    MV_STATE_ARRAY(state, climbers->places, climbers->count * climbers->controls);
    MV_STATE_ARRAY(state, climbers->trails, climbers->count * climbers->controls);
}

void climbers_propose(const bayes_climbers *climbers, size_t index, const double *scales,
                      mv_random *random, double *position) {
    const bayes_climber *climber = &climbers->list[index];
    const double *place = climbers->places + index * climbers->controls,
                 *trail = climbers->trails + index * climbers->controls;
    const double size = climber->size * exp(SIZE_SPREAD * mv_random_between(random, -1.0, 1.0)),
                 onward = mv_random_uniform(random);
    for (size_t i = 0; i < climbers->controls; i++) {
        const double draw = mv_random_between(random, -1.0, 1.0);
        position[i] = climber->age < SCREENED
                          ? 0.5 + 0.6 * draw
                          : place[i] + onward * trail[i] + draw * size * 2.0 / scales[i];
    }
}

static bool leads(const bayes_climbers *climbers, size_t index) {
    bool best = true;
    for (size_t i = 0; i < climbers->count; i++) {
        best = best && (i == index || climbers->list[i].merit < climbers->list[index].merit);
    }
    return best;
}

void climbers_learn(bayes_climbers *climbers, size_t index, const double *position, double merit) {
    bayes_climber *climber = &climbers->list[index];
    double *place = climbers->places + index * climbers->controls,
           *trail = climbers->trails + index * climbers->controls;
    const bool gained = merit > climber->merit, climbing = ++climber->age > SCREENED;
    for (size_t i = 0; i < climbers->controls; i++) {
        trail[i] = !climbing ? 0.0
                   : gained  ? 0.8 * trail[i] + (position[i] - place[i]) * 0.6
                             : 0.85 * trail[i];
        place[i] = gained ? position[i] : place[i];
    }
    climber->merit = gained ? merit : climber->merit;
    climber->size = mv_clamp(climber->size * (!climbing ? 1.0
                                              : gained  ? 1.5
                                                        : 0.92),
                             SMALLEST_SIZE, LARGEST_SIZE);
    if (climber->age % REVIEW_EVERY == 0) {
        const bool stalled = !mv_score_improves(climber->merit, climber->record, ENOUGH_GAIN);
        climber->record = climber->merit;
        if (stalled && !leads(climbers, index)) {
            *climber = newcomer;
        }
    }
}

/* Random moves among positions, made without a model. */
#ifndef MV_ATLAS_STEPS_H
#define MV_ATLAS_STEPS_H

#include "common/plugin_support/genomes.h"

/* Anywhere, and often at the end of a range, where a device does its most unusual things. */
static inline void step_anywhere(mv_random *random, size_t controls, double *position) {
    for (size_t i = 0; i < controls; i++) {
        position[i] = mv_clamp(mv_random_between(random, -0.2, 1.2), 0.0, 1.0);
    }
}

/* A Gaussian step whose size is log-uniform between `smallest` and `largest`. */
static inline void step_from(mv_random *random, size_t controls, const double *origin,
                             double smallest, double largest, double *position) {
    const double size = smallest * pow(largest / smallest, mv_random_uniform(random));
    for (size_t i = 0; i < controls; i++) {
        position[i] = mv_clamp(origin[i] + size * mv_random_normal(random), 0.0, 1.0);
    }
}

#endif

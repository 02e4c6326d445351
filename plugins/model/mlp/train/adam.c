#include "plugins/model/mlp/train/adam.h"

#include <math.h>

#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

static const float MEAN_DECAY = 0.9F, SQUARE_DECAY = 0.999F, EPSILON = 1e-8F;
/* The moments of a dead unit would decay into subnormal numbers, which are slow. */
static const float NEGLIGIBLE = 1e-30F;

VECTORISED static void add(size_t count, const float *restrict terms, float *restrict sums) {
    for (size_t i = 0; i < count; i++) {
        sums[i] += terms[i];
    }
}

void mlp_add(size_t count, const float *restrict terms, float *restrict sums) {
    add(count, terms, sums);
}

VECTORISED static void update(float rate, float epsilon, size_t count,
                              const float *restrict gradient, float *restrict mean,
                              float *restrict square, float *restrict parameters) {
    for (size_t i = 0; i < count; i++) {
        const float slope = gradient[i];
        mean[i] = MEAN_DECAY * mean[i] + (1.0F - MEAN_DECAY) * slope + NEGLIGIBLE;
        square[i] = SQUARE_DECAY * square[i] + (1.0F - SQUARE_DECAY) * slope * slope + NEGLIGIBLE;
        parameters[i] -= rate * mean[i] / (sqrtf(square[i]) + epsilon);
    }
}

void mlp_adam(uint64_t step, double rate, size_t count, const float *gradient, mlp_moments moments,
              float *parameters) {
    /* Both moments start at 0; the rate and epsilon take the correction for that. */
    const double mean_share = 1.0 - pow(MEAN_DECAY, (double)step);
    const double root_share = sqrt(1.0 - pow(SQUARE_DECAY, (double)step));
    update((float)(rate * root_share / mean_share), (float)(EPSILON * root_share), count, gradient,
           moments.mean, moments.square, parameters);
}

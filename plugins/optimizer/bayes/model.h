/* What the outputs may be at any position.
 *
 * One Gaussian process has a channel for each output less its read-out's mean, and one for each
 * mean. Both are compressed by asinh, so that a region of large currents does not drown the rest.
 * A second process, of the genomes whose robustness is known, gives the gap that it takes. */
#ifndef MV_BAYES_MODEL_H
#define MV_BAYES_MODEL_H

#include "common/numeric/gaussian_process.h"
#include "memory.h"
#include <matevo/random.h>

typedef struct bayes_model {
    const bayes_memory *memory;
    mv_gp gp, robust;
    /* Learned over the search: each control's inverse length, and the share of the variance that no
     * smooth function explains. */
    double *scales, roughness;
    double nugget; /* the roughness of the latest fit */
    double knee;   /* nA: where compression sets in, as a root mean square */
    size_t draws;
    double *deviations; /* draws x channels: how a draw differs from the mean, at variance 1 */
    double *scratch;
} bayes_model;

void model_init(bayes_model *model, const bayes_memory *memory, size_t draws);
void model_clear(bayes_model *model);

/* nA: a spread of the outputs that a quarter of the observations stay below. */
double model_usual_size(const bayes_model *model);

/* False if the memory allows no model. A `close` one is of the first few observations alone, and
 * follows them exactly. */
bool model_fit(bayes_model *model, double knee, bool close);

/* Moves the scales and the roughness towards what the latest fit makes likeliest. */
void model_learn(bayes_model *model);

/* Draws new `deviations`, in which the channels vary together as they have been seen to,
 * `boldness` times as far. */
void model_draw(bayes_model *model, mv_random *random, double boldness);

/* Turns values of the channels, plus `spread` times a draw's deviations, into outputs. */
void model_outputs(const bayes_model *model, const double *values, double spread, size_t draw,
                   double *outputs);

/* The outputs of an observation, with as much noise taken away as its neighbours allow. */
void model_smooth(bayes_model *model, size_t index, double *outputs);

/* The gap that robustness takes at an observation; 0 while nothing is known. */
double model_robust_gap(bayes_model *model, size_t index);

/* The gaps that robustness may take at MV_GP_LANES positions, hopeful where little is known; 0
 * while nothing is. */
void model_robust_gaps(bayes_model *model, const double *positions, double *gaps);

#endif

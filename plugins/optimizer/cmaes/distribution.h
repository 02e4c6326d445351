/* The search distribution of CMA-ES and its update, with active (negative) weights.
 *
 * The constants are the defaults of Hansen's method. A Cholesky factor stands
 * in for the covariance's symmetric root, which spares an eigendecomposition. */
#ifndef MV_CMAES_DISTRIBUTION_H
#define MV_CMAES_DISTRIBUTION_H

#include "common/numeric/sort.h"
#include <matevo/random.h>
#include <matevo/state.h>

typedef struct cma_rates {
    double effective_parents;
    double step_path, step_damping, shape_path, rank_one, rank_many;
} cma_rates;

typedef struct cma_distribution {
    size_t size, population;
    uint64_t generation;
    double step;
    double *mean, *step_path, *shape_path;
    double *covariance, *factor; /* size x size, lower triangles */
    cma_rates rates;
    double *weights;          /* one a rank */
    double *normals, *shaped; /* population x size: the draws, before and after the factor */
} cma_distribution;

void cma_init(cma_distribution *cma, size_t size, size_t largest_population);
void cma_clear(cma_distribution *cma);

/* Starts afresh, with a round distribution about `mean`, which the caller has set. */
void cma_start(cma_distribution *cma, size_t population, double step);

/* Writes population x size points. */
void cma_sample(cma_distribution *cma, mv_random *random, double *points);

/* `ranking` lists those points, best first. False once the distribution has degenerated. */
bool cma_update(cma_distribution *cma, const mv_keyed *ranking);

void cma_transfer(cma_distribution *cma, size_t largest_population, mv_state *state);

#endif

#include "distribution.h"

#include "common/numeric/cholesky.h"
#include <glib.h>

/* Bounds on the widest standard deviation, in ranges. */
#define NARROWEST 1e-13
#define WIDEST 1.0

void cma_init(cma_distribution *cma, size_t size, size_t largest_population) {
    *cma = (cma_distribution){.size = size,
                              .mean = g_new0(double, size),
                              .step_path = g_new(double, size),
                              .shape_path = g_new(double, size),
                              .covariance = g_new(double, (size * size)),
                              .factor = g_new(double, (size * size)),
                              .weights = g_new(double, largest_population),
                              .normals = g_new(double, (largest_population * size)),
                              .shaped = g_new(double, (largest_population * size))};
}

void cma_clear(cma_distribution *cma) {
    g_free(cma->mean);
    g_free(cma->step_path);
    g_free(cma->shape_path);
    g_free(cma->covariance);
    g_free(cma->factor);
    g_free(cma->weights);
    g_free(cma->normals);
    g_free(cma->shaped);
}

static cma_rates rates_for(double size, double parents) {
    cma_rates rates = {.effective_parents = parents,
                       .step_path = (parents + 2.0) / (size + parents + 5.0),
                       .shape_path = (4.0 + parents / size) / (size + 4.0 + 2.0 * parents / size),
                       .rank_one = 2.0 / ((size + 1.3) * (size + 1.3) + parents)};
    rates.step_damping =
        1.0 + 2.0 * fmax(0.0, sqrt((parents - 1.0) / (size + 1.0)) - 1.0) + rates.step_path;
    rates.rank_many = fmin(1.0 - rates.rank_one, 2.0 * (parents - 1.75 + 1.0 / parents) /
                                                     ((size + 2.0) * (size + 2.0) + parents));
    return rates;
}

/* The better half's weights sum to 1; the worse half's are negative, and small enough to keep the
 * covariance positive definite. */
static void set_weights(cma_distribution *cma) {
    double sums[2] = {0.0, 0.0}, squares[2] = {0.0, 0.0}; /* of the positive and the negative */
    for (size_t rank = 0; rank < cma->population; rank++) {
        const double weight = log((double)(cma->population + 1) / (double)(2 * rank + 2));
        cma->weights[rank] = weight;
        sums[weight < 0.0] += fabs(weight);
        squares[weight < 0.0] += weight * weight;
    }
    const double size = (double)cma->size, parents = sums[0] * sums[0] / squares[0];
    const cma_rates rates = cma->rates = rates_for(size, parents);
    const double negative_sum =
        fmin(fmin(1.0 + rates.rank_one / rates.rank_many,
                  1.0 + 2.0 * sums[1] * sums[1] / squares[1] / (parents + 2.0)),
             (1.0 - rates.rank_one - rates.rank_many) / (size * rates.rank_many));
    for (size_t rank = 0; rank < cma->population; rank++) {
        cma->weights[rank] *= cma->weights[rank] < 0.0 ? negative_sum / sums[1] : 1.0 / sums[0];
    }
}

static bool factor_covariance(cma_distribution *cma) {
    memcpy(cma->factor, cma->covariance, cma->size * cma->size * sizeof *cma->factor);
    return mv_cholesky_factor(cma->factor, cma->size);
}

void cma_start(cma_distribution *cma, size_t population, double step) {
    cma->population = population;
    cma->generation = 0;
    cma->step = step;
    for (size_t i = 0; i < cma->size; i++) {
        cma->step_path[i] = cma->shape_path[i] = 0.0;
        for (size_t j = 0; j < cma->size; j++) {
            cma->covariance[i * cma->size + j] = i == j;
        }
    }
    factor_covariance(cma);
    set_weights(cma);
}

void cma_sample(cma_distribution *cma, mv_random *random, double *points) {
    const size_t size = cma->size;
    for (size_t first = 0; first < cma->population * size; first += size) {
        for (size_t i = 0; i < size; i++) {
            cma->normals[first + i] = mv_random_normal(random);
            cma->shaped[first + i] = mv_dot(cma->factor + i * size, cma->normals + first, i + 1);
            points[first + i] = cma->mean[i] + cma->step * cma->shaped[first + i];
        }
    }
}

/* One coordinate of the weighted mean of the better half of `rows`. */
static double recombine(const cma_distribution *cma, const mv_keyed *ranking, const double *rows,
                        size_t coordinate) {
    double sum = 0.0;
    for (size_t rank = 0; rank < cma->population / 2; rank++) {
        sum += cma->weights[rank] * rows[ranking[rank].index * cma->size + coordinate];
    }
    return sum;
}

/* What a path keeps unit variance with, when it forgets at `rate`. */
static double path_gain(const cma_distribution *cma, double rate) {
    return sqrt(rate * (2.0 - rate) * cma->rates.effective_parents);
}

static void add_outer_product(cma_distribution *cma, double weight, const double *vector) {
    for (size_t i = 0; i < cma->size; i++) {
        for (size_t j = 0; j <= i; j++) {
            cma->covariance[i * cma->size + j] += weight * vector[i] * vector[j];
        }
    }
}

static void update_covariance(cma_distribution *cma, const mv_keyed *ranking, bool path_stalled) {
    const cma_rates *rates = &cma->rates;
    const size_t size = cma->size;
    double kept = 1.0 - rates->rank_one;
    kept += path_stalled ? rates->rank_one * rates->shape_path * (2.0 - rates->shape_path) : 0.0;
    for (size_t rank = 0; rank < cma->population; rank++) {
        kept -= rates->rank_many * cma->weights[rank];
    }
    for (size_t i = 0; i < size * size; i++) {
        cma->covariance[i] *= kept;
    }
    add_outer_product(cma, rates->rank_one, cma->shape_path);
    for (size_t rank = 0; rank < cma->population; rank++) {
        const size_t first = ranking[rank].index * size;
        double weight = rates->rank_many * cma->weights[rank];
        if (weight < 0.0) {
            weight *= (double)size / mv_dot(cma->normals + first, cma->normals + first, size);
        }
        add_outer_product(cma, weight, cma->shaped + first);
    }
}

/* Returns the length of the step path over its expected length under random selection. */
static double update_step_path(cma_distribution *cma, const mv_keyed *ranking) {
    const double rate = cma->rates.step_path, size = (double)cma->size;
    for (size_t i = 0; i < cma->size; i++) {
        cma->step_path[i] = (1.0 - rate) * cma->step_path[i] +
                            path_gain(cma, rate) * recombine(cma, ranking, cma->normals, i);
    }
    const double expected = sqrt(size) * (1.0 - 1.0 / (4.0 * size) + 1.0 / (21.0 * size * size));
    return sqrt(mv_dot(cma->step_path, cma->step_path, cma->size)) / expected;
}

bool cma_update(cma_distribution *cma, const mv_keyed *ranking) {
    const cma_rates *rates = &cma->rates;
    const double length = update_step_path(cma, ranking);
    const double warmed = sqrt(1.0 - pow(1.0 - rates->step_path, 2.0 * (double)++cma->generation));
    /* While the step grows fast, the shape path would stretch the covariance wrongly. */
    const bool path_stalled = length / warmed >= 1.4 + 2.0 / (double)(cma->size + 1);
    const double gain = path_stalled ? 0.0 : path_gain(cma, rates->shape_path);
    for (size_t i = 0; i < cma->size; i++) {
        const double move = recombine(cma, ranking, cma->shaped, i);
        cma->mean[i] += cma->step * move;
        cma->shape_path[i] = (1.0 - rates->shape_path) * cma->shape_path[i] + gain * move;
    }
    update_covariance(cma, ranking, path_stalled);
    double widest = 0.0;
    for (size_t i = 0; i < cma->size; i++) {
        widest = fmax(widest, sqrt(cma->covariance[i * cma->size + i]));
    }
    cma->step *= exp(rates->step_path / rates->step_damping * (length - 1.0));
    cma->step = fmin(cma->step, WIDEST / widest);
    return cma->step * widest > NARROWEST && factor_covariance(cma);
}

void cma_transfer(cma_distribution *cma, size_t largest_population, mv_state *state) {
    MV_STATE_FIELD(state, cma->population);
    MV_STATE_FIELD(state, cma->generation);
    MV_STATE_FIELD(state, cma->step);
    MV_STATE_ARRAY(state, cma->mean, cma->size);
    MV_STATE_ARRAY(state, cma->step_path, cma->size);
    MV_STATE_ARRAY(state, cma->shape_path, cma->size);
    MV_STATE_ARRAY(state, cma->covariance, cma->size * cma->size);
    if (state->loading) {
        state->failed = state->failed || cma->population < 2 ||
                        cma->population > largest_population || !factor_covariance(cma);
        if (!state->failed) {
            set_weights(cma);
        }
    }
}

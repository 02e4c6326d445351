#include "common/numeric/gaussian_process.h"

#include "common/numeric/cholesky.h"
#include <float.h>
#include <glib.h>
#include <math.h>

void mv_gp_init(mv_gp *gp, size_t dimensions, size_t channels, size_t most_samples) {
    *gp = (mv_gp){.dimensions = dimensions,
                  .channels = channels,
                  .scales = g_new0(double, dimensions),
                  .positions = g_new(double, (dimensions * most_samples)),
                  .noise = g_new(double, most_samples),
                  .samples = g_new(double, (channels * most_samples)),
                  .means = g_new(double, channels),
                  .factor = g_new(double, (most_samples * most_samples)),
                  .weights = g_new(double, (channels * most_samples)),
                  .scratch = g_new(double, ((most_samples + MV_GP_LANES + 2) * most_samples))};
}

void mv_gp_clear(mv_gp *gp) {
    g_free(gp->scales);
    g_free(gp->positions);
    g_free(gp->noise);
    g_free(gp->samples);
    g_free(gp->means);
    g_free(gp->factor);
    g_free(gp->weights);
    g_free(gp->scratch);
}

/* exp(-distance) to 1e-10, in arithmetic that the compiler can vectorise. */
static inline double decay_of(double distance) {
    const double x = distance * (1.0 / 64.0);
    double power =
        1.0 /
        (1.0 + x * (1.0 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 +
                                                             x * (1.0 / 120 + x * (1.0 / 720)))))));
    for (size_t i = 0; i < 6; i++) {
        power *= power;
    }
    return power;
}

/* Writes the kernel between a position, whose coordinates lie `stride` apart, and the first `count`
 * samples; and its decay exp(-distance), from which its slopes follow. */
static void fill_kernel(const mv_gp *gp, const double *position, size_t stride, size_t count,
                        double *restrict kernel, double *restrict decay) {
    memset(kernel, 0, count * sizeof *kernel);
    for (size_t k = 0; k < gp->dimensions; k++) {
        const double *others = gp->positions + k * gp->count;
        const double own = position[k * stride], scale = gp->scales[k] * gp->scales[k];
        for (size_t i = 0; i < count; i++) {
            kernel[i] += scale * (own - others[i]) * (own - others[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const double distance = sqrt(kernel[i]);
        decay[i] = decay_of(distance);
        kernel[i] = (1.0 + distance) * decay[i];
    }
}

/* Each channel gets its generalised least-squares mean. */
static void solve_channels(mv_gp *gp) {
    const size_t count = gp->count;
    double *ones = gp->scratch;
    for (size_t i = 0; i < count; i++) {
        ones[i] = 1.0;
    }
    mv_cholesky_forward(gp->factor, count, ones);
    const double norm = mv_dot(ones, ones, count);
    for (size_t channel = 0; channel < gp->channels; channel++) {
        double *whitened = gp->samples + channel * count, *weights = gp->weights + channel * count;
        mv_cholesky_forward(gp->factor, count, whitened);
        const double mean = gp->means[channel] = mv_dot(ones, whitened, count) / norm;
        for (size_t i = 0; i < count; i++) {
            weights[i] = whitened[i] -= mean * ones[i];
        }
        mv_cholesky_backward(gp->factor, count, weights);
    }
}

bool mv_gp_fit(mv_gp *gp) {
    const size_t count = gp->count;
    double *decay = gp->scratch;
    for (size_t i = 0; i < count; i++) {
        double *row = gp->factor + i * count;
        fill_kernel(gp, gp->positions + i, count, i, row, decay);
        row[i] = 1.0 + gp->noise[i];
        for (size_t j = 0; j < i; j++) {
            gp->factor[j * count + i] = decay[j];
        }
    }
    if (count == 0 || !mv_cholesky_factor(gp->factor, count)) {
        return false;
    }
    solve_channels(gp);
    return true;
}

double mv_gp_predict(mv_gp *gp, const double *position, double *values, double *slopes,
                     double *variance_slope) {
    const size_t count = gp->count, dimensions = gp->dimensions;
    double *kernel = gp->scratch, *decay = kernel + count, *solved = decay + count;
    double *kernel_slope = solved + count;
    fill_kernel(gp, position, 1, count, kernel, decay);
    for (size_t channel = 0; channel < gp->channels; channel++) {
        values[channel] = gp->means[channel] + mv_dot(gp->weights + channel * count, kernel, count);
    }
    memcpy(solved, kernel, count * sizeof *solved);
    mv_cholesky_forward(gp->factor, count, solved);
    const double variance = 1.0 - mv_dot(solved, solved, count);
    if (variance_slope) {
        mv_cholesky_backward(gp->factor, count, solved);
    }
    for (size_t k = 0; k < dimensions; k++) {
        const double *others = gp->positions + k * count;
        const double own = position[k], scale = gp->scales[k] * gp->scales[k];
        for (size_t i = 0; i < count; i++) {
            kernel_slope[i] = scale * (others[i] - own) * decay[i];
        }
        for (size_t channel = 0; channel < gp->channels; channel++) {
            slopes[channel * dimensions + k] =
                mv_dot(gp->weights + channel * count, kernel_slope, count);
        }
        if (variance_slope) {
            variance_slope[k] = -2.0 * mv_dot(solved, kernel_slope, count);
        }
    }
    return fmax(variance, 0.0);
}

/* Adds the rows, each of MV_GP_LANES values, times their weights. Lanes never mix, so the sums are
 * the same however the compiler vectorises them. */
static inline void add_rows(const double *rows, const double *weights, size_t count, double *sums) {
    double lanes[MV_GP_LANES] = {0};
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < MV_GP_LANES; lane++) {
            lanes[lane] += weights[i] * rows[i * MV_GP_LANES + lane];
        }
    }
    memcpy(sums, lanes, sizeof lanes);
}

void mv_gp_predict_many(mv_gp *gp, const double *positions, double *values, double *variances) {
    const size_t count = gp->count;
    double *rows = gp->scratch, *kernel = rows + count * MV_GP_LANES, *decay = kernel + count;
    double sums[MV_GP_LANES];
    for (size_t lane = 0; lane < MV_GP_LANES; lane++) {
        fill_kernel(gp, positions + lane * gp->dimensions, 1, count, kernel, decay);
        for (size_t i = 0; i < count; i++) {
            rows[i * MV_GP_LANES + lane] = kernel[i];
        }
        variances[lane] = 1.0;
    }
    for (size_t channel = 0; channel < gp->channels; channel++) {
        add_rows(rows, gp->weights + channel * count, count, sums);
        for (size_t lane = 0; lane < MV_GP_LANES; lane++) {
            values[lane * gp->channels + channel] = gp->means[channel] + sums[lane];
        }
    }
    for (size_t i = 0; i < count; i++) {
        const double *factor = gp->factor + i * count, inverse = 1.0 / factor[i];
        add_rows(rows, factor, i, sums);
        for (size_t lane = 0; lane < MV_GP_LANES; lane++) {
            const double solved = (rows[i * MV_GP_LANES + lane] - sums[lane]) * inverse;
            rows[i * MV_GP_LANES + lane] = solved;
            variances[lane] -= solved * solved;
        }
    }
    for (size_t lane = 0; lane < MV_GP_LANES; lane++) {
        variances[lane] = fmax(variances[lane], 0.0);
    }
}

/* Row i becomes column i of the factor's inverse, from its diagonal on. */
static void invert_factor(const mv_gp *gp, double *inverse) {
    const size_t count = gp->count;
    for (size_t i = 0; i < count; i++) {
        const double *factor = gp->factor + i * count, pivot = 1.0 / factor[i];
        for (size_t j = 0; j < i; j++) {
            inverse[j * count + i] = -pivot * mv_dot(factor + j, inverse + j * count + j, i - j);
        }
        inverse[i * count + i] = pivot;
    }
}

/* By any parameter, the slope is half the sum over all pairs of (w w' / variance - inverse kernel
 * matrix) times the kernel's own slope. */
void mv_gp_likelihood_slope(mv_gp *gp, size_t first, size_t channels, double *slope) {
    const size_t count = gp->count, dimensions = gp->dimensions;
    const double *whitened = gp->samples + first * count;
    const double precision =
        (double)count / (mv_dot(whitened, whitened, channels * count) + FLT_MIN);
    double *inverse = gp->scratch, *pairs = inverse + count * count;
    invert_factor(gp, inverse);
    memset(slope, 0, (dimensions + 1) * sizeof *slope);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            pairs[j] = -mv_dot(inverse + i * count + i, inverse + j * count + i, count - i);
        }
        for (size_t channel = first; channel < first + channels; channel++) {
            const double *weights = gp->weights + channel * count, own = precision * weights[i];
            for (size_t j = 0; j <= i; j++) {
                pairs[j] += own * weights[j];
            }
        }
        slope[dimensions] += pairs[i] / 2.0;
        for (size_t j = 0; j < i; j++) {
            pairs[j] *= gp->factor[j * count + i];
        }
        for (size_t k = 0; k < dimensions; k++) {
            const double *others = gp->positions + k * count;
            double sum = 0.0;
            for (size_t j = 0; j < i; j++) {
                sum += pairs[j] * (others[i] - others[j]) * (others[i] - others[j]);
            }
            slope[k] -= sum * gp->scales[k] * gp->scales[k];
        }
    }
}

/* A Gaussian process (Matern 3/2) of at most a few hundred samples. Its channels share the kernel,
 * so one factorisation serves them all; each has a constant mean of its own. Variances are shares
 * of a channel's prior variance, which its whitened samples estimate.
 *
 * The caller sets `count` and fills the first four arrays, whose rows are `count` long, and fits.
 */
#ifndef MV_COMMON_NUMERIC_GAUSSIAN_PROCESS_H
#define MV_COMMON_NUMERIC_GAUSSIAN_PROCESS_H

#include <matevo/api.h>

enum { MV_GP_LANES = 8 }; /* the positions that mv_gp_predict_many takes at once */

typedef struct mv_gp {
    size_t dimensions, channels, count;
    double *scales;    /* one a dimension: what turns a difference into lengths */
    double *positions; /* dimensions x count */
    double *noise;     /* one a sample: its variance, above 0 */
    double *samples;   /* channels x count; fitting takes the mean away and whitens them */

    double *means;   /* one a channel */
    double *factor;  /* count x count: the kernel matrix's Cholesky factor; above it, its decays */
    double *weights; /* channels x count: of each sample's kernel in a prediction */
    double *scratch;
} mv_gp;

void mv_gp_init(mv_gp *gp, size_t dimensions, size_t channels, size_t most_samples);
void mv_gp_clear(mv_gp *gp);

/* False if the samples allow no model. */
bool mv_gp_fit(mv_gp *gp);

/* Writes the channels' values and their slopes (channels x dimensions), and returns the variance,
 * which is 0 at a noiseless sample and 1 far from all. `variance_slope` may be NULL. */
double mv_gp_predict(mv_gp *gp, const double *position, double *values, double *slopes,
                     double *variance_slope);

/* The same without slopes, and faster, for MV_GP_LANES rows of positions and of values. */
void mv_gp_predict_many(mv_gp *gp, const double *positions, double *values, double *variances);

/* Writes the slope of the log likelihood of one channel, as a mean over `channels` from `first`
 * whose common prior variance is the likeliest: by the logarithm of each scale, and then by a
 * variance added to every sample's noise. */
void mv_gp_likelihood_slope(mv_gp *gp, size_t first, size_t channels, double *slope);

#endif

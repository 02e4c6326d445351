/* A Gaussian process fitted to the samples nearest to one position.
 *
 * Its channels are those of a sample and, last, the gap aimed at. Each sample's channels are
 * divided by the root of its spread, which keeps a region of large currents from drowning its
 * neighbours; the gap is a channel so that it is scaled alike. */
#ifndef MV_ATLAS_LOCAL_MODEL_H
#define MV_ATLAS_LOCAL_MODEL_H

#include "common/numeric/gaussian_process.h"
#include "samples.h"
#include <matevo/optimizer.h>

enum { MAX_NEIGHBOURS = 96 };

typedef struct local_model {
    const mv_problem *problem;
    size_t channels, wanted;
    /* Learned over the whole search: each control's share of the squared slopes, with mean 1. */
    double *influence;

    /* Set by local_model_fit. */
    mv_gp gp;
    bool clipped;    /* some of the neighbours are */
    double *stretch; /* a control's weight in distances */
    double radius;   /* the distance of the farthest neighbour */

    /* Set by local_model_predict. */
    double *values, *slopes;   /* channels, and channels x controls */
    double uncertainty;        /* 0 at a noiseless sample, 1 far from all */
    double *uncertainty_slope; /* of its logarithm, one a control */
} local_model;

void local_model_init(local_model *model, const mv_problem *problem);
void local_model_clear(local_model *model);

/* `noise` is the standard deviation of a reading. False if the samples allow no model. */
bool local_model_fit(local_model *model, atlas_samples *samples, const double *center, double gap,
                     double noise);

void local_model_predict(local_model *model, const double *position);

/* Updates `influence` from the latest prediction. */
void local_model_learn(local_model *model);

/* The standard deviation, at uncertainty 1, of channel `high` less channel `low` and the gap. */
double local_model_deviation(const local_model *model, size_t high, size_t low);

#endif

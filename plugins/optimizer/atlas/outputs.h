/* What one genome's outputs (points x readouts) say about the labellings of the points.
 * A labelling has point 0 as its most significant bit. */
#ifndef MV_ATLAS_OUTPUTS_H
#define MV_ATLAS_OUTPUTS_H

#include <matevo/optimizer.h>

enum {
    MAX_POINTS = 16,
    FLIP_REACH = 3, /* a near labelling flips one of this many points on a side of a threshold */
    MAX_NEAR = (MAX_POINTS + 1) * (2 * FLIP_REACH - 1)
};

typedef struct near_labellings {
    size_t count;
    uint64_t keys[MAX_NEAR]; /* none is constant */
} near_labellings;

static inline size_t outputs_width(const mv_problem *problem) {
    return problem->points * problem->readouts;
}

static inline uint64_t labelling_bit(const mv_problem *problem, size_t point) {
    return UINT64_C(1) << (problem->points - 1 - point);
}

static inline size_t labelling_count(const mv_problem *problem) {
    return ((size_t)1 << problem->points) - 2;
}

/* Takes each read-out's mean away, which changes no gap. The two arrays may be one. */
void outputs_center(const mv_problem *problem, const double *outputs, double *centered);

/* A sample is a genome's centered outputs and, if the device clips, two more points on the same
 * scale: a floor and a ceiling, one gap beyond the limits. So an output is clear of a limit just as
 * it is of the other class: by being the gap away. */
static inline size_t sample_width(const mv_problem *problem) {
    return (problem->points + (problem->clipping ? 2 : 0)) * problem->readouts;
}

/* Outputs that are not finite give a flat sample, which steers the plans away. */
void outputs_to_sample(const mv_problem *problem, const double *outputs, double *sample);

bool sample_is_clipped(const mv_problem *problem, const double *sample);

/* The root mean square of centered outputs. */
double outputs_spread(const mv_problem *problem, const double *centered);

/* The smallest over the read-outs. */
double labelling_gap(const mv_problem *problem, uint64_t labelling, const double *outputs);

/* How far the pairs of points fall short of the problem's gap, in units of the outputs' spread:
 * flat outputs have almost no negative gap, yet are near no solution. */
double labelling_shortfall(const mv_problem *problem, uint64_t labelling, const double *centered);

/* The labellings that a threshold gives, as the hasher names them, and those one point away. */
mv_status labellings_near(const mv_problem *problem, const mv_instance *hasher,
                          const double *outputs, near_labellings *near, mv_error *error);

/* Refuses a hasher whose keys are not labellings. `choice` is its place in the config. */
mv_status labellings_check_hasher(const mv_problem *problem, const mv_instance *hasher,
                                  const mv_value *choice, mv_error *error);

#endif

#include "local_model.h"

#include "common/numeric/cholesky.h"
#include "outputs.h"
#include <float.h>
#include <glib.h>

enum { LEARNING_STEPS = 2 };
#define LENGTH_SCALE 1.5 /* in radii */
#define SMALLEST_RADIUS 1e-4
#define NUGGET 1e-5          /* keeps the kernel matrix regular when samples coincide */
#define INFLUENCE_RATE 0.006 /* the weight of one prediction in `influence` */
#define LEAST_INFLUENCE 1e-3

void local_model_init(local_model *model, const mv_problem *problem) {
    const size_t controls = problem->control_count, channels = sample_width(problem) + 1;
    *model = (local_model){.problem = problem,
                           .channels = channels,
                           .wanted = CLAMP(10 * controls + 4, 12, MAX_NEIGHBOURS),
                           .influence = g_new(double, controls),
                           .stretch = g_new(double, controls),
                           .values = g_new(double, channels),
                           .slopes = g_new(double, (channels * controls)),
                           .uncertainty_slope = g_new(double, controls)};
    mv_gp_init(&model->gp, controls, channels, model->wanted);
    for (size_t i = 0; i < controls; i++) {
        model->influence[i] = 1.0;
    }
}

void local_model_clear(local_model *model) {
    mv_gp_clear(&model->gp);
    g_free(model->influence);
    g_free(model->stretch);
    g_free(model->values);
    g_free(model->slopes);
    g_free(model->uncertainty_slope);
}

/* Copies the neighbours in, and writes what a unit of noise adds to each one's variance. */
static void gather(local_model *model, const atlas_samples *samples, const mv_keyed *nearest,
                   double gap) {
    const size_t count = model->gp.count;
    model->clipped = false;
    for (size_t i = 0; i < count; i++) {
        const size_t index = nearest[i].index;
        for (size_t control = 0; control < samples->controls; control++) {
            model->gp.positions[control * count + i] =
                samples->positions[control * samples->allocated + index];
        }
        const double *outputs = samples_outputs(samples, index);
        model->clipped = model->clipped || sample_is_clipped(model->problem, outputs);
        const double scale = 1.0 / sqrt(outputs_spread(model->problem, outputs) + 4.0 * gap);
        for (size_t channel = 0; channel < model->channels; channel++) {
            model->gp.samples[channel * count + i] =
                scale * (channel < samples->width ? outputs[channel] : gap);
        }
        model->gp.noise[i] = scale * scale / samples->readings[index];
    }
}

/* A rough prior variance of an output: neighbours are alike, so they show only part of it. */
static double signal_variance(const local_model *model) {
    const size_t width = outputs_width(model->problem);
    double squares = 0.0;
    for (size_t channel = 0; channel < width; channel++) {
        const double *values = model->gp.samples + channel * model->gp.count;
        for (size_t i = 1; i < model->gp.count; i++) {
            squares += (values[i] - values[0]) * (values[i] - values[0]);
        }
    }
    return 2.0 * squares / (double)(model->gp.count * width) + DBL_MIN;
}

/* Which controls matter differs from place to place, so each model takes steps towards the scales
 * that its own neighbours make likeliest. */
static void learn_scales(local_model *model) {
    mv_gp *gp = &model->gp;
    double *slope = model->slopes; /* the next prediction's to fill */
    mv_gp_likelihood_slope(gp, 0, outputs_width(model->problem), slope);
    for (size_t control = 0; control < gp->dimensions; control++) {
        const double step = 4.0 * slope[control] / (double)gp->count;
        gp->scales[control] *= isfinite(step) ? exp(CLAMP(step, -0.7, 0.7)) : 1.0;
    }
}

bool local_model_fit(local_model *model, atlas_samples *samples, const double *center, double gap,
                     double noise) {
    for (size_t control = 0; control < samples->controls; control++) {
        /* At a power of 0.5, the weights would even out the slopes. */
        model->stretch[control] = pow(model->influence[control] + LEAST_INFLUENCE, 0.4);
    }
    mv_keyed nearest[MAX_NEIGHBOURS];
    const size_t count = samples_nearest(samples, center, model->stretch, model->wanted, nearest);
    if (count == 0) {
        return false;
    }
    mv_gp *gp = &model->gp;
    gp->count = count;
    model->radius = sqrt(nearest[count - 1].key) + SMALLEST_RADIUS;
    for (size_t control = 0; control < samples->controls; control++) {
        gp->scales[control] = model->stretch[control] / (LENGTH_SCALE * model->radius);
    }
    for (size_t round = 0;; round++) {
        gather(model, samples, nearest, gap);
        const double noise_share = noise > 0.0 ? noise * noise / signal_variance(model) : 0.0;
        for (size_t i = 0; i < count; i++) {
            gp->noise[i] = NUGGET + noise_share * gp->noise[i];
        }
        const bool fitted = mv_gp_fit(gp);
        if (!fitted || round == LEARNING_STEPS) {
            return fitted;
        }
        learn_scales(model);
    }
}

void local_model_predict(local_model *model, const double *position) {
    const double variance = NUGGET + mv_gp_predict(&model->gp, position, model->values,
                                                   model->slopes, model->uncertainty_slope);
    model->uncertainty = sqrt(variance);
    for (size_t control = 0; control < model->problem->control_count; control++) {
        model->uncertainty_slope[control] /= 2.0 * variance;
    }
}

void local_model_learn(local_model *model) {
    const size_t controls = model->problem->control_count;
    const size_t count = outputs_width(model->problem) * controls;
    const double total = mv_dot(model->slopes, model->slopes, count);
    for (size_t control = 0; control < controls && isnormal(total); control++) {
        double squares = 0.0;
        for (size_t i = control; i < count; i += controls) {
            squares += model->slopes[i] * model->slopes[i];
        }
        model->influence[control] +=
            INFLUENCE_RATE * (squares / total * (double)controls - model->influence[control]);
    }
}

double local_model_deviation(const local_model *model, size_t high, size_t low) {
    const size_t count = model->gp.count;
    const double *gap = model->gp.samples + (model->channels - 1) * count;
    double squares = 0.0;
    for (size_t i = 0; i < count; i++) {
        const double margin =
            model->gp.samples[high * count + i] - model->gp.samples[low * count + i] - gap[i];
        squares += margin * margin;
    }
    return sqrt(squares / (double)count) + FLT_MIN;
}

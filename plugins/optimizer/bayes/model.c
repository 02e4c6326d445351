#include "model.h"

#include "common/numeric/cholesky.h"
#include "common/numeric/sort.h"
#include <float.h>

enum { CLOSE_A_CONTROL = 4 }; /* observations in a close model */

#define CLOSE_ROUGHNESS 1e-6
#define USUAL_SCALE 2.0 /* with five controls */
#define USUAL_ROUGHNESS 1e-4
#define LEAST_ROUGHNESS 1e-7
#define MEAN_KNEE 10.0       /* in knees: the means are far larger than the differences */
#define LARGEST_RADIUS 100.0 /* of compressed outputs; it keeps draws finite */
#define HOPE 0.5             /* by which the logarithm of an unknown robust gap is lowered */

static size_t channel_count(const bayes_memory *memory) {
    return memory->width + memory->readouts;
}

/* Distances grow with the root of the controls, and lengths should too. */
static double usual_scale(const bayes_memory *memory) {
    return USUAL_SCALE * sqrt(5.0 / (double)MAX(memory->controls, 5));
}

void model_init(bayes_model *model, const bayes_memory *memory, size_t draws) {
    const size_t controls = memory->controls, channels = channel_count(memory);
    *model = (bayes_model){.memory = memory,
                           .scales = g_new(double, controls),
                           .roughness = USUAL_ROUGHNESS,
                           .draws = draws,
                           .deviations = g_new0(double, (draws * channels)),
                           .scratch = g_new(double, channels + memory->room + controls + 1)};
    mv_gp_init(&model->gp, controls, channels, memory->room);
    mv_gp_init(&model->robust, controls, 1, memory->room);
    for (size_t i = 0; i < controls; i++) {
        model->scales[i] = usual_scale(memory);
    }
}

void model_clear(bayes_model *model) {
    mv_gp_clear(&model->gp);
    mv_gp_clear(&model->robust);
    g_free(model->scales);
    g_free(model->deviations);
    g_free(model->scratch);
}

/* Writes the outputs less their means, then the means, and returns the former's root mean square.
 */
static double center(const bayes_memory *memory, const double *outputs, double *values) {
    for (size_t readout = 0; readout < memory->readouts; readout++) {
        double mean = 0.0;
        for (size_t i = readout; i < memory->width; i += memory->readouts) {
            mean += outputs[i] / (double)memory->points;
        }
        for (size_t i = readout; i < memory->width; i += memory->readouts) {
            values[i] = outputs[i] - mean;
        }
        values[memory->width + readout] = mean;
    }
    return sqrt(mv_dot(values, values, memory->width) / (double)memory->width);
}

double model_usual_size(const bayes_model *model) {
    const bayes_memory *memory = model->memory;
    g_autofree mv_keyed *sizes = g_new(mv_keyed, memory->room);
    size_t count = 0;
    for (size_t i = 0; i < memory_count(memory); i++) {
        const double spread = center(memory, memory_outputs(memory, i), model->scratch);
        sizes[count] =
            (mv_keyed){memory->points > 1 ? spread : fabs(model->scratch[memory->width]), i};
        count += sizes[count].key > 0.0;
    }
    mv_sort_keyed(sizes, count);
    return count ? sizes[count / 4].key : 1.0;
}

/* Writes an observation's centered outputs and means to the scratch, and returns the factor that
 * compresses the former. */
static double gain_of(const bayes_model *model, size_t index) {
    const double size =
        center(model->memory, memory_outputs(model->memory, index), model->scratch) / model->knee;
    return (size > 1e-6 ? asinh(size) / size : 1.0) / model->knee;
}

/* Fills the process's samples, and its noise with what each one's would be at a prior variance
 * of 1. */
static void compress(bayes_model *model) {
    const bayes_memory *memory = model->memory;
    mv_gp *gp = &model->gp;
    const double *values = model->scratch;
    for (size_t i = 0; i < gp->count; i++) {
        const double gain = gain_of(model, i);
        for (size_t channel = 0; channel < gp->channels; channel++) {
            gp->samples[channel * gp->count + i] =
                channel < memory->width ? gain * values[channel]
                                        : asinh(values[channel] / (MEAN_KNEE * model->knee));
        }
        const double noise = gain * memory_noise(memory);
        gp->noise[i] = noise * noise / memory_at(memory, i)->readings;
        for (size_t k = 0; k < memory->controls; k++) {
            gp->positions[k * gp->count + i] = memory_at(memory, i)->position[k];
        }
    }
}

/* A rough prior variance of a channel: samples that lie close show only part of it. */
static double signal_variance(const bayes_model *model) {
    const mv_gp *gp = &model->gp;
    const size_t size = model->memory->width * gp->count;
    return mv_dot(gp->samples, gp->samples, size) / (double)size + 0.1;
}

static void fit_robust_gaps(bayes_model *model) {
    const bayes_memory *memory = model->memory;
    mv_gp *gp = &model->robust;
    gp->count = 0;
    for (size_t i = 0; i < memory_count(memory); i++) {
        gp->count += memory_at(memory, i)->robust_gap > 0.0;
    }
    for (size_t i = 0, known = 0; known < gp->count; i++) {
        const observation *seen = memory_at(memory, i);
        if (seen->robust_gap > 0.0) {
            for (size_t k = 0; k < memory->controls; k++) {
                gp->positions[k * gp->count + known] = seen->position[k];
            }
            gp->noise[known] = 0.01;
            gp->samples[known++] = log(seen->robust_gap);
        }
    }
    memcpy(gp->scales, model->gp.scales, memory->controls * sizeof *gp->scales);
    gp->count = mv_gp_fit(gp) ? gp->count : 0;
}

bool model_fit(bayes_model *model, double knee, bool close) {
    const size_t controls = model->memory->controls;
    mv_gp *gp = &model->gp;
    gp->count =
        MIN(memory_count(model->memory), close ? CLOSE_A_CONTROL * (controls + 1) : SIZE_MAX);
    model->nugget = close ? CLOSE_ROUGHNESS : model->roughness;
    if (gp->count == 0) {
        return false;
    }
    model->knee = knee;
    compress(model);
    const double variance = signal_variance(model);
    for (size_t i = 0; i < gp->count; i++) {
        gp->noise[i] = gp->noise[i] / variance + model->nugget;
    }
    memcpy(gp->scales, model->scales, controls * sizeof *gp->scales);
    fit_robust_gaps(model);
    return mv_gp_fit(gp);
}

/* One step of Newton's method on a logarithm, with a guess for the curvature and a normal prior. */
static double step_towards(double value, double slope, double curvature, double usual,
                           double pull) {
    const double step = (slope - pull * log(value / usual)) / (curvature + pull);
    return isfinite(step) ? value * exp(CLAMP(step, -0.4, 0.4)) : value;
}

/* The outputs vary together, so they count as two independent channels however many they are. */
void model_learn(bayes_model *model) {
    const bayes_memory *memory = model->memory;
    const bool varies = memory->points > 1;
    double *slope = model->scratch;
    mv_gp_likelihood_slope(&model->gp, varies ? 0 : memory->width, memory->width, slope);
    const double weight = varies ? 2.0 : 1.0, curvature = weight * (double)model->gp.count / 4.0;
    for (size_t k = 0; k < memory->controls; k++) {
        model->scales[k] =
            step_towards(model->scales[k], weight * slope[k], curvature, usual_scale(memory), 2.0);
    }
    model->roughness =
        fmax(step_towards(model->roughness, weight * slope[memory->controls] * model->roughness,
                          0.3 * curvature, USUAL_ROUGHNESS, 0.3),
             LEAST_ROUGHNESS);
}

void model_draw(bayes_model *model, mv_random *random, double boldness) {
    const mv_gp *gp = &model->gp;
    double *weights = model->scratch;
    for (size_t draw = 0; draw < model->draws; draw += 2) {
        const double scale = boldness / sqrt((double)MAX(gp->count, 2) - 1.0);
        for (size_t i = 0; i < gp->count; i++) {
            weights[i] = scale * mv_random_normal(random);
        }
        double *first = model->deviations + draw * gp->channels, *opposite = first + gp->channels;
        for (size_t channel = 0; channel < gp->channels; channel++) {
            first[channel] = mv_dot(gp->samples + channel * gp->count, weights, gp->count);
            opposite[channel] = -first[channel];
        }
    }
}

static double expand(double radius) {
    const double grown = exp(CLAMP(radius, -LARGEST_RADIUS, LARGEST_RADIUS));
    return (grown - 1.0 / grown) / 2.0;
}

void model_outputs(const bayes_model *model, const double *values, double spread, size_t draw,
                   double *outputs) {
    const size_t width = model->memory->width, readouts = model->memory->readouts;
    const double *deviations = model->deviations + draw * model->gp.channels;
    double squares = 0.0;
    for (size_t i = 0; i < width; i++) {
        outputs[i] = values[i] + spread * deviations[i];
        squares += outputs[i] * outputs[i];
    }
    const double radius = sqrt(squares / (double)width);
    const double gain = model->knee * (radius > 1e-6 ? expand(radius) / radius : 1.0);
    for (size_t readout = 0; readout < readouts; readout++) {
        const double mean = MEAN_KNEE * model->knee *
                            expand(values[width + readout] + spread * deviations[width + readout]);
        for (size_t i = readout; i < width; i += readouts) {
            outputs[i] = mean + gain * outputs[i];
        }
    }
}

void model_smooth(bayes_model *model, size_t index, double *outputs) {
    const bayes_memory *memory = model->memory;
    const mv_gp *gp = &model->gp;
    memcpy(outputs, memory_outputs(memory, index), memory->width * sizeof *outputs);
    if (index >= gp->count) {
        return;
    }
    const double noise = gp->noise[index] - model->nugget, gain = gain_of(model, index);
    for (size_t i = 0; i < memory->width; i++) {
        outputs[i] -= noise * gp->weights[i * gp->count + index] / gain;
    }
}

double model_robust_gap(bayes_model *model, size_t index) {
    const observation *seen = memory_at(model->memory, index);
    if (!isnan(seen->robust_gap) || model->robust.count == 0) {
        return fmax(seen->robust_gap, 0.0);
    }
    double value;
    mv_gp_predict(&model->robust, seen->position, &value, model->scratch, NULL);
    return exp(value);
}

void model_robust_gaps(bayes_model *model, const double *positions, double *gaps) {
    double variances[MV_GP_LANES];
    if (model->robust.count > 0) {
        mv_gp_predict_many(&model->robust, positions, gaps, variances);
    }
    for (size_t i = 0; i < MV_GP_LANES; i++) {
        gaps[i] = model->robust.count > 0 ? exp(gaps[i] - HOPE * sqrt(variances[i])) : 0.0;
    }
}

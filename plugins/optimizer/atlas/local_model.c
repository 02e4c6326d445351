#include "local_model.h"

#include "common/numeric/cholesky.h"
#include "outputs.h"
#include <float.h>
#include <glib.h>

#define LENGTH_SCALE 1.2 /* in radii */
#define SMALLEST_RADIUS 1e-4
#define NUGGET 1e-5          /* keeps the kernel matrix regular when samples coincide */
#define INFLUENCE_RATE 0.002 /* the weight of one prediction in `influence` */
#define LEAST_INFLUENCE 1e-3

void local_model_init(local_model *model, const mv_problem *problem) {
    const size_t controls = problem->control_count, channels = sample_width(problem) + 1;
    const size_t wanted = CLAMP(4 * controls + 4, 12, MAX_NEIGHBOURS);
    *model = (local_model){.problem = problem,
                           .channels = channels,
                           .wanted = wanted,
                           .influence = g_new(double, controls),
                           .stretch = g_new(double, controls),
                           .positions = g_new(double, (controls * wanted)),
                           .factor = g_new(double, (wanted * wanted)),
                           .means = g_new(double, channels),
                           .whitened = g_new(double, (channels * wanted)),
                           .weights = g_new(double, (channels * wanted)),
                           .values = g_new(double, channels),
                           .slopes = g_new(double, (channels * controls)),
                           .uncertainty_slope = g_new(double, controls),
                           .kernel_slopes = g_new(double, (controls * wanted))};
    for (size_t i = 0; i < controls; i++) {
        model->influence[i] = 1.0;
    }
}

void local_model_clear(local_model *model) {
    g_free(model->influence);
    g_free(model->stretch);
    g_free(model->positions);
    g_free(model->factor);
    g_free(model->means);
    g_free(model->whitened);
    g_free(model->weights);
    g_free(model->values);
    g_free(model->slopes);
    g_free(model->uncertainty_slope);
    g_free(model->kernel_slopes);
}

/* The square of what turns a difference in one control into length scales. */
static double squared_scale(const local_model *model, size_t control) {
    const double scale = model->stretch[control] / (LENGTH_SCALE * model->radius);
    return scale * scale;
}

/* Writes the kernel between a position, whose controls lie `stride` apart, and the first `count`
 * neighbours; and its decay exp(-distance), from which its slope follows. */
static void fill_kernel(const local_model *model, const double *position, size_t stride,
                        size_t count, double *restrict kernel, double *restrict decay) {
    memset(kernel, 0, count * sizeof *kernel);
    for (size_t control = 0; control < model->problem->control_count; control++) {
        const double *others = model->positions + control * model->count;
        const double own = position[control * stride], scale = squared_scale(model, control);
        for (size_t i = 0; i < count; i++) {
            kernel[i] += scale * (own - others[i]) * (own - others[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const double distance = sqrt(kernel[i]);
        decay[i] = exp(-distance);
        kernel[i] = (1.0 + distance) * decay[i];
    }
}

/* Copies the neighbours in, and writes what a unit of noise adds to each one's variance. */
static void gather(local_model *model, const atlas_samples *samples, const mv_keyed *nearest,
                   double gap, double *noise_gains) {
    const size_t count = model->count;
    model->clipped = false;
    for (size_t i = 0; i < count; i++) {
        const size_t index = nearest[i].index;
        for (size_t control = 0; control < samples->controls; control++) {
            model->positions[control * count + i] =
                samples->positions[control * samples->allocated + index];
        }
        const double *outputs = samples_outputs(samples, index);
        model->clipped = model->clipped || sample_is_clipped(model->problem, outputs);
        const double scale = 1.0 / sqrt(outputs_spread(model->problem, outputs) + gap);
        for (size_t channel = 0; channel < model->channels; channel++) {
            model->whitened[channel * count + i] =
                scale * (channel < samples->width ? outputs[channel] : gap);
        }
        noise_gains[i] = scale * scale / samples->readings[index];
    }
}

/* A rough prior variance of an output: neighbours are alike, so they show only part of it. */
static double signal_variance(const local_model *model) {
    const size_t width = outputs_width(model->problem);
    double squares = 0.0;
    for (size_t channel = 0; channel < width; channel++) {
        const double *values = model->whitened + channel * model->count;
        for (size_t i = 1; i < model->count; i++) {
            squares += (values[i] - values[0]) * (values[i] - values[0]);
        }
    }
    return 2.0 * squares / (double)(model->count * width) + DBL_MIN;
}

/* Each channel gets its generalised least-squares mean. */
static void solve_channels(local_model *model) {
    const size_t count = model->count;
    double ones[MAX_NEIGHBOURS];
    for (size_t i = 0; i < count; i++) {
        ones[i] = 1.0;
    }
    mv_cholesky_forward(model->factor, count, ones);
    const double norm = mv_dot(ones, ones, count);
    for (size_t channel = 0; channel < model->channels; channel++) {
        double *whitened = model->whitened + channel * count;
        double *weights = model->weights + channel * count;
        mv_cholesky_forward(model->factor, count, whitened);
        const double mean = model->means[channel] = mv_dot(ones, whitened, count) / norm;
        for (size_t i = 0; i < count; i++) {
            weights[i] = whitened[i] -= mean * ones[i];
        }
        mv_cholesky_backward(model->factor, count, weights);
    }
}

bool local_model_fit(local_model *model, atlas_samples *samples, const double *center, double gap,
                     double noise) {
    for (size_t control = 0; control < samples->controls; control++) {
        /* Halfway, in logarithms, between equal weights and weights that even out the slopes. */
        model->stretch[control] = sqrt(sqrt(model->influence[control] + LEAST_INFLUENCE));
    }
    mv_keyed nearest[MAX_NEIGHBOURS];
    const size_t count = samples_nearest(samples, center, model->stretch, model->wanted, nearest);
    if (count == 0) {
        return false;
    }
    model->count = count;
    model->radius = sqrt(nearest[count - 1].key) + SMALLEST_RADIUS;
    double noise_gains[MAX_NEIGHBOURS], decay[MAX_NEIGHBOURS];
    gather(model, samples, nearest, gap, noise_gains);
    const double noise_share = noise > 0.0 ? noise * noise / signal_variance(model) : 0.0;
    for (size_t i = 0; i < count; i++) {
        double *row = model->factor + i * count;
        fill_kernel(model, model->positions + i, count, i, row, decay);
        row[i] = 1.0 + NUGGET + noise_share * noise_gains[i];
    }
    if (!mv_cholesky_factor(model->factor, count)) {
        return false;
    }
    solve_channels(model);
    return true;
}

void local_model_predict(local_model *model, const double *position) {
    const size_t count = model->count, controls = model->problem->control_count;
    double kernel[MAX_NEIGHBOURS], decay[MAX_NEIGHBOURS];
    fill_kernel(model, position, 1, count, kernel, decay);
    for (size_t control = 0; control < controls; control++) {
        const double *others = model->positions + control * count;
        const double own = position[control], scale = squared_scale(model, control);
        for (size_t i = 0; i < count; i++) {
            model->kernel_slopes[control * count + i] = scale * (others[i] - own) * decay[i];
        }
    }
    for (size_t channel = 0; channel < model->channels; channel++) {
        const double *weights = model->weights + channel * count;
        model->values[channel] = model->means[channel] + mv_dot(weights, kernel, count);
        for (size_t control = 0; control < controls; control++) {
            model->slopes[channel * controls + control] =
                mv_dot(weights, model->kernel_slopes + control * count, count);
        }
    }
    mv_cholesky_forward(model->factor, count, kernel);
    const double variance = fmax(1.0 + NUGGET - mv_dot(kernel, kernel, count), NUGGET);
    mv_cholesky_backward(model->factor, count, kernel);
    model->uncertainty = sqrt(variance);
    for (size_t control = 0; control < controls; control++) {
        model->uncertainty_slope[control] =
            -mv_dot(kernel, model->kernel_slopes + control * count, count) / variance;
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
    const size_t count = model->count;
    const double *gap = model->whitened + (model->channels - 1) * count;
    double squares = 0.0;
    for (size_t i = 0; i < count; i++) {
        const double margin =
            model->whitened[high * count + i] - model->whitened[low * count + i] - gap[i];
        squares += margin * margin;
    }
    return sqrt(squares / (double)count) + FLT_MIN;
}

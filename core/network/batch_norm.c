#include "core/network/layer.h"

#include <math.h>

/* The order of its parameters, each with one value a channel. */
enum { MEAN, VARIANCE, WEIGHT, BIAS };

static const double EPSILON = 1e-5;
static const float FIRST_WEIGHT = 0.5F, UNIT = 0.2F;

static mv_status open_batch_norm(mv_layer *layer, G_GNUC_UNUSED const mv_value *options,
                                 G_GNUC_UNUSED const mv_config *config,
                                 G_GNUC_UNUSED mv_error *error) {
    static const char *const names[] = {"mean", "variance", "weight", "bias"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        mv_layer_add_parameter(layer, names[i], i < WEIGHT ? MV_STATISTIC : MV_DIGITAL,
                               (size_t[4]){layer->in.channels});
    }
    layer->state =
        g_new(double, 2 * layer->in.channels); /* the mean and 1 / deviation of the latest pass */
    return MV_OK;
}

static void initialise(mv_layer *layer, const mv_layer_start *start) {
    const size_t channels = layer->in.channels;
    float *values = mv_layer_values(layer), *units = mv_layer_units(layer);
    for (size_t i = 0; i < channels; i++) {
        const mv_spread *wanted = start->wanted && layer->in.height == 0 ? &start->wanted[i] : NULL;
        values[MEAN * channels + i] = values[VARIANCE * channels + i] = 0;
        values[WEIGHT * channels + i] = FIRST_WEIGHT * (wanted ? (float)wanted->deviation : 1);
        values[BIAS * channels + i] = wanted ? (float)wanted->mean : 0;
        units[WEIGHT * channels + i] = units[BIAS * channels + i] =
            wanted ? (float)wanted->deviation : UNIT;
    }
}

/* Runs its statement for each of a channel's signals in every row, whose place is `at`. */
#define FOR_SIGNALS(layer, pass, channel)                                                          \
    for (size_t size = mv_row_size((layer)->in), area = size / (layer)->in.channels, row = 0;      \
         row < (pass)->rows; row++)                                                                \
        for (size_t at = row * size + (channel)*area, end = at + area; at < end; at++)

static double count_of(const mv_layer *layer, const mv_pass *pass) {
    const size_t area = mv_row_size(layer->in) / layer->in.channels;
    return (double)(pass->rows * area);
}

/* The arguments of a pass in either direction; `results` is the outputs or `by_inputs`. */
typedef struct signals {
    mv_layer *layer;
    const mv_pass *pass;
    const float *inputs, *by_outputs;
    float *results;
} signals;

/* Threads take whole cache lines of channels. */
static void share_channels(signals all, mv_span_work *work) {
    enum { LINE = 16, SIGNALS_SHARED = 4096 };
    const size_t lines = (size_t)ceil(SIGNALS_SHARED / (LINE * count_of(all.layer, all.pass)));
    mv_device_share(all.layer->network->device, all.layer->in.channels, lines * LINE, work, &all);
}

static void normalise(void *context, size_t first, size_t count) {
    const signals *all = context;
    const mv_layer *layer = all->layer;
    const mv_pass *pass = all->pass;
    const float *inputs = all->inputs;
    float *outputs = all->results;
    const size_t channels = layer->in.channels;
    double *used = layer->state;
    for (size_t channel = first; channel < first + count; channel++) {
        float *own = mv_layer_values(layer) + channel;
        double mean = own[MEAN * channels], variance = own[VARIANCE * channels];
        if (pass->learning > 0) {
            double sum = 0, squares = 0;
            FOR_SIGNALS(layer, pass, channel) {
                sum += inputs[at];
            }
            sum /= count_of(layer, pass);
            FOR_SIGNALS(layer, pass, channel) {
                squares += (inputs[at] - sum) * (inputs[at] - sum);
            }
            squares /= count_of(layer, pass);
            own[MEAN * channels] = (float)(mean + pass->learning * (sum - mean));
            own[VARIANCE * channels] = (float)(variance + pass->learning * (squares - variance));
            mean = sum;
            variance = squares;
        }
        used[channel] = mean;
        used[channels + channel] = 1 / sqrt(variance + EPSILON);
        const double gain = own[WEIGHT * channels] * used[channels + channel],
                     bias = own[BIAS * channels];
        FOR_SIGNALS(layer, pass, channel) {
            outputs[at] = (float)((inputs[at] - mean) * gain + bias);
        }
    }
}

static mv_status forward(mv_layer *layer, const mv_pass *pass, const float *inputs, float *outputs,
                         G_GNUC_UNUSED mv_error *error) {
    share_channels((signals){layer, pass, inputs, NULL, outputs}, normalise);
    return MV_OK;
}

static void pull_back(void *context, size_t first, size_t channel_count) {
    const signals *all = context;
    const mv_layer *layer = all->layer;
    const mv_pass *pass = all->pass;
    const float *inputs = all->inputs, *by_outputs = all->by_outputs;
    float *by_inputs = all->results;
    const size_t channels = layer->in.channels;
    const double *used = layer->state, count = count_of(layer, pass);
    for (size_t channel = first; channel < first + channel_count; channel++) {
        const double mean = used[channel], scale = used[channels + channel];
        double by_bias = 0, by_weight = 0;
        FOR_SIGNALS(layer, pass, channel) {
            by_bias += by_outputs[at];
            by_weight += by_outputs[at] * (inputs[at] - mean) * scale;
        }
        mv_layer_gradient(layer)[WEIGHT * channels + channel] = (float)by_weight;
        mv_layer_gradient(layer)[BIAS * channels + channel] = (float)by_bias;
        if (by_inputs) {
            const double gain = mv_layer_values(layer)[WEIGHT * channels + channel] * scale;
            const double shift = by_bias / count, tilt = scale * by_weight / count;
            FOR_SIGNALS(layer, pass, channel) {
                by_inputs[at] =
                    (float)(gain * (by_outputs[at] - shift - (inputs[at] - mean) * tilt));
            }
        }
    }
}

static mv_status backward(mv_layer *layer, const mv_pass *pass, const float *inputs,
                          const float *by_outputs, float *by_inputs,
                          G_GNUC_UNUSED mv_error *error) {
    share_channels((signals){layer, pass, inputs, by_outputs, by_inputs}, pull_back);
    return MV_OK;
}

const mv_layer_kind mv_batch_norm_layer = {"batch_norm", open_batch_norm, initialise,
                                           forward,      backward,        .close = g_free};

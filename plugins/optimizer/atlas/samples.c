#include "samples.h"

#include <glib.h>

enum { MOST_SAMPLES = 8192, FEWEST_SAMPLES = 256, MOST_VALUES = 1 << 21 };

void samples_init(atlas_samples *samples, size_t controls, size_t width) {
    const size_t allocated = CLAMP(MOST_VALUES / (controls + width), FEWEST_SAMPLES, MOST_SAMPLES);
    *samples = (atlas_samples){.controls = controls,
                               .width = width,
                               .allocated = allocated,
                               .positions = g_new0(float, (controls * allocated)),
                               .outputs = g_new0(double, (allocated * width)),
                               .readings = g_new0(float, allocated),
                               .distances = g_new0(float, allocated)};
}

void samples_clear(atlas_samples *samples) {
    g_free(samples->positions);
    g_free(samples->outputs);
    g_free(samples->readings);
    g_free(samples->distances);
}

void samples_position(const atlas_samples *samples, size_t index, double *position) {
    for (size_t i = 0; i < samples->controls; i++) {
        position[i] = samples->positions[i * samples->allocated + index];
    }
}

void samples_add(atlas_samples *samples, const double *position, const double *sample,
                 size_t readings) {
    const size_t index = (size_t)(samples->added++ % samples->allocated);
    for (size_t i = 0; i < samples->controls; i++) {
        samples->positions[i * samples->allocated + index] = (float)position[i];
    }
    memcpy(samples->outputs + index * samples->width, sample, samples->width * sizeof *sample);
    samples->readings[index] = (float)readings;
}

static void add_squares(float *restrict sums, const float *restrict values, size_t count,
                        float center, float stretch) {
    for (size_t i = 0; i < count; i++) {
        const float offset = (values[i] - center) * stretch;
        sums[i] += offset * offset;
    }
}

size_t samples_nearest(atlas_samples *samples, const double *position, const double *stretch,
                       size_t wanted, mv_keyed *nearest) {
    const size_t count = samples_count(samples);
    float *distances = samples->distances;
    memset(distances, 0, count * sizeof *distances);
    for (size_t i = 0; i < samples->controls; i++) {
        add_squares(distances, samples->positions + i * samples->allocated, count,
                    (float)position[i], (float)stretch[i]);
    }
    size_t found = 0;
    float limit = INFINITY;
    for (size_t index = count; index-- > 0;) {
        if (G_LIKELY(distances[index] >= limit)) {
            continue;
        }
        size_t place = found < wanted ? found++ : wanted - 1;
        for (; place > 0 && nearest[place - 1].key > distances[index]; place--) {
            nearest[place] = nearest[place - 1];
        }
        nearest[place] = (mv_keyed){distances[index], index};
        limit = found == wanted ? (float)nearest[found - 1].key : INFINITY;
    }
    return found;
}

void samples_transfer(atlas_samples *samples, mv_state *state) {
    MV_STATE_FIELD(state, samples->added);
    const size_t count = samples_count(samples);
    for (size_t i = 0; i < samples->controls; i++) {
        MV_STATE_ARRAY(state, samples->positions + i * samples->allocated, count);
    }
    MV_STATE_ARRAY(state, samples->outputs, count * samples->width);
    MV_STATE_ARRAY(state, samples->readings, count);
}

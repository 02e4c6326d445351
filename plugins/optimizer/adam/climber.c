#include "climber.h"

#include "common/plugin_support/genomes.h"
#include <glib.h>

#define TOLERANCE 1e-3 /* the relative gain that counts as improvement */
#define EPSILON 1e-8

void climber_init(climber *start, const climber_settings *settings) {
    *start = (climber){.position = g_new0(double, settings->controls),
                       .best_position = g_new0(double, settings->controls),
                       .mean = g_new0(double, settings->controls),
                       .square = g_new0(double, settings->controls)};
}

void climber_clear(climber *start) {
    g_free(start->position);
    g_free(start->best_position);
    g_free(start->mean);
    g_free(start->square);
}

void climber_reset(climber *start, const climber_settings *settings, const double *position,
                   mv_random *random) {
    start->steps = start->improved_at = 0;
    start->rate = 1.0;
    start->best = -INFINITY;
    for (size_t i = 0; i < settings->controls; i++) {
        start->position[i] = position ? position[i] : mv_random_uniform(random);
        start->best_position[i] = start->position[i];
        start->mean[i] = start->square[i] = 0.0;
    }
}

/* What is left of a slope that may push against the end of a range. */
static double free_slope(double position, double slope) {
    return (slope < 0.0 ? position <= 0.0 : position >= 1.0) ? 0.0 : slope;
}

/* The gradient is scaled to unit length. A sigmoid criterion's can shrink by many orders of
 * magnitude in a few steps, and Adam's memory of the large ones would freeze the search. */
void climber_step(climber *start, const climber_settings *settings, const double *gradient) {
    double length = 0.0;
    for (size_t i = 0; i < settings->controls; i++) {
        length = hypot(length, free_slope(start->position[i], gradient[i]));
    }
    const double steps = (double)++start->steps;
    if (!isnormal(length)) {
        return;
    }
    const double mean_bias = 1.0 - pow(settings->beta1, steps);
    const double square_bias = 1.0 - pow(settings->beta2, steps);
    for (size_t i = 0; i < settings->controls; i++) {
        const double slope = free_slope(start->position[i], gradient[i]) / length;
        start->mean[i] += (1.0 - settings->beta1) * (slope - start->mean[i]);
        start->square[i] += (1.0 - settings->beta2) * (slope * slope - start->square[i]);
        const double move =
            start->mean[i] / mean_bias / (sqrt(start->square[i] / square_bias) + EPSILON);
        start->position[i] =
            mv_clamp(start->position[i] + settings->rate * start->rate * move, 0.0, 1.0);
    }
}

void climber_review(climber *start, const climber_settings *settings, const double *position,
                    double score) {
    const size_t bytes = settings->controls * sizeof *position;
    if (mv_score_improves(score, start->best, TOLERANCE)) {
        start->improved_at = start->steps;
    }
    if (score > start->best) {
        start->best = score;
        memcpy(start->best_position, position, bytes);
    }
    if (start->steps - start->improved_at >= settings->patience) {
        start->rate /= 2.0;
        start->improved_at = start->steps;
        memcpy(start->position, start->best_position, bytes);
        memset(start->mean, 0, bytes);
    }
}

void climber_transfer(climber *start, const climber_settings *settings, mv_state *state) {
    MV_STATE_FIELD(state, start->steps);
    MV_STATE_FIELD(state, start->improved_at);
    MV_STATE_FIELD(state, start->rate);
    MV_STATE_FIELD(state, start->best);
    MV_STATE_ARRAY(state, start->position, settings->controls);
    MV_STATE_ARRAY(state, start->best_position, settings->controls);
    MV_STATE_ARRAY(state, start->mean, settings->controls);
    MV_STATE_ARRAY(state, start->square, settings->controls);
}

/* One start of Adam, among positions (common/plugin_support/genomes.h). */
#ifndef MV_ADAM_CLIMBER_H
#define MV_ADAM_CLIMBER_H

#include <matevo/state.h>

typedef struct climber_settings {
    size_t controls;
    double rate, beta1, beta2;
    uint64_t patience;
} climber_settings;

typedef struct climber {
    uint64_t steps, improved_at;
    double rate; /* as a share of the settings' */
    double best, *best_position;
    double *position, *mean, *square;
} climber;

void climber_init(climber *start, const climber_settings *settings);
void climber_clear(climber *start);

/* Begins again at `position`, or anywhere if that is NULL. */
void climber_reset(climber *start, const climber_settings *settings, const double *position,
                   mv_random *random);

/* Steps up the gradient. One that gives no direction, such as zeros, only counts as a step. */
void climber_step(climber *start, const climber_settings *settings, const double *gradient);

/* Takes the score, on all training points, of a position that it has reached. If that has stopped
 * improving, it goes back to its best position with half the rate. */
void climber_review(climber *start, const climber_settings *settings, const double *position,
                    double score);

void climber_transfer(climber *start, const climber_settings *settings, mv_state *state);

#endif

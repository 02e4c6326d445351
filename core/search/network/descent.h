/* Trains a network by gradient descent, from several starts where they are cheap. The starts take
 * each epoch in turn, and the poorer ones are dropped along the way. */
#ifndef MV_SEARCH_NETWORK_DESCENT_H
#define MV_SEARCH_NETWORK_DESCENT_H

#include "core/search/network/experiment.h"

typedef struct mv_descent_plan {
    uint64_t epochs; /* over which the rate falls; it stays low after them */
    uint64_t batch_size, starts;
    double rate;
} mv_descent_plan;

extern const mv_option mv_descent_options[];

/* The config's `descent`, with defaults that suit the network and the task. */
mv_descent_plan mv_descent_plan_read(const mv_network_experiment *experiment);

/* How a start did in an epoch. Accuracies are NaN for values, and the last two without validation
 * rows. */
typedef struct mv_epoch_figures {
    double fitness, accuracy; /* over its batches */
    double validation_fitness, validation_accuracy;
} mv_epoch_figures;

typedef struct mv_descent_start {
    float *values; /* then its units, and Adam's moments */
    uint64_t alive, steps;
    double merit; /* higher is better */
    mv_epoch_figures figures;
} mv_descent_start;

typedef struct mv_descent {
    mv_network_experiment *experiment;
    mv_descent_plan plan;
    uint64_t seed;
    mv_descent_start *starts;
    struct {
        uint64_t epochs;          /* that all starts have finished */
        uint64_t start, position; /* in the epoch in hand */
        uint64_t steps;
        double fitness, right, rows; /* sums over that start's batches */
        uint64_t best_epoch, best_start;
        double best_merit;
    } at;
    float *best;        /* the values that did best on the validation rows */
    mv_spread *spreads; /* of each target; NULL for classes */
    size_t *order;
    bool shuffled;
    mv_buffer inputs, numbers, slopes;
} mv_descent;

/* Close it even after a failure. */
mv_status mv_descent_open(mv_descent *self, mv_network_experiment *experiment, mv_descent_plan plan,
                          uint64_t seed, mv_error *error);
void mv_descent_close(mv_descent *self);

/* Draws the starts, unless a state is loaded. */
mv_status mv_descent_begin(mv_descent *self, mv_error *error);

/* Begins again from these values alone, with another schedule. */
void mv_descent_restart(mv_descent *self, const float *from, uint64_t epochs, double rate);

/* Learns from one batch. It leaves the network with that start's values. */
mv_status mv_descent_step(mv_descent *self, mv_error *error);

/* The start that did best in the last whole epoch. */
const mv_descent_start *mv_descent_leader(const mv_descent *self);
double mv_descent_rate(const mv_descent *self);
double mv_descent_epochs(const mv_descent *self); /* with the part of one in hand */

/* Gives the network, in its own storage, the best values so far. */
void mv_descent_take_best(const mv_descent *self);

void mv_descent_transfer(mv_descent *self, mv_state *state);

#endif

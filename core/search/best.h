/* The best genome that a search has met, and what is known of it. */
#ifndef MV_SEARCH_BEST_H
#define MV_SEARCH_BEST_H

#include "core/search/experiment.h"

typedef struct mv_best {
    bool found;
    bool concluded;      /* the accuracies on held-out points are measured */
    uint64_t evaluation; /* the number under which it was first evaluated */
    uint64_t times;      /* on a noisy device, the readings that the means and spreads are of */
    double fitness, fitness_std;
    /* What outranks fitness, higher first: the score on the validation points if the optimizer
     * asked for it, or the gap that is sure when a labelling is sought. Otherwise NaN. */
    double priority;
    double validation_accuracy, test_accuracy;
    mv_quality quality;
    size_t control_count, output_count;
    double *controls, *outputs, *outputs_std;
} mv_best;

void mv_best_init(mv_best *best, const mv_experiment *experiment, const mv_task *task);
void mv_best_clear(mv_best *best);
/* Both were made for the same task. */
void mv_best_copy(mv_best *to, const mv_best *from);
void mv_best_transfer(mv_best *best, mv_state *state);

/* Takes a genome of a scored trial. Its quality is not assessed. */
void mv_best_take(mv_best *best, const mv_trial *trial, size_t genome, double priority);
/* Replaces the fitness and outputs with the means and spreads of a trial of the same genome many
 * times over. If any of those was unusable, so is the genome. */
void mv_best_average(mv_best *best, const mv_trial *trial);

/* Ranks by validation accuracy where both have one, then by priority, of which any beats none, then
 * by fitness. */
bool mv_best_beats(const mv_best *best, const mv_best *other, mv_direction direction);

#endif

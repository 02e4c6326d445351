/* A solution: a genome, and what is known of it. */
#ifndef MV_SEARCH_SOLUTION_H
#define MV_SEARCH_SOLUTION_H

#include "core/search/experiment.h"
#include "core/search/verdict/figures.h"
#include "core/search/verdict/verdict.h"

typedef struct mv_solution {
    bool found;
    bool concluded;      /* `shares` is measured */
    uint64_t evaluation; /* the number under which it was first evaluated */
    uint64_t times;      /* on a noisy device, the readings that the means and spreads are of */
    double fitness, fitness_std;
    /* What outranks fitness, higher first: the score on the validation points if the optimizer
     * asked for it, or the gap that is sure when a labelling is sought. Otherwise NaN. */
    double priority;
    double tolerance; /* what outranks that: volts, by mv_search_probe; NaN unless it was probed */
    mv_quality quality; /* of `outputs` */
    mv_figures shares[MV_SHARES];

    bool vouched; /* the optimizer claims that it meets the goal, whatever its outputs say */
    mv_requirements confirmed;
    mv_verdict verdict; /* on its latest claim */
    uint64_t retry_at;  /* the search's evaluations before which it makes no other */

    size_t control_count, output_count;
    double *controls, *outputs, *outputs_std; /* the outputs are of the training points */
    GArray *readings; /* once concluded: one of each of the task's rows; else empty */
} mv_solution;

void mv_solution_init(mv_solution *solution, size_t control_count, size_t output_count);
void mv_solution_clear(mv_solution *solution);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_solution, mv_solution_clear)

/* Both were made for the same task. */
void mv_solution_copy(mv_solution *to, const mv_solution *from);

/* The layouts of a run's state. The first has no verdicts. */
enum { MV_SEARCH_STATE_FIRST = 1, MV_SEARCH_STATE = 2 };
void mv_solution_transfer(mv_solution *solution, uint32_t version, mv_state *state);

/* Takes a genome of a scored trial. Its quality is not assessed. */
void mv_solution_take(mv_solution *solution, const mv_trial *trial, size_t genome, double priority);

/* Replaces the fitness and outputs with the means and spreads of a trial of the same genome many
 * times over. If any of those was unusable, so is the genome. */
void mv_solution_average(mv_solution *solution, const mv_trial *trial);

/* Works out `quality` from the outputs. */
void mv_solution_assess(mv_solution *solution, mv_experiment *experiment, const mv_points *points);

/* Ranks by validation accuracy where both have one, then by tolerance and by priority, of which
 * any beats none, then by fitness. */
bool mv_solution_beats(const mv_solution *solution, const mv_solution *other,
                       mv_direction direction);

/* solution_file.c. The value of a result's `best`: null if none was found. */
json_t *mv_solution_describe(const mv_solution *solution, const mv_task *task);

/* Initialises `solution` from such a value. What is missing reads as NaN, or as an empty list. */
void mv_solution_read(const json_t *object, mv_solution *solution);

/* summary.c. The scores, the controls and, if it is short, the truth table. */
void mv_solution_summarise(const mv_solution *solution, const mv_experiment *experiment,
                           const mv_task *task, GString *text);

#endif

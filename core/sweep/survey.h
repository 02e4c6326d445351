/* Evaluates a grid's cells in order, straight into a file. All ranks work on the same short round
 * of cells, so one count says how far the sweep is, on any number of ranks. */
#ifndef MV_SWEEP_SURVEY_H
#define MV_SWEEP_SURVEY_H

#include "core/array/file.h"
#include "core/search/experiment.h"
#include "core/sweep/grid.h"

typedef struct mv_tally {
    uint64_t cells, unusable;
    uint64_t best_cell;  /* the first of equals, by the file's single precision */
    double best_fitness; /* NaN while no cell is usable */
} mv_tally;

#define MV_EMPTY_TALLY ((mv_tally){.best_fitness = NAN})

typedef struct mv_survey {
    mv_experiment *experiment;
    mv_team *team;
    const mv_grid *grid;
    mv_tally tally;
    size_t output_count;
    double *best_outputs; /* points x readouts */

    size_t quota; /* the cells of one rank in the next round */
    size_t largest_batch;
    mv_trial trial;
    double *controls, *round_outputs;
    float *fitness;
} mv_survey;

void mv_survey_init(mv_survey *survey, mv_experiment *experiment, mv_team *team,
                    const mv_grid *grid);
void mv_survey_clear(mv_survey *survey);

/* Collective. A round that fails or is stopped on any rank leaves the tally as it was on all. */
mv_status mv_survey_advance(mv_survey *survey, mv_array_file *file, mv_error *error);

#endif

/* How well a solution does on each share of its task, by readings that decided nothing. */
#ifndef MV_SEARCH_VERDICT_FIGURES_H
#define MV_SEARCH_VERDICT_FIGURES_H

#include "core/runtime/folder/json.h"
#include "core/search/verdict/reader.h"

/* NaN where the share is empty, or its targets give a figure no meaning. */
typedef struct mv_figures {
    double accuracy;   /* of one reading */
    mv_range interval; /* 95% */
    double rmse;
} mv_figures;

#define MV_NO_FIGURES ((mv_figures){NAN, {NAN, NAN}, NAN})

/* Of one reading each of `count` points, which have `target_count` targets each. */
mv_figures mv_figures_of(const mv_decoder *decoder, size_t count, const double *outputs,
                         const double *targets, size_t target_count);

/* The readings that mv_figures_measure takes of a share. */
uint64_t mv_figures_cost(const mv_task *task, mv_share share, bool noisy);

/* Reads a share, in random order if the reader is noisy. `outputs` receives one reading of each
 * point, at the place of its row among all the task's rows. */
mv_status mv_figures_measure(mv_reader *reader, const mv_task *task, mv_share share,
                             double *outputs, mv_figures *figures, mv_error *error);

/* The same from the share's exact outputs, which are `known` in the share's own order. */
mv_figures mv_figures_take(const mv_decoder *decoder, const mv_task *task, mv_share share,
                           const double *known, double *outputs);

/* Sets accuracy, validation_accuracy, test_accuracy, their intervals, and the same for rmse. */
void mv_figures_describe(const mv_task *task, const mv_figures figures[MV_SHARES], json_t *object);
void mv_figures_read(const json_t *object, mv_figures figures[MV_SHARES]);

/* One line for each share that has figures. `unit` is that of an RMSE. */
void mv_figures_summarise(const mv_figures figures[MV_SHARES], const char *unit, GString *text);

/* The text of predictions.csv, from the `outputs` of all shares (predictions.c). */
GString *mv_predictions_text(const mv_task *task, const mv_decoder *decoder, const double *outputs);

#endif

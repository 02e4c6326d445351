/* What a training leaves in its folder, and says at its end. */
#ifndef MV_TRAIN_RESULTS_H
#define MV_TRAIN_RESULTS_H

#include "core/jobs/train/fit.h"
#include "core/runtime/folder/folder.h"

/* Writes the best surrogate so far and fills in the result; at the `end`, predictions.csv too. */
mv_status mv_fit_publish(const mv_fit *fit, mv_folder *folder, bool end, json_t *result,
                         mv_error *error);

void mv_fit_summarise(const mv_fit *fit, const mv_folder *folder, const json_t *result,
                      GString *text);

/* One line on the readings and their split. */
char *mv_fit_describe_data(const mv_fit *fit);

#endif

/* What a training leaves in its folder, and says at its end. */
#ifndef MV_TRAIN_RESULTS_H
#define MV_TRAIN_RESULTS_H

#include "core/jobs/train/fit.h"
#include "core/runtime/folder/folder.h"

/* Writes the best surrogate so far, and progress.json. */
mv_status mv_fit_write_progress(const mv_fit *fit, mv_folder *folder, mv_error *error);
/* Writes that surrogate, predictions.csv and result.json, and gives the summary. */
mv_status mv_fit_write_result(const mv_fit *fit, mv_folder *folder, const char *stop_reason,
                              mv_error *error);

/* One line on the readings and their split. */
char *mv_fit_describe_data(const mv_fit *fit);

#endif

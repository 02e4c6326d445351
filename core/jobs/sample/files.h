/* The samples on disk, as samples.npy and samples.csv, and their statistics. */
#ifndef MV_SAMPLE_FILES_H
#define MV_SAMPLE_FILES_H

#include "core/runtime/folder/folder.h"
#include <matevo/model.h>

#define MV_SAMPLES_FILE "samples.npy"

typedef struct mv_sample_files mv_sample_files;

/* The folder is claimed, and `info` outlives the result. */
mv_sample_files *mv_sample_files_new(const mv_folder *folder, const mv_device_info *info, bool csv);
void mv_sample_files_free(mv_sample_files *samples); /* accepts NULL */

uint64_t mv_sample_files_count(const mv_sample_files *samples);
mv_status mv_sample_files_append(mv_sample_files *samples, size_t rows, const double *volts,
                                 const double *currents, mv_error *error);
/* Makes all that was appended durable, and visible to NumPy. */
mv_status mv_sample_files_flush(mv_sample_files *samples, mv_error *error);
void mv_sample_files_transfer(mv_sample_files *samples, mv_state *state);

void mv_sample_files_describe(const mv_sample_files *samples, json_t *result);
void mv_sample_files_summarise(const mv_sample_files *samples, GString *text);

#endif

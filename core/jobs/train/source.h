/* One file of readings, and what the readers of its formats share. */
#ifndef MV_TRAIN_SOURCE_H
#define MV_TRAIN_SOURCE_H

#include "core/jobs/train/readings.h"

typedef struct mv_source {
    mv_runtime *runtime;
    const mv_value *options; /* the `train` section */
    const char *path;
    size_t index; /* in `data` */
    mv_readings *readings;
    size_t electrodes; /* as `device.ranges` or the folder tells; 0 if neither does */
    /* What the file or its folder says of the device, as flat lists of limits; empty if nothing. */
    GArray *ranges, *clipping;
} mv_source;

/* Appends the rows, as they are, of the file or folder `path`. */
mv_status mv_source_read(mv_source *source, const char *path, mv_error *error);

/* Whether it is a file of text, or either that or an .npy: one whose columns are chosen. */
bool mv_source_is_text(const char *path);
bool mv_source_is_table(const char *path);
/* The columns that `inputs` or `outputs` lists for a file of `data`; NULL if none. */
const mv_value *mv_source_listed(const mv_value *options, const char *key, size_t index);

/* How many voltages a row has, if anything but the rows tells; else 0. */
size_t mv_source_electrodes(const mv_source *source);
/* Every source must have the same shape. Call this before adding rows. */
mv_status mv_source_shape(mv_source *source, size_t electrodes, size_t readouts, mv_error *error);
/* The same for columns without names. It warns if it must guess how many are voltages. */
mv_status mv_source_shape_unnamed(mv_source *source, size_t columns, mv_error *error);
/* Adds rows for the caller to fill in. */
mv_status mv_source_extend(mv_source *source, size_t rows, float **cells, mv_error *error);

mv_status mv_source_read_npy(mv_source *source, mv_error *error);
mv_status mv_source_read_npz(mv_source *source, mv_error *error);
mv_status mv_source_read_table(mv_source *source, mv_error *error);
mv_status mv_source_read_journal(mv_source *source, mv_error *error);

#endif

/* Divides readings among training, validation and test, in blocks of neighbours. */
#ifndef MV_TRAIN_SPLIT_H
#define MV_TRAIN_SPLIT_H

#include "core/jobs/train/readings.h"
#include "core/search/task/task.h"
#include <matevo/training.h>

typedef struct mv_data_split {
    size_t block;
    mv_training_rows rows[MV_SHARES];
    uint32_t *picks; /* all three lists, one after the other */
} mv_data_split;

/* Without `train.block`, the block is 1 unless neighbouring readings resemble each other. */
mv_status mv_data_split_make(const mv_readings *readings, const mv_value *options, mv_random stream,
                             mv_data_split *split, mv_error *error);

#endif

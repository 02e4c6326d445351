/* A training in progress: the data, the plugin's trainer, and how far they have come. */
#ifndef MV_TRAIN_FIT_H
#define MV_TRAIN_FIT_H

#include "core/jobs/train/split.h"

/* All of it is saved in a checkpoint. Errors are RMS, in nA. */
typedef struct mv_fit_progress {
    uint64_t epochs;   /* finished */
    uint64_t position; /* readings learnt in the epoch in hand */
    double squares;    /* the sum of their squared errors, standardised */
    uint64_t best_epoch;
    double best_error;
    uint64_t halvings, last_halving; /* of the plateau schedule, and the epoch of the last */
    double seconds;                  /* spent on learning */
} mv_fit_progress;

typedef struct mv_fit {
    mv_runtime *runtime;
    const mv_value *options;
    uint64_t seed, schedule_epochs;
    double rate; /* at its highest */
    mv_readings readings;
    mv_data_split split;
    const mv_training_extension *plugin;
    void *trainer;
    /* What an epoch learns: the training share, and so many rows rehearsed from `train.start`. */
    mv_training_rows lessons;
    size_t rehearsed;
    uint32_t *taught;
    uint32_t *order; /* the training rows as the epoch in hand takes them */
    bool shuffled;
    mv_fit_progress progress;
} mv_fit;

typedef struct mv_epoch {
    double rate; /* at its end */
    double training_error;
    double validation_error; /* NaN without that share */
} mv_epoch;

/* Close `fit` even after a failure. */
mv_status mv_fit_open(mv_runtime *runtime, const mv_config *config, mv_fit *fit, mv_error *error);
/* The same on standardised readings, which it takes over, and without rehearsal. */
mv_status mv_fit_open_on(mv_runtime *runtime, const mv_config *config, mv_readings readings,
                         mv_fit *fit, mv_error *error);
void mv_fit_close(mv_fit *fit);

/* Learns from the next batch. False if that was the last of the epoch. */
bool mv_fit_step(mv_fit *fit);
/* Keeps the parameters if they are the best so far. */
mv_epoch mv_fit_end_epoch(mv_fit *fit);
/* Why the training is over, or NULL. */
const char *mv_fit_stop_reason(const mv_fit *fit);

/* The error on a share, of the present or the kept parameters; NaN if it is empty. */
double mv_fit_error(const mv_fit *fit, mv_share share, bool kept);

#endif

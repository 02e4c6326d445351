/* A model plugin that can be fitted to readings, for `matevo train`.
 *
 * The core reads the data, splits it, shuffles it, sets the rate and decides when to stop. The
 * plugin does the arithmetic and writes a file that it can open as a model. No instance is made.
 *
 * A row is `electrodes` voltages and then `readouts` currents, all standardised: a quantity is its
 * offset plus its scale times the number in the row. */
#ifndef MATEVO_TRAINING_H
#define MATEVO_TRAINING_H

#include <matevo/model.h>
#include <matevo/state.h>

MV_BEGIN_DECLS

#define MV_TRAINING_EXTENSION "training/1"

/* All that it points to outlives the trainer. */
typedef struct mv_training {
    size_t size;
    const mv_host *host;
    const mv_value *options; /* the config's `train` section */
    uint64_t seed;
    size_t electrodes, readouts;
    const double *offsets, *scales; /* one for each column of a row, in volts or nA */
    const mv_range *ranges;         /* volts, one an electrode */
    const mv_range *clipping;       /* nA; NULL for none */
    /* NULL, or the file of a model to refit: the trainer takes its architecture, whatever the
     * options say, and begins by predicting what it does. Check for it with MV_HAS. */
    const char *start;
} mv_training;

/* Some of the rows of a table. */
typedef struct mv_training_rows {
    const float *table;
    const uint32_t *picks;
    size_t count;
} mv_training_rows;

typedef struct mv_training_extension {
    /* On failure the host calls `close` on whatever was stored in `*trainer`, unless that is NULL.
     */
    mv_status (*open)(const mv_training *training, void **trainer, mv_error *error);
    void (*close)(void *trainer);
    size_t (*parameter_count)(void *trainer);
    /* One step down the mean squared error of `batch`; returns the sum of its squared errors. */
    double (*learn)(void *trainer, mv_training_rows batch, double rate);
    /* Writes count x readouts standardised currents, from the present or the kept parameters. */
    void (*predict)(void *trainer, mv_training_rows rows, bool kept, float *currents);
    /* Keeps a copy of the present parameters, as the best so far. */
    void (*keep)(void *trainer);
    /* Replaces `path` with the model of the kept parameters, in volts and nA. */
    mv_status (*save)(void *trainer, const char *path, mv_error *error);
    void (*transfer)(void *trainer, mv_state *state);
} mv_training_extension;

MV_END_DECLS

#endif

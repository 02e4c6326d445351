/* `matevo validate`: measures what a run found once more, on another backend. */
#ifndef MV_VALIDATE_VALIDATION_H
#define MV_VALIDATE_VALIDATION_H

#include "core/runtime/folder/folder.h"
#include "core/search/experiment.h"

/* One set of controls, and what the run found that it computes. */
typedef struct mv_finding {
    size_t stage;
    double *controls, *targets;
    char *labelling; /* NULL for a run's best */
    double expected_gap;
    /* Once measured: the means over the repeats, and their spread. */
    double *outputs, *outputs_std;
    double fitness;
    mv_quality quality;
} mv_finding;

typedef struct mv_validation {
    const char *source; /* the run's folder */
    json_t *original;   /* its result */
    mv_config *config;  /* its own, with the other's model, backend and device */
    char *source_backend;
    mv_experiment *experiment; /* its tasks' points are at the run's voltages */
    size_t times;
    GArray *findings;
} mv_validation;

/* Reads the run and refuses what cannot be measured, touching no instrument. `validation` starts as
 * {.source = ...}, and needs clearing after a failure too. */
mv_status mv_validation_open(mv_runtime *runtime, const mv_config *on, mv_validation *validation,
                             mv_error *error);
void mv_validation_clear(mv_validation *validation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_validation, mv_validation_clear)

/* Compares the measured findings with the run: adds to the result, and writes a table and the
 * summary. */
void mv_validation_compare(const mv_validation *validation, json_t *result, GString *table,
                           GString *summary);

#endif

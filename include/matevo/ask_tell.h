/* A config's optimizer, task and criterion, for a program that owns the loop and the measurements.
 *
 * The config's device only gives the electrodes and their ranges, and a gradient if the optimizer
 * wants one. Nothing is measured, stored or confirmed. */
#ifndef MATEVO_ASK_TELL_H
#define MATEVO_ASK_TELL_H

#include <matevo/config.h>

MV_BEGIN_DECLS

typedef struct mv_ask_tell mv_ask_tell;

/* Below, `controls` is genomes x controls, in volts; `outputs` is genomes x points x readouts, in
 * nA; and `fitness` has one number a genome, in the criterion's own sign, and NaN if it is
 * unusable. */
typedef struct mv_ask_tell_shape {
    size_t controls, points, electrodes, readouts;
} mv_ask_tell_shape;

/* The task has targets; its training points are used. `config` must outlive the search. */
MV_API mv_status mv_ask_tell_open(mv_runtime *runtime, const mv_config *config,
                                  mv_ask_tell **search, mv_error *error);
MV_API void mv_ask_tell_free(mv_ask_tell *search);

MV_API mv_ask_tell_shape mv_ask_tell_shape_of(const mv_ask_tell *search);

/* The genomes to try; none once the optimizer has no more. They are valid, and asking again gives
 * the same, until they are told. */
MV_API mv_status mv_ask_tell_ask(mv_ask_tell *search, size_t *genomes, const double **controls,
                                 mv_error *error);

/* How those genomes did. With `fitness` NULL the criterion scores the outputs. `outputs` may be
 * NULL instead, unless the optimizer learns from them. */
MV_API mv_status mv_ask_tell_tell(mv_ask_tell *search, const double *outputs, const double *fitness,
                                  mv_error *error);

/* Writes genomes x points x electrodes voltages, for any genomes. */
MV_API void mv_ask_tell_volts(const mv_ask_tell *search, size_t genomes, const double *controls,
                              double *volts);

/* Scores any genomes as a run would. The search does not learn of them. */
MV_API mv_status mv_ask_tell_score(mv_ask_tell *search, size_t genomes, const double *controls,
                                   const double *outputs, double *fitness, mv_error *error);

/* JSON with the `iterations`, `evaluations`, `criterion`, `device`, `targets` and `best` of a
 * result.json. The best is the fittest that was told. Release it with mv_text_free. */
MV_API char *mv_ask_tell_describe(const mv_ask_tell *search);

MV_END_DECLS

#endif

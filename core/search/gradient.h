/* The derivative of a trial's scores by its controls, through the criterion and the model. */
#ifndef MV_SEARCH_GRADIENT_H
#define MV_SEARCH_GRADIENT_H

#include "core/search/experiment.h"

bool mv_has_gradients(const mv_experiment *experiment);

/* Between preparing a trial and evaluating it: has the backend work out the model's part with the
 * currents, on all its threads and ranks, where that is faster. */
mv_status mv_trial_want_gradients(mv_trial *trial, const mv_experiment *experiment,
                                  mv_error *error);

/* Writes genomes x control_count derivatives of the scores, for which higher is better; zeros for
 * an unusable genome. `scratch` is the caller's, to use again. */
mv_status mv_trial_gradients(const mv_trial *trial, mv_experiment *experiment, mv_buffer *scratch,
                             double *gradients, mv_error *error);

#endif

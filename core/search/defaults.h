/* What a config leaves out, chosen to suit its task and its device. */
#ifndef MV_SEARCH_DEFAULTS_H
#define MV_SEARCH_DEFAULTS_H

#include "core/search/experiment.h"

/* Whether a dotted key of the config was not given. */
bool mv_is_left_out(const mv_config *config, const char *key);

/* Each sets in `copy` what the experiment's given config leaves out. The second sets the optimizer
 * and the loop's bound. The device and the tasks are open. */
mv_status mv_default_criterion(const mv_experiment *experiment, mv_config *copy, mv_error *error);
mv_status mv_default_search(const mv_experiment *experiment, mv_config *copy, mv_error *error);

/* Why the optimizer was chosen, to follow its name; NULL if the config names it. */
const char *mv_default_reason(const mv_experiment *experiment);

/* Sets the same in the copy of the config for config.yaml. */
void mv_defaults_record(const mv_experiment *experiment, mv_config *record);

#endif

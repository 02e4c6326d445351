#ifndef MV_JOBS_CONFIG_LOAD_H
#define MV_JOBS_CONFIG_LOAD_H

#include "core/runtime/config/config.h"

/* mv_config_load of a run folder's config.yaml. */
mv_status mv_config_of_folder(mv_runtime *runtime, const char *folder, const char *const *overrides,
                              mv_config **config, mv_error *error);

#endif

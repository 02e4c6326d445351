#ifndef MV_JOBS_CONFIG_LOAD_H
#define MV_JOBS_CONFIG_LOAD_H

#include "core/runtime/config/config.h"

/* mv_config_load of a run folder's config.yaml, with its inputs where they are now. */
mv_status mv_config_of_folder(mv_runtime *runtime, const char *folder, const char *const *overrides,
                              mv_config **config, mv_error *error);

/* For a folder of manifest format 1. */
mv_status mv_config_upgrade(mv_config *config, const char *folder, mv_error *error);

#endif

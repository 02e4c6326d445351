/* Turns the configs of brains-py, brainspy-tasks and brainspy-smg into matevo's. */
#ifndef MATEVO_IMPORT_H
#define MATEVO_IMPORT_H

#include <matevo/config.h>

MV_BEGIN_DECLS

/* `overrides`, as for mv_config_load, change the new config. `notes` has a line for each key that
 * is ignored, repeated or changed in meaning, and for anything that the new config still lacks.
 * Release both texts with mv_text_free. */
MV_API mv_status mv_import_config(mv_runtime *runtime, const char *path,
                                  const char *const *overrides, char **yaml, char **notes,
                                  mv_error *error);

MV_END_DECLS

#endif

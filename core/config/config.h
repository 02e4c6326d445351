/* What the core knows of a config beyond the public API. */
#ifndef MV_CONFIG_CONFIG_H
#define MV_CONFIG_CONFIG_H

#include "core/config/tree.h"
#include <matevo/config.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_config, mv_config_free)

/* The value at a dotted key, or NULL. */
const mv_value *mv_config_get(const mv_config *config, const char *dotted);

/* A top-level section that only some jobs use, such as "sweep". If the config leaves it out, it is
 * added with its defaults, or refused if it has required keys. */
mv_status mv_config_section(mv_config *config, const char *name, const mv_value **section,
                            mv_error *error);

/* Records a default that only becomes known later, so that config.yaml shows it. Build `value` in
 * mv_config_tree. `section` is dotted, or NULL for the top level. */
void mv_config_fill(mv_config *config, const char *section, const char *key, const mv_value *value);
mv_tree *mv_config_tree(mv_config *config);

/* Whether the config's backend is hardware. */
bool mv_config_is_hardware(mv_runtime *runtime, const mv_config *config);

#define MV_IDENTITY_OF_FILE "sha256:"

/* What defines the experiment: each dotted key that is not resumable, with its value as text, or
 * the digest of the input file that it names. */
GHashTable *mv_config_identity(mv_runtime *runtime, const mv_config *config);

#endif

/* What the core knows of a config beyond the public API. */
#ifndef MV_CONFIG_CONFIG_H
#define MV_CONFIG_CONFIG_H

#include "core/runtime/config/tree.h"
#include <matevo/config.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_config, mv_config_free)

/* The value at a dotted key, or NULL. */
const mv_value *mv_config_get(const mv_config *config, const char *dotted);

/* The making of a config. Once it is handed on, it is `const` and stays as it is: whoever needs
 * another, as for config.yaml with the defaults that a device gives, changes a copy. */
mv_config *mv_config_new(mv_runtime *runtime);
/* Fills a new config from `given`, which was read into its tree. */
mv_status mv_config_check(mv_config *config, const mv_option *options, const mv_value *given,
                          const char *const *overrides, mv_error *error);
/* `config` must outlive the copy. */
mv_config *mv_config_copy(const mv_config *config);
/* `value` is NULL for none. It is of mv_config_tree, or of a config that outlives this one. */
void mv_config_set(mv_config *copy, const char *dotted, const mv_value *value);
mv_tree *mv_config_tree(mv_config *config);
/* If a top-level section such as "sweep" is left out, adds it with its defaults, or refuses if it
 * has required keys. */
mv_status mv_config_add_section(mv_config *copy, const char *name, mv_error *error);
/* Sets a top-level key such as "optimizer" to the plugin of this name, with its defaults. */
mv_status mv_config_choose(mv_config *copy, const char *key, const char *name, mv_error *error);

/* Whether the config's backend is hardware. */
bool mv_config_is_hardware(mv_runtime *runtime, const mv_config *config);

#define MV_IDENTITY_OF_FILE "sha256:"
#define MV_IDENTITY_UNREAD MV_IDENTITY_OF_FILE "unread"

/* What defines the experiment: each dotted key that is not resumable, with its value as text, or
 * the digest of the input file that it names. */
GHashTable *mv_config_identity(mv_runtime *runtime, const mv_config *config);

#endif

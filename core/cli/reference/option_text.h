/* An option's declaration in words, for `matevo plugins`, the schema and the reference pages. */
#ifndef MV_REFERENCE_OPTION_TEXT_H
#define MV_REFERENCE_OPTION_TEXT_H

#include "common/system/option_limits.h"
#include <glib.h>
#include <matevo/runtime.h>

/* The caller frees what the functions below return. */

/* Such as "number above 0, in nA" or "list of whole numbers from 2 to 16". */
char *mv_option_values(const mv_option *option);
/* "required", the default as YAML between two `quote`s, "as KEY", or "". */
char *mv_option_default(const mv_option *option, const char *quote);
/* Both of those, such as "number from 0 to 1; default 0.5". */
char *mv_option_terms(const mv_option *option);
/* A plugin's help, then what else it declares, such as a criterion's direction. */
char *mv_plugin_about(const mv_plugin *plugin);
/* With a capital and a full stop, whether or not `help` has them. NULL gives "". */
char *mv_help_sentence(const char *help);

/* An option with the dotted key that reaches it from the top of its table. */
typedef struct mv_keyed_option {
    char *key;
    const mv_option *option;
} mv_keyed_option;

/* The mv_keyed_option of each entry, followed by those of its fields. `table` may be NULL. */
GArray *mv_options_flatten(const mv_option *table);

/* The plugins of a kind that load, in order of name; the others get a warning. */
typedef struct mv_listed_plugin {
    char *name; /* as a config gives it */
    const mv_plugin *plugin;
} mv_listed_plugin;
GArray *mv_plugins_of_kind(mv_runtime *runtime, mv_kind kind);

#endif

/* --set: changes a tree that has not been checked yet. */
#ifndef MV_CONFIG_OVERRIDE_H
#define MV_CONFIG_OVERRIDE_H

#include "core/runtime/config/tree.h"

/* `assignment` is "dotted.key=YAML"; a number in the key picks an item of a list. */
mv_status mv_override(mv_tree *tree, const char *assignment, const mv_value **root,
                      mv_error *error);

#endif

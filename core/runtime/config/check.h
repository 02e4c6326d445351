/* Checks a tree against an option table, and gives a new tree with the defaults filled in. */
#ifndef MV_CONFIG_CHECK_H
#define MV_CONFIG_CHECK_H

#include "core/runtime/config/tree.h"
#include <matevo/runtime.h>

typedef struct mv_checker {
    mv_runtime *runtime;
    mv_tree *tree;
    const mv_value *root; /* what has been checked so far, for mv_option.fallback_key */
    mv_error *error;
} mv_checker;

/* `given` may be NULL, and `parent` is then the place to blame. `path` is the option's dotted key.
 */
mv_status mv_check_option(mv_checker *checker, const mv_option *option, const char *path,
                          const mv_value *given, mv_place parent, mv_value **checked);

/* Checks the entries of the map `given` into the empty map `checked`. */
mv_status mv_check_fields(mv_checker *checker, const mv_option *fields, const char *path,
                          const mv_value *given, mv_value *checked);

/* One value of a type that has no fields. */
mv_status mv_check_scalar(mv_checker *checker, const mv_option *option, const char *path,
                          const mv_value *given, mv_value **checked);

/* The entry of a map whose key is `key` in any letter case, or NULL. */
const mv_value *mv_entry_any_case(const mv_value *map, const char *key);

#endif

/* YAML to trees and back, with includes, anchors and merge keys expanded. */
#ifndef MV_CONFIG_YAML_H
#define MV_CONFIG_YAML_H

#include "core/runtime/config/tree.h"

/* How to bear with files that were written for another program. */
typedef struct mv_yaml_dialect {
    /* Told of each duplicate key; the later one holds. */
    void (*duplicate)(void *context, const mv_value *earlier, const mv_value *later);
    void *context;
    mv_value *(*plain)(mv_tree *tree, const char *text); /* stands in for mv_tree_plain */
} mv_yaml_dialect;

/* Plain scalars are typed as null, bool, int or real where they look so, and keep their text.
 * Without a dialect, a duplicate key or an unknown tag is an error; with one, tags are ignored. */
mv_status mv_yaml_load(mv_tree *tree, const char *path, const mv_yaml_dialect *dialect,
                       const mv_value **root, mv_error *error);
/* `source` stands for the file in messages. */
mv_status mv_yaml_parse(mv_tree *tree, const char *text, const char *source, const mv_value **root,
                        mv_error *error);

/* A path as written at `place`, made relative to the working directory. */
char *mv_yaml_path(mv_place place, const char *path);

mv_status mv_yaml_fail_duplicate(const mv_value *earlier, const mv_value *later, mv_error *error);

/* Entries of maps that are null are left out. */
char *mv_yaml_emit(const mv_value *root);

#endif

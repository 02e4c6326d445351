/* Builds mv_value trees. A tree owns its values and strings, and frees them all at once. */
#ifndef MV_CONFIG_TREE_H
#define MV_CONFIG_TREE_H

#include <glib.h>
#include <matevo/value.h>

typedef struct mv_tree mv_tree;

mv_tree *mv_tree_new(void);
void mv_tree_free(mv_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_tree, mv_tree_free)

const char *mv_tree_string(mv_tree *tree, const char *text);

/* An empty list or map, or null. */
mv_value *mv_tree_value(mv_tree *tree, mv_value_type type);
mv_value *mv_tree_text(mv_tree *tree, const char *text);
mv_value *mv_tree_real(mv_tree *tree, double real);
mv_value *mv_tree_int(mv_tree *tree, int64_t integer);
mv_value *mv_tree_bool(mv_tree *tree, bool truth);
mv_value *mv_tree_range(mv_tree *tree, double low, double high);

/* A copy that shares its children with `value`, and can be changed without touching it. */
mv_value *mv_tree_copy(mv_tree *tree, const mv_value *value);

void mv_tree_append(mv_tree *tree, mv_value *list, const mv_value *item);
/* Sets or replaces an entry with a copy of `value`, which it returns: fill that one, not `value`.
 */
mv_value *mv_tree_put(mv_tree *tree, mv_value *map, const char *key, const mv_value *value);

/* Like mv_get, but a null entry is returned too. */
const mv_value *mv_tree_entry(const mv_value *map, const char *key);
/* mv_get along a dotted key such as "loop.max_iterations". */
const mv_value *mv_tree_find(const mv_value *root, const char *dotted);

#endif

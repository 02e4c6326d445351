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

/* Null, a bool, an int or a real if the text looks like one, else text. It keeps the text. */
mv_value *mv_tree_plain(mv_tree *tree, const char *text);

/* A copy that shares its children with `value`, and can be changed without touching it. */
mv_value *mv_tree_copy(mv_tree *tree, const mv_value *value);

void mv_tree_append(mv_tree *tree, mv_value *list, const mv_value *item);
/* Appends a copy of `value` to a map that is known not to have the key. */
mv_value *mv_tree_add(mv_tree *tree, mv_value *map, const char *key, const mv_value *value);
void mv_tree_replace(mv_value *container, size_t index, const mv_value *item);
/* Sets or replaces an entry with a copy of `value`, which it returns: fill that one, not `value`.
 */
mv_value *mv_tree_put(mv_tree *tree, mv_value *map, const char *key, const mv_value *value);

/* What is known of a value that mv_value has no field for. */
typedef enum mv_mark {
    MV_MARK_RESUMABLE = 1,
    MV_MARK_FILE = 2,
    MV_MARK_ALONE = 4,     /* a list of one, written without its brackets */
    MV_MARK_LEFT_OVER = 8, /* an option of a plugin or kind that --set has replaced */
    MV_MARK_DEFAULT = 16   /* the user did not give it */
} mv_mark;

void mv_tree_mark(mv_value *value, mv_mark mark);
bool mv_tree_marked(const mv_value *value, mv_mark mark);

/* Like mv_get, but a null entry is returned too. */
const mv_value *mv_tree_entry(const mv_value *map, const char *key);
/* mv_get along a dotted key such as "loop.max_iterations". */
const mv_value *mv_tree_find(const mv_value *root, const char *dotted);

#endif

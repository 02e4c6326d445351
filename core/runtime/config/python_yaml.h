/* YAML as Python programs write it. */
#ifndef MV_CONFIG_PYTHON_YAML_H
#define MV_CONFIG_PYTHON_YAML_H

#include "core/runtime/config/yaml.h"

/* Like mv_yaml_load, but NumPy's scalars, vectors and matrices become numbers and lists. Scalars
 * mean what they do to PyYAML (yes is true, 010 is 8), and are spelt as every reader takes them. */
mv_status mv_python_yaml_load(mv_tree *tree, const char *path, const mv_yaml_dialect *dialect,
                              const mv_value **root, mv_error *error);

#endif

/* YAML as Python programs write it. */
#ifndef MV_CONFIG_PYTHON_YAML_H
#define MV_CONFIG_PYTHON_YAML_H

#include "core/runtime/config/yaml.h"

/* Like mv_yaml_load, but NumPy's scalars, vectors and matrices become numbers and lists, and True
 * and 1_000 are spelt as every YAML reader takes them. */
mv_status mv_python_yaml_load(mv_tree *tree, const char *path, const mv_yaml_dialect *dialect,
                              const mv_value **root, mv_error *error);

#endif

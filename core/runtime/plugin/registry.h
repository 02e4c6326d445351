/* Finds plugin files, and loads each once. */
#ifndef MV_PLUGIN_REGISTRY_H
#define MV_PLUGIN_REGISTRY_H

#include <matevo/plugin.h>

typedef struct mv_registry mv_registry;

mv_registry *mv_registry_new(void);
void mv_registry_free(mv_registry *registry);

const char *mv_registry_folder(const mv_registry *registry);
mv_status mv_registry_load(mv_registry *registry, mv_kind kind, const char *name,
                           const mv_plugin **plugin, mv_error *error);
const char *const *mv_registry_names(mv_registry *registry, mv_kind kind);

/* Whether a config's `plugin` is a file and not a name. */
bool mv_plugin_is_path(const char *name);

#endif

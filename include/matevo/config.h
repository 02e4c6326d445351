/* An experiment's config: read, checked against the option tables, with defaults filled in. */
#ifndef MATEVO_CONFIG_H
#define MATEVO_CONFIG_H

#include <matevo/runtime.h>

MV_BEGIN_DECLS

typedef struct mv_config mv_config;

/* `overrides` is NULL or a NULL-terminated list of "dotted.key=YAML". */
MV_API mv_status mv_config_load(mv_runtime *runtime, const char *path, const char *const *overrides,
                                mv_config **config, mv_error *error);
/* The same from text, whose paths are relative to the working directory. */
MV_API mv_status mv_config_parse(mv_runtime *runtime, const char *yaml,
                                 const char *const *overrides, mv_config **config, mv_error *error);
MV_API void mv_config_free(mv_config *config);

MV_API const mv_value *mv_config_root(const mv_config *config);
/* YAML that loads again as the same config. Release it with mv_text_free. */
MV_API char *mv_config_to_yaml(const mv_config *config);
MV_API void mv_text_free(char *text);

/* The table of a config's top-level keys. */
MV_API const mv_option *mv_config_options(void);
/* The options that every plugin of a kind takes besides its own; NULL if there are none. */
MV_API const mv_option *mv_kind_options(mv_kind kind);

MV_END_DECLS

#endif

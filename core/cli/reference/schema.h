/* A JSON Schema (draft 7) for configs, made from the option tables. */
#ifndef MV_REFERENCE_SCHEMA_H
#define MV_REFERENCE_SCHEMA_H

#include <matevo/runtime.h>

/* It covers every plugin that the runtime finds by name. Free it with g_free. */
char *mv_schema_text(mv_runtime *runtime);

#endif

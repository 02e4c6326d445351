/* The runtime: finds and loads plugins, and carries messages to whoever embeds the library.
 * Free it after everything that was made with it. */
#ifndef MATEVO_RUNTIME_H
#define MATEVO_RUNTIME_H

#include <matevo/plugin.h>

MV_BEGIN_DECLS

typedef struct mv_runtime mv_runtime;

typedef struct mv_progress {
    size_t size;        /* set by the runtime */
    const char *unit;   /* what is counted, such as "iterations" */
    double done, total; /* total is 0 if unknown */
    const char *detail; /* such as "best 0.98"; may be NULL */
} mv_progress;

/* Every callback is optional. They come one at a time, `message` perhaps on a plugin's own thread,
 * and may call nothing of the runtime's but mv_runtime_request_stop. */
typedef struct mv_observer {
    size_t size;
    void *context;
    void (*message)(void *context, mv_level level, const char *text);
    void (*progress)(void *context, const mv_progress *progress);
    void (*summary)(void *context, const char *text); /* a job's results, in whole lines */
    void (*folder)(void *context, const char *path);  /* a job has taken this folder */
} mv_observer;

MV_API mv_runtime *mv_runtime_new(const mv_observer *observer); /* copies it; may be NULL */
MV_API void mv_runtime_free(mv_runtime *runtime);
MV_API const mv_host *mv_runtime_host(const mv_runtime *runtime);

/* Makes the job in hand end with MV_STOPPED at its next safe point, and every later one too: resume
 * with a new runtime. Safe on any thread, and in a signal handler. */
MV_API void mv_runtime_request_stop(mv_runtime *runtime);
/* Takes that request back between two calls, so that a device can be used again. */
MV_API void mv_runtime_withdraw_stop(mv_runtime *runtime);

/* The folder that holds the install's own plugins, found relative to the library. */
MV_API const char *mv_runtime_plugin_folder(const mv_runtime *runtime);

/* "model", "backend" and so on; NULL past the last kind. */
MV_API const char *mv_kind_name(mv_kind kind);
MV_API mv_status mv_kind_parse(const char *name, mv_kind *kind, mv_error *error);

/* Loads a plugin by path (a name with a slash or ending in .so or .py), else from
 * MATEVO_PLUGIN_PATH or the install's folder. With a path, `kind` may be 0 for any. The runtime
 * owns the result. */
MV_API mv_status mv_plugin_load(mv_runtime *runtime, mv_kind kind, const char *name,
                                const mv_plugin **plugin, mv_error *error);

/* The sorted names of the plugins of a kind, ending with NULL. Valid until the next such call. */
MV_API const char *const *mv_plugin_names(mv_runtime *runtime, mv_kind kind);

/* Makes an instance from YAML as a config would give it: "siphash" or "{plugin: genetic, alpha:
 * 1}". `setup` may be NULL; its `host` and `options` are filled in here. The slots are then
 * yours to call, by the contract in the kind's header. */
MV_API mv_status mv_instance_open(mv_runtime *runtime, mv_kind kind, const char *yaml,
                                  const mv_setup *setup, mv_instance **instance, mv_error *error);
MV_API void mv_instance_close(mv_instance *instance); /* accepts NULL */

MV_END_DECLS

#endif

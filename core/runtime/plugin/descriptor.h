/* Opens one plugin file and checks what it declares. */
#ifndef MV_PLUGIN_DESCRIPTOR_H
#define MV_PLUGIN_DESCRIPTOR_H

#include <matevo/backend.h>
#include <matevo/criterion.h>
#include <matevo/hasher.h>
#include <matevo/loop.h>
#include <matevo/optimizer.h>

/* The host's copy of a descriptor: slots that the plugin is too old to know are NULL. */
typedef struct mv_descriptor {
    mv_plugin plugin;
    union {
        mv_model_ops model;
        mv_backend_ops backend;
        mv_criterion_ops criterion;
        mv_optimizer_ops optimizer;
        mv_hasher_ops hasher;
        mv_loop_ops loop;
    } ops;
} mv_descriptor;

/* `folder` is that of the install's plugins, where the loader of Python code is. */
mv_status mv_descriptor_load(const char *folder, const char *path, mv_descriptor *descriptor,
                             mv_error *error);

#endif

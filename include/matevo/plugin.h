/* The plugin boundary: one exported constant, and instances made from it.
 *
 * The rules of api.h apply, and the host treats the slots that an older plugin lacks as NULL. An
 * extension never changes; a new revision has a new name. Unless a slot says otherwise, it is
 * required, and an instance is called from one thread at a time. Several instances may live at
 * once. A plugin's file is never unloaded. */
#ifndef MATEVO_PLUGIN_H
#define MATEVO_PLUGIN_H

#include <matevo/host.h>

MV_BEGIN_DECLS

#define MV_ABI_VERSION 1
#define MV_PLUGIN_SYMBOL "matevo_plugin"

struct mv_problem;

/* What an instance is made from. The struct is valid during `create`; what it points to outlives
 * the instance. */
typedef struct mv_setup {
    size_t size;
    const mv_host *host;
    const mv_value *options;          /* checked, with defaults filled in */
    uint64_t seed;                    /* of the search, for mv_random_stream */
    const struct mv_instance *model;  /* simulation backends only */
    const struct mv_problem *problem; /* optimizers only */
    const struct mv_plugin *plugin;   /* its own descriptor, where several share one `create` */
} mv_setup;

/* An optional ability, such as MV_STATE_EXTENSION. A list of them ends with {0}. */
typedef struct mv_extension {
    const char *name;
    const void *table;
} mv_extension;

/* For a model or criterion that works on whole arrays, as NumPy code does, so that its last digits
 * may depend on the batch. `cpu` gives such a model each batch whole, on the calling thread.
 * The table is any pointer but NULL. */
#define MV_WHOLE_BATCH_EXTENSION "whole-batch/1"

/* All that it points to is static, as string literals are. */
typedef struct mv_plugin {
    uint32_t abi_version;
    uint32_t size;
    mv_kind kind;
    const char *name;
    const char *help;         /* one line */
    const mv_option *options; /* optional */
    /* Optional. What it stores in `*self` is `self` in every slot, and goes to `destroy` at the
     * end, also if `create` fails. If nothing is stored, `self` is the options, a `const mv_value
     * *`. */
    mv_status (*create)(const mv_setup *setup, void **self, mv_error *error);
    void (*destroy)(void *self);    /* optional */
    const void *ops;                /* the kind's table, such as mv_criterion_ops */
    const mv_extension *extensions; /* optional */
} mv_plugin;

/* Defines the descriptor: MV_PLUGIN(.kind = MV_CRITERION, .name = "mine", .ops = &ops); */
#define MV_PLUGIN(...)                                                                             \
    MV_BEGIN_DECLS extern MV_API const mv_plugin matevo_plugin;                                    \
    MV_END_DECLS const mv_plugin matevo_plugin = {                                                 \
        .abi_version = MV_ABI_VERSION, .size = sizeof(mv_plugin), __VA_ARGS__}

/* A live plugin. Its descriptor and ops are the host's copies, padded to today's sizes. */
typedef struct mv_instance {
    const mv_plugin *plugin;
    void *self;
} mv_instance;

/* The table of the extension `name`, or NULL. */
static inline const void *mv_plugin_extension(const mv_plugin *plugin, const char *name) {
    for (const mv_extension *entry = plugin->extensions; entry && entry->name; entry++) {
        if (strcmp(entry->name, name) == 0) {
            return entry->table;
        }
    }
    return NULL;
}

MV_END_DECLS

#endif

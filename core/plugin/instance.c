#include "core/plugin/runtime.h"

typedef struct live_instance {
    mv_instance instance;
    void *kept;
    GDestroyNotify release;
} live_instance;

mv_status mv_instance_create(mv_runtime *runtime, mv_kind kind, const mv_value *choice,
                             const mv_setup *setup, mv_instance **instance, mv_error *error) {
    const mv_plugin *plugin;
    MV_TRY(mv_plugin_load(runtime, kind, mv_get_text(choice, "plugin"), &plugin, error));
    mv_setup full = {0};
    if (setup) {
        memcpy(&full, setup, setup->size ? MIN(setup->size, sizeof full) : sizeof full);
    }
    full.size = sizeof full;
    full.host = mv_runtime_host(runtime);
    full.options = choice;
    if (kind == MV_OPTIMIZER && !full.problem) {
        return mv_fail(error, MV_BAD_INPUT, "an optimizer needs a problem in its setup");
    }

    live_instance *live = g_new0(live_instance, 1);
    g_autoptr(mv_instance) made = &live->instance;
    made->plugin = plugin;
    if (plugin->create) {
        mv_error_set(error, "the %s '%s' could not be set up", mv_kind_name(kind), plugin->name);
        MV_TRY(plugin->create(&full, &made->self, error));
    } else {
        made->self = (void *)choice;
    }
    *instance = g_steal_pointer(&made);
    return MV_OK;
}

void mv_instance_keep(mv_instance *instance, void *data, GDestroyNotify release) {
    live_instance *live = (live_instance *)instance;
    live->kept = data;
    live->release = release;
}

void mv_instance_close(mv_instance *instance) {
    live_instance *live = (live_instance *)instance;
    if (!live) {
        return;
    }
    if (instance->plugin->create && instance->plugin->destroy && instance->self) {
        instance->plugin->destroy(instance->self);
    }
    if (live->release) {
        live->release(live->kept);
    }
    g_free(live);
}

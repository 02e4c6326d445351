#include "core/runtime/plugin/runtime.h"

#include <matevo/optimizer.h>
#include <stdatomic.h>

typedef struct live_instance {
    mv_instance instance;
    mv_runtime *runtime;
    void *made; /* by `create` */
    mv_value options;
    atomic_bool warned;
    void *kept;
    GDestroyNotify release;
} live_instance;

static void warn_of_misreading(const mv_value *options, const char *key, const char *mistake) {
    live_instance *live =
        (live_instance *)((const char *)options - offsetof(live_instance, options));
    const mv_plugin *plugin = live->instance.plugin;
    if (!atomic_exchange(&live->warned, true)) {
        mv_warn(live->runtime, "the %s '%s' reads the option '%s', which %s, and so gets nothing",
                mv_kind_name(plugin->kind), plugin->name, key, mistake);
    }
}

mv_status mv_instance_outcome(const mv_instance *instance, mv_status status, mv_error *error) {
    if (status == MV_OK || *error->message) {
        return status;
    }
    const bool meant = status == MV_BAD_INPUT || status == MV_STOPPED;
    return mv_fail(error, meant ? status : MV_FAILED,
                   "the %s '%s'%s returned %d, not MV_OK, and gave no message; use mv_fail",
                   mv_kind_name(instance->plugin->kind), instance->plugin->name,
                   instance->plugin->kind == MV_BACKEND ? ", or its model," : "", (int)status);
}

static mv_status check_problem(const mv_problem *problem, mv_error *error) {
    if (!problem || !problem->size || !problem->control_count || !problem->ranges ||
        !problem->points || !problem->readouts || !problem->hasher) {
        return mv_fail(error, MV_BAD_INPUT,
                       "an optimizer needs a problem in its setup, with a size, controls, their "
                       "ranges, points, read-outs and a hasher");
    }
    return MV_OK;
}

mv_status mv_instance_create(mv_runtime *runtime, mv_kind kind, const mv_value *choice,
                             const mv_setup *setup, mv_instance **instance, mv_error *error) {
    const mv_plugin *plugin;
    MV_TRY(mv_plugin_load(runtime, kind, mv_get_text(choice, "plugin"), &plugin, error));
    mv_setup full = {0};
    if (setup) {
        memcpy(&full, setup, MV_KNOWN_SIZE(mv_setup, setup, problem));
    }
    full.size = sizeof full;
    full.plugin = plugin;
    full.host = mv_runtime_host(runtime);
    MV_TRY(kind == MV_OPTIMIZER ? check_problem(full.problem, error) : MV_OK);

    live_instance *live = g_new0(live_instance, 1);
    g_autoptr(mv_instance) made = &live->instance;
    made->plugin = plugin;
    live->runtime = runtime;
    live->options = *choice;
    live->options.misread = warn_of_misreading;
    full.options = choice->misread ? choice : &live->options;
    if (plugin->create) {
        MV_TRY_SLOT(made, error, plugin->create(&full, &live->made, error));
    }
    made->self = live->made ? live->made : (void *)full.options;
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
    if (live->made && instance->plugin->destroy) {
        instance->plugin->destroy(live->made);
    }
    if (live->release) {
        live->release(live->kept);
    }
    g_free(live);
}

#include "core/runtime/plugin/runtime.h"

#include "common/system/text.h"
#include "core/runtime/plugin/registry.h"
#include <Random123/philox.h>
#include <stdatomic.h>

struct mv_runtime {
    mv_host host;
    mv_observer observer;
    mv_registry *registry;
    GMutex observer_turn;
    atomic_bool stop;
};

static uint64_t philox_bits(uint64_t seed, uint64_t purpose, uint64_t position) {
    const philox2x64_ctr_t counter = {{position, purpose}};
    const philox2x64_key_t key = {{seed}};
    return philox2x64(counter, key).v[0];
}

static void host_log(void *context, mv_level level, const char *text) {
    mv_runtime *runtime = context;
    if (runtime->observer.message) {
        g_mutex_lock(&runtime->observer_turn);
        runtime->observer.message(runtime->observer.context, level, text);
        g_mutex_unlock(&runtime->observer_turn);
    }
}

static mv_status host_open(void *context, mv_kind kind, const mv_value *choice,
                           const mv_setup *setup, mv_instance **instance, mv_error *error) {
    return mv_instance_create(context, kind, choice, setup, instance, error);
}

static bool host_stop_requested(void *context) {
    return atomic_load(&((mv_runtime *)context)->stop);
}

mv_runtime *mv_runtime_new(const mv_observer *observer) {
    mv_runtime *runtime = g_new0(mv_runtime, 1);
    runtime->host = (mv_host){.size = sizeof(mv_host),
                              .context = runtime,
                              .log = host_log,
                              .random_bits = philox_bits,
                              .open = host_open,
                              .close = mv_instance_close,
                              .stop_requested = host_stop_requested};
    if (observer) {
        memcpy(&runtime->observer, observer, MV_KNOWN_SIZE(mv_observer, observer, summary));
    }
    g_mutex_init(&runtime->observer_turn);
    runtime->registry = mv_registry_new();
    return runtime;
}

void mv_runtime_free(mv_runtime *runtime) {
    if (runtime) {
        mv_registry_free(runtime->registry);
        g_mutex_clear(&runtime->observer_turn);
        g_free(runtime);
    }
}

const mv_host *mv_runtime_host(const mv_runtime *runtime) {
    return &runtime->host;
}

void mv_runtime_request_stop(mv_runtime *runtime) {
    atomic_store(&runtime->stop, true);
}

void mv_runtime_withdraw_stop(mv_runtime *runtime) {
    atomic_store(&runtime->stop, false);
}

mv_status mv_runtime_check_stop(mv_runtime *runtime, mv_error *error) {
    return host_stop_requested(runtime) ? mv_fail(error, MV_STOPPED, "stopped on request") : MV_OK;
}

void mv_runtime_progress(mv_runtime *runtime, const mv_progress *progress) {
    if (runtime->observer.progress) {
        mv_progress sized = *progress;
        sized.size = sizeof sized;
        g_mutex_lock(&runtime->observer_turn);
        runtime->observer.progress(runtime->observer.context, &sized);
        g_mutex_unlock(&runtime->observer_turn);
    }
}

void mv_runtime_summary(mv_runtime *runtime, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (runtime->observer.summary) {
        g_mutex_lock(&runtime->observer_turn);
        runtime->observer.summary(runtime->observer.context, text);
        g_mutex_unlock(&runtime->observer_turn);
    }
}

void mv_runtime_announce_folder(mv_runtime *runtime, const char *path) {
    if (runtime->observer.folder) {
        g_mutex_lock(&runtime->observer_turn);
        runtime->observer.folder(runtime->observer.context, path);
        g_mutex_unlock(&runtime->observer_turn);
    }
}

const char *mv_runtime_plugin_folder(const mv_runtime *runtime) {
    return mv_registry_folder(runtime->registry);
}

mv_status mv_plugin_load(mv_runtime *runtime, mv_kind kind, const char *name,
                         const mv_plugin **plugin, mv_error *error) {
    return mv_registry_load(runtime->registry, kind, name, plugin, error);
}

const char *const *mv_plugin_names(mv_runtime *runtime, mv_kind kind) {
    return mv_registry_names(runtime->registry, kind);
}

static const char *const kind_names[] = {"model",  "backend", "criterion", "optimizer",
                                         "hasher", "loop",    NULL};

const char *mv_kind_name(mv_kind kind) {
    return kind >= MV_MODEL && kind <= MV_LOOP ? kind_names[kind - MV_MODEL] : NULL;
}

mv_status mv_kind_parse(const char *name, mv_kind *kind, mv_error *error) {
    for (*kind = MV_MODEL; mv_kind_name(*kind); (*kind)++) {
        if (g_ascii_strcasecmp(name, mv_kind_name(*kind)) == 0) {
            return MV_OK;
        }
    }
    g_autofree char *hint = mv_suggest(name, kind_names);
    return mv_fail(error, MV_BAD_INPUT, "unknown kind of plugin '%s'%s", name, hint);
}

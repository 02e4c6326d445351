#include "core/cluster/cluster.h"

#include "common/launch.h"
#include <matevo/cluster.h>

size_t mv_launch_rank(void) {
    return mv_launch_read().rank;
}

static const mv_cluster_extension *cluster_of(const mv_instance *backend) {
    return mv_plugin_extension(backend->plugin, MV_CLUSTER_EXTENSION);
}

const mv_instance *mv_cluster_local(const mv_instance *backend) {
    const mv_cluster_extension *cluster = cluster_of(backend);
    return cluster ? cluster->local(backend->self) : backend;
}

static mv_status refuse_launch(const mv_instance *backend, size_t processes, mv_error *error) {
    const char *name = backend->plugin->name;
    if (mv_plugin_extension(backend->plugin, MV_HARDWARE_EXTENSION)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%zu processes were launched, but the backend '%s' drives one device: "
                       "start matevo without mpirun",
                       processes, name);
    }
    return mv_fail(error, MV_BAD_INPUT,
                   "%zu processes were launched, but the backend '%s' works in one: set "
                   "'backend: {plugin: mpi, local: %s}', or start matevo without mpirun",
                   processes, name, name);
}

mv_status mv_cluster_join(mv_runtime *runtime, const mv_config *config, const mv_instance *backend,
                          bool serve, mv_error *error) {
    (void)runtime;
    (void)config;
    const mv_cluster_extension *cluster = cluster_of(backend);
    if (!cluster) {
        const size_t processes = mv_launch_read().size;
        return processes > 1 ? refuse_launch(backend, processes, error) : MV_OK;
    }
    return serve ? cluster->share(backend->self, error) : MV_OK;
}

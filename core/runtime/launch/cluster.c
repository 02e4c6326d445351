#include "core/runtime/launch/cluster.h"

#include "common/system/launch.h"
#include "core/array/team.h"
#include <matevo/cluster.h>

size_t mv_launch_rank(void) {
    return mv_launch_read().rank;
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

/* Each key and then its value, each ending with a zero byte. */
static GString *pack(GHashTable *identity) {
    GString *packed = g_string_new(NULL);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, identity);
    for (void *key, *value; g_hash_table_iter_next(&entries, &key, &value);) {
        g_string_append_len(packed, key, (gssize)strlen(key) + 1);
        g_string_append_len(packed, value, (gssize)strlen(value) + 1);
    }
    return packed;
}

static mv_status fail_to_match(const char *key, const char *mine, const char *first,
                               mv_error *error) {
    if (mine && first && g_str_has_prefix(mine, MV_IDENTITY_OF_FILE)) {
        return mv_fail(error, MV_BAD_INPUT, "the file of %s differs from the one that rank 0 read",
                       key);
    }
    return mv_fail(error, MV_BAD_INPUT,
                   "the config differs from rank 0's: %s is %s here and %s there", key,
                   mine ? mine : "not set", first ? first : "not set");
}

/* Empties `identity` of the entries that match. */
static mv_status compare(GHashTable *identity, const GString *first, mv_error *error) {
    for (const char *key = first->str; key < first->str + first->len;) {
        const char *value = key + strlen(key) + 1, *mine = g_hash_table_lookup(identity, key);
        if (g_strcmp0(mine, value) != 0) {
            return fail_to_match(key, mine, value, error);
        }
        g_hash_table_remove(identity, key);
        key = value + strlen(value) + 1;
    }
    GHashTableIter left;
    void *key, *mine;
    g_hash_table_iter_init(&left, identity);
    return g_hash_table_iter_next(&left, &key, &mine) ? fail_to_match(key, mine, NULL, error)
                                                      : MV_OK;
}

static mv_status check_same_experiment(mv_runtime *runtime, mv_team *team, const mv_config *config,
                                       bool serve, mv_error *error) {
    g_autoptr(GHashTable) identity = mv_config_identity(runtime, config);
    g_hash_table_insert(identity, g_strdup("matevo's version"), g_strdup(MV_VERSION));
    g_hash_table_insert(identity, g_strdup("the job"), g_strdup(serve ? "no sweep" : "a sweep"));
    g_autoptr(GString) first = pack(identity);
    size_t size = first->len;
    MV_TRY(mv_team_broadcast(team, 0, &size, sizeof size, error));
    g_string_set_size(first, size);
    MV_TRY(mv_team_broadcast(team, 0, first->str, size, error));
    return mv_team_agree(team, compare(identity, first, error), error);
}

mv_status mv_cluster_conclude(mv_team *team, mv_status status) {
    mv_error lost;
    const bool in_step = mv_team_barrier(team, &lost) == MV_OK;
    return in_step && team->rank > 0 ? MV_SERVED : status;
}

#define DEFAULT_CLUSTER_BACKEND "mpi"

mv_status mv_team_open(mv_runtime *runtime, mv_team **team, mv_error *error) {
    const mv_plugin *backend = NULL;
    if (mv_launch_read().launched) {
        MV_TRY(mv_plugin_load(runtime, MV_BACKEND, DEFAULT_CLUSTER_BACKEND, &backend, error));
    }
    return mv_team_of_backend(backend, team, error);
}

mv_status mv_cluster_join(mv_runtime *runtime, const mv_config *config, const mv_instance *backend,
                          bool serve, mv_error *error) {
    const size_t processes = mv_launch_read().size;
    if (processes == 1) {
        return MV_OK;
    }
    const mv_cluster_extension *cluster =
        mv_plugin_extension(backend->plugin, MV_CLUSTER_EXTENSION);
    if (!cluster) {
        return refuse_launch(backend, processes, error);
    }
    g_autoptr(mv_team) team = NULL;
    MV_TRY(mv_team_of_backend(backend->plugin, &team, error));
    const mv_status status = check_same_experiment(runtime, team, config, serve, error);
    if (status != MV_OK) {
        return mv_cluster_conclude(team, status);
    }
    return serve ? cluster->share(backend->self, error) : MV_OK;
}

#include "core/array/team.h"

#include "common/system/launch.h"

static mv_status find_nodes(mv_team *team, mv_error *error) {
    size_t leader = team->rank;
    MV_TRY(team->transport->broadcast(team->node_group, 0, &leader, sizeof leader, error));
    team->leaders = g_new(size_t, team->size);
    MV_TRY(mv_team_gather(team, &leader, sizeof leader, team->leaders, error));
    for (size_t rank = 0; rank < team->size; rank++) {
        if (rank == leader) {
            team->node = team->nodes;
        }
        if (team->leaders[rank] == rank) {
            team->leaders[team->nodes++] = rank;
        }
    }
    return MV_OK;
}

/* Takes over `group`. */
static mv_status form(const mv_transport_extension *transport, void *group, mv_team **formed,
                      mv_error *error) {
    const mv_group_info all = transport->describe(group), node = transport->describe(all.node);
    g_autoptr(mv_team) team = g_new(mv_team, 1);
    *team = (mv_team){.transport = transport,
                      .group = group,
                      .rank = all.rank,
                      .size = all.size,
                      .node_group = all.node,
                      .node_rank = node.rank,
                      .node_size = node.size};
    MV_TRY(find_nodes(team, error));
    *formed = g_steal_pointer(&team);
    return MV_OK;
}

mv_status mv_team_of_backend(const mv_plugin *backend, mv_team **team, mv_error *error) {
    const mv_transport_extension *transport =
        backend && mv_launch_read().launched ? mv_plugin_extension(backend, MV_TRANSPORT_EXTENSION)
                                             : NULL;
    if (!transport) {
        transport = &mv_solo_transport;
    }
    void *group = NULL;
    MV_TRY(transport->open(&group, error));
    return form(transport, group, team, error);
}

mv_status mv_team_split(mv_team *team, uint16_t colour, size_t max_node_size, mv_team **part,
                        mv_error *error) {
    void *group = NULL;
    MV_TRY(team->transport->split(team->group, colour, max_node_size, &group, error));
    return form(team->transport, group, part, error);
}

void mv_team_free(mv_team *team) {
    if (team) {
        team->transport->close(team->group);
        g_free(team->leaders);
        g_free(team);
    }
}

size_t mv_team_rank(const mv_team *team) {
    return team->rank;
}

size_t mv_team_size(const mv_team *team) {
    return team->size;
}

size_t mv_team_nodes(const mv_team *team) {
    return team->nodes;
}

mv_status mv_team_barrier(mv_team *team, mv_error *error) {
    return team->transport->barrier(team->group, error);
}

mv_status mv_team_broadcast(mv_team *team, size_t root, void *data, size_t size, mv_error *error) {
    if (root >= team->size) {
        return mv_fail(error, MV_BAD_INPUT, "a team of %zu has no rank %zu", team->size, root);
    }
    for (size_t sent = 0; sent < size; sent += MV_MAX_MESSAGE_BYTES) {
        MV_TRY(team->transport->broadcast(team->group, root, (char *)data + sent,
                                          MIN(size - sent, MV_MAX_MESSAGE_BYTES), error));
    }
    return MV_OK;
}

mv_status mv_team_gather(mv_team *team, const void *mine, size_t size, void *all, mv_error *error) {
    if (size > MV_MAX_MESSAGE_BYTES) {
        return mv_fail(error, MV_BAD_INPUT, "a rank can give at most %zu bytes to gather, not %zu",
                       MV_MAX_MESSAGE_BYTES, size);
    }
    return team->transport->gather(team->group, mine, size, all, error);
}

static int gravity(mv_status status) {
    return (status != MV_OK) + (status == MV_FAILED || status == MV_BAD_INPUT);
}

mv_status mv_team_agree(mv_team *team, mv_status status, mv_error *error) {
    g_autofree mv_status *statuses = g_new(mv_status, team->size);
    mv_error lost;
    if (mv_team_gather(team, &status, sizeof status, statuses, &lost) != MV_OK) {
        return status != MV_OK ? status : mv_fail(error, MV_FAILED, "%s", lost.message);
    }
    size_t worst = 0;
    for (size_t rank = 1; rank < team->size; rank++) {
        if (gravity(statuses[rank]) > gravity(statuses[worst])) {
            worst = rank;
        }
    }
    if (statuses[worst] != MV_OK) {
        MV_TRY(mv_team_broadcast(team, worst, error, sizeof *error, error));
        if (worst > 0) {
            mv_error_set(error, "rank %zu: %s", worst, error->message);
        }
    }
    return statuses[worst];
}

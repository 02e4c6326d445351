/* A team as the array and the sweep use it. */
#ifndef MV_ARRAY_TEAM_H
#define MV_ARRAY_TEAM_H

#include <glib.h>
#include <matevo/team.h>
#include <matevo/transport.h>

struct mv_team {
    const mv_transport_extension *transport;
    void *group;
    size_t rank, size;
    void *node_group;
    size_t node_rank, node_size; /* among the ranks of this node */
    size_t node, nodes;
    size_t *leaders; /* the lowest rank of each node, ascending */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_team, mv_team_free)

/* Collective: rank 0 alone makes `call`, and every rank gets its status and message. */
#define MV_ON_FIRST_RANK(team, call, error)                                                        \
    mv_team_agree((team), (team)->rank == 0 ? (call) : MV_OK, (error))

extern const mv_transport_extension mv_solo_transport;

/* All the processes that a backend spans: this one alone if it is NULL or has no transport. */
mv_status mv_team_of_backend(const mv_plugin *backend, mv_team **team, mv_error *error);

#endif

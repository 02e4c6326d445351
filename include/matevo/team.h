/* A team: the processes that hold distributed arrays together, each with a rank from 0.
 *
 * Every rank makes a collective call, in the same order and with the same arguments. All calls here
 * that take an mv_error are collective. Use a team from the thread that opened it. */
#ifndef MATEVO_TEAM_H
#define MATEVO_TEAM_H

#include <matevo/runtime.h>

MV_BEGIN_DECLS

typedef struct mv_team mv_team;

/* All the processes of the launch, through the `mpi` plugin; without a launcher, this one alone.
 * Starts MPI unless the program has, and then ends it when the process exits with status 0. Any
 * other status leaves the launcher to end the job, so that no rank waits for one that failed. */
MV_API mv_status mv_team_open(mv_runtime *runtime, mv_team **team, mv_error *error);

/* Makes a team of the ranks that give the same colour. Unless `max_node_size` is 0, the ranks of a
 * machine are divided into nodes of at most that many, such as one for each socket. */
MV_API mv_status mv_team_split(mv_team *team, uint16_t colour, size_t max_node_size, mv_team **part,
                               mv_error *error);

/* Free its arrays first. Accepts NULL. */
MV_API void mv_team_free(mv_team *team);

MV_API size_t mv_team_rank(const mv_team *team);
MV_API size_t mv_team_size(const mv_team *team);
MV_API size_t mv_team_nodes(const mv_team *team);

MV_API mv_status mv_team_barrier(mv_team *team, mv_error *error);
MV_API mv_status mv_team_broadcast(mv_team *team, size_t root, void *data, size_t size,
                                   mv_error *error);
/* Gives every rank the `size` bytes of each, in their order; 4 MiB a rank at most. */
MV_API mv_status mv_team_gather(mv_team *team, const void *mine, size_t size, void *all,
                                mv_error *error);

/* Gives every rank the status and message of the first rank that failed, else of the first that
 * stopped, else MV_OK. Follow whatever can fail on one rank alone with this. */
MV_API mv_status mv_team_agree(mv_team *team, mv_status status, mv_error *error);

MV_END_DECLS

#endif

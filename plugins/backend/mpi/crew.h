/* Divides rank 0's batches among all the ranks, by the batch plan. */
#ifndef MV_MPI_CREW_H
#define MV_MPI_CREW_H

#include "plugins/backend/mpi/transport.h"
#include <matevo/backend.h>

typedef struct mv_crew {
    mv_group *group;
    const mv_host *host;
    const mv_instance *local;
    size_t readouts;
    bool whole_genomes; /* for a local backend whose own randomness follows the points */
} mv_crew;

/* On rank 0. A failure on any rank comes back as the failure of the batch. */
mv_status mv_crew_evaluate(const mv_crew *crew, const mv_batch *batch, double *currents,
                           mv_error *error);
void mv_crew_dismiss(const mv_crew *crew);

/* On the other ranks: returns MV_SERVED once dismissed. */
mv_status mv_crew_serve(const mv_crew *crew, mv_error *error);

#endif

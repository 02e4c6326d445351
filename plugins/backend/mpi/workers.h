/* Divides rank 0's batches among all the ranks, by the batch plan. */
#ifndef MV_MPI_WORKERS_H
#define MV_MPI_WORKERS_H

#include "plugins/backend/mpi/transport.h"
#include <matevo/backend.h>

typedef struct mv_workers {
    mv_group *group;
    const mv_host *host;
    const mv_instance *local, *model;
    size_t electrodes, readouts;
    bool whole_genomes; /* for a local backend whose own randomness follows the points */
} mv_workers;

/* On rank 0; `slopes` may be NULL. A failure on any rank comes back as the failure of the batch. */
mv_status mv_workers_evaluate(const mv_workers *workers, const mv_batch *batch, double *currents,
                              float *slopes, mv_error *error);
void mv_workers_dismiss(const mv_workers *workers);

/* On the other ranks: returns MV_SERVED once dismissed. */
mv_status mv_workers_serve(const mv_workers *workers, mv_error *error);

#endif

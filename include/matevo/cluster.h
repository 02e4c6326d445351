/* Backends that span the processes of a launch, such as `mpirun -n 8 matevo run CONFIG`.
 *
 * Such a backend is created on every rank at once, and offers both this extension and
 * MV_TRANSPORT_EXTENSION (transport.h). */
#ifndef MATEVO_CLUSTER_H
#define MATEVO_CLUSTER_H

#include <matevo/backend.h>

MV_BEGIN_DECLS

#define MV_CLUSTER_EXTENSION "cluster/1"

typedef struct mv_cluster_extension {
    /* Until this is called, on every rank and once, each rank evaluates its own batches. Rank 0
     * returns at once, and its `evaluate` divides each batch from then on. The others work for it
     * until it is destroyed, and return MV_SERVED. */
    mv_status (*share)(void *self, mv_error *error);
} mv_cluster_extension;

/* This process's rank according to the launcher's environment; 0 without a launcher. */
MV_API size_t mv_launch_rank(void);

MV_END_DECLS

#endif

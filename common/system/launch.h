/* What a launcher such as mpirun tells a process, before any MPI call. */
#ifndef MV_COMMON_SYSTEM_LAUNCH_H
#define MV_COMMON_SYSTEM_LAUNCH_H

#include <matevo/api.h>

typedef struct mv_launch {
    bool launched;
    size_t rank, size; /* 0 of 1 without a launcher */
} mv_launch;

mv_launch mv_launch_read(void);

#endif

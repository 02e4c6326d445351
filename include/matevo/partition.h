/* Partitions: which cells of an array each locale owns. Pure geometry, with no communication. */
#ifndef MATEVO_PARTITION_H
#define MATEVO_PARTITION_H

#include <matevo/view.h>

MV_BEGIN_DECLS

typedef enum mv_distribution {
    MV_BLOCK,  /* a grid of locales, in C order */
    MV_SLAB,   /* divided along one axis */
    MV_CLONED, /* every locale holds all of it */
    MV_SINGLE  /* one locale holds all of it */
} mv_distribution;

typedef struct mv_halo {
    uint64_t low, high;
} mv_halo;

/* Zeros are good defaults for all but `axes` and `shape`. */
typedef struct mv_partition {
    size_t axes; /* at least 1 */
    uint64_t shape[MV_MAX_AXES];
    mv_halo halo[MV_MAX_AXES];
    mv_distribution distribution;
    size_t grid[MV_MAX_AXES]; /* MV_BLOCK: the locales along each axis; 0 has it chosen */
    size_t axis;              /* MV_SLAB */
    size_t owner;             /* MV_SINGLE */
} mv_partition;

typedef struct mv_extent {
    mv_box owned;
    mv_box held; /* with the halo, which ends at the array's edge; an empty extent has none */
} mv_extent;

/* Checks a partition and fills in its grid, as evenly as the number of locales allows. */
MV_API mv_status mv_partition_plan(mv_partition *partition, size_t locales, mv_error *error);

MV_API uint64_t mv_partition_cells(const mv_partition *partition);

/* For a planned partition. Where an axis does not divide evenly, the first locales get one more. */
MV_API mv_extent mv_partition_extent(const mv_partition *partition, size_t locale);

MV_END_DECLS

#endif

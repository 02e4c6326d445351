/* Finding the locales that own given cells. */
#ifndef MV_ARRAY_PARTITION_H
#define MV_ARRAY_PARTITION_H

#include <matevo/partition.h>

/* The places in the grid whose extents meet `box`, which is not empty. */
mv_box mv_partition_cover(const mv_partition *partition, const mv_box *box);
/* The locale at a place in the grid. Of clones, that is `nearest`. */
size_t mv_partition_locale(const mv_partition *partition, const uint64_t *place, size_t nearest);

#endif

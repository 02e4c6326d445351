/* Packed copies of a locale's two edges on the last axis, kept in its window after its cells.
 *
 * Such an edge has a few cells in each cache line, beside halo cells that its owner is writing. A
 * neighbour that read it in place would fight for every line. */
#ifndef MV_ARRAY_EDGES_H
#define MV_ARRAY_EDGES_H

#include "core/array/traffic.h"

typedef enum mv_side { MV_LOW_SIDE, MV_HIGH_SIDE } mv_side;

/* The bytes that this locale's window needs for them: none unless packing is worth it. */
size_t mv_edges_size(const mv_array *array);
/* Lists the array's packings, once its window is open. */
void mv_edges_plan(mv_array *array);
mv_stored_box mv_edge_of(const mv_array *array, size_t locale, mv_side side);
void mv_edges_pack(const mv_array *array);

#endif

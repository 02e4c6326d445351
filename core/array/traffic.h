/* Moves cells between this process and the locales that hold them: straight through memory on this
 * node, and otherwise as a bounded number of messages of a bounded size. */
#ifndef MV_ARRAY_TRAFFIC_H
#define MV_ARRAY_TRAFFIC_H

#include "core/array/array.h"

#define MV_MOVES_IN_FLIGHT 8

typedef struct mv_traffic {
    const mv_array *array;
    size_t count;
    mv_move moves[MV_MOVES_IN_FLIGHT];
    void *staging[MV_MOVES_IN_FLIGHT]; /* for a move that casts: its cells in the array's type */
    mv_view destinations[MV_MOVES_IN_FLIGHT];
} mv_traffic;

void mv_traffic_init(mv_traffic *traffic, const mv_array *array);
void mv_traffic_clear(mv_traffic *traffic);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_traffic, mv_traffic_clear)

/* A box of cells that lie in order in a locale's window, from a byte offset. */
typedef struct mv_stored_box {
    size_t locale, offset;
    mv_box box;
} mv_stored_box;

/* All the cells that a locale holds. */
mv_stored_box mv_held_by(const mv_array *array, size_t locale);
/* The get of `local` from the cells start + index x step of `source`. */
mv_move mv_move_plan(const mv_array *array, const mv_stored_box *source, const uint64_t *start,
                     const uint64_t *step, const mv_view *local);

/* A move's local view may be of any type. Nothing is sure to have been sent before the flush. */
mv_status mv_traffic_add(mv_traffic *traffic, const mv_move *move, mv_error *error);
/* Moves between `local` and the cells start + index x step, wherever they are owned. A `step` of
 * NULL stands for ones, here and above. */
mv_status mv_traffic_add_cells(mv_traffic *traffic, bool put, const uint64_t *start,
                               const uint64_t *step, const mv_view *local, mv_error *error);
mv_status mv_traffic_flush(mv_traffic *traffic, mv_error *error);

/* All of mv_traffic_add_cells at once. */
mv_status mv_array_move_cells(const mv_array *array, bool put, const uint64_t *start,
                              const uint64_t *step, const mv_view *local, mv_error *error);

#endif

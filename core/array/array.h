/* The inside of a distributed array. */
#ifndef MV_ARRAY_ARRAY_H
#define MV_ARRAY_ARRAY_H

#include "core/array/team.h"
#include "core/array/view.h"
#include <inttypes.h>
#include <matevo/array.h>

/* Cells of this locale that are copied to the end of its window; see edges.h. */
typedef struct mv_packing {
    mv_view from, to;
} mv_packing;

struct mv_array {
    mv_team *team;
    mv_dtype dtype;
    mv_partition partition;
    mv_locale locale_kind;
    size_t locale, locales;
    size_t peer, peers; /* this rank among those of its locale */
    mv_extent extent;
    mv_box part;
    void *window;
    mv_view held;
    GArray *packings;                /* of mv_packing; NULL unless edges are packed */
    GArray *halo_moves[MV_MAX_AXES]; /* of mv_move; NULL where no locale has a halo on the axis */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_array, mv_array_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_slice, mv_slice_clear)

/* The rank whose part of the window holds a locale's extent. */
size_t mv_array_holder(const mv_array *array, size_t locale);
/* The memory of cells that this locale holds. */
mv_view mv_array_crop(const mv_array *array, const mv_box *box);
void *mv_array_cell(const mv_array *array, const uint64_t *index);
/* Whether this rank's part is the one that counts, where clones would give a cell many times. */
bool mv_array_is_original(const mv_array *array);
mv_status mv_array_check_alike(const mv_array *first, const mv_array *second, mv_error *error);

/* Lists the gets of a halo update, once. */
void mv_array_plan_halos(mv_array *array);

#endif

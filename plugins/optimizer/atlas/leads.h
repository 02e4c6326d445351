/* Decides what to measure next.
 *
 * A *lead* is the most promising genome planned for an unsolved labelling. Scouts look for new
 * leads on local models, which costs no measurements, and only the best leads are measured. A
 * labelling sinks as its doubt and its failed attempts grow, so hopeless ones cost little. The list
 * has a fixed length, so no step here depends on the number of labellings. */
#ifndef MV_ATLAS_LEADS_H
#define MV_ATLAS_LEADS_H

#include "knowledge.h"
#include "planner.h"

typedef struct atlas_leads {
    atlas_knowledge *knowledge;
    atlas_planner planner;
    uint64_t round;
    size_t count, kept; /* there is room for twice as many as are kept */
    atlas_entry **list, **sorted;
    mv_keyed *ranking;
    double *position;
} atlas_leads;

void leads_init(atlas_leads *leads, atlas_knowledge *knowledge, size_t largest_batch);
void leads_clear(atlas_leads *leads);

/* Sends out `scouts`, then writes up to `wanted` positions, and their number to `chosen`. */
mv_status leads_choose(atlas_leads *leads, size_t scouts, size_t wanted, double *positions,
                       size_t *chosen, mv_error *error);

void leads_transfer(atlas_leads *leads, mv_state *state);

#endif

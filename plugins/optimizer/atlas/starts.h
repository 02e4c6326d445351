/* Where scouts and blind steps set out from. */
#ifndef MV_ATLAS_STARTS_H
#define MV_ATLAS_STARTS_H

#include "knowledge.h"

/* An unsolved labelling, more often one that was nearly solved and little tried; NULL if none. */
atlas_entry *start_pick_target(const atlas_knowledge *knowledge);

/* A position that may lead to a solution of `target`. */
void start_for_target(const atlas_knowledge *knowledge, const atlas_entry *target,
                      double *position);

/* A position with no labelling in mind: near a late discovery, or anywhere. */
void start_wandering(const atlas_knowledge *knowledge, double *position);

#endif

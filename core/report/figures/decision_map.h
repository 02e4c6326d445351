/* The decision map: the best genome's output over the plane of two inputs, from the model alone. */
#ifndef MV_FIGURES_DECISION_MAP_H
#define MV_FIGURES_DECISION_MAP_H

#include "core/report/saved_job.h"

/* Draws the map, or notes why there is none. */
void mv_draw_decision_map(const mv_saved_job *saved, mv_page *page);

#endif

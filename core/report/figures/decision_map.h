/* The decision map: the best genome's output over the plane of two inputs, from the model alone. */
#ifndef MV_REPORT_DECISION_MAP_H
#define MV_REPORT_DECISION_MAP_H

#include "core/report/subject.h"

/* Draws the map, or notes why there is none. */
void mv_draw_decision_map(const mv_subject *subject, mv_page *page);

#endif

/* What runs and sweeps both show of their best genome. */
#ifndef MV_REPORT_BEST_H
#define MV_REPORT_BEST_H

#include "core/report/overlay.h"
#include "core/report/subject.h"
#include "core/report/verdict.h"

/* The electrode of a control, as a number. */
size_t mv_control_electrode(const mv_subject *subject, size_t control);
/* Such as "Fitness (mse)". */
mv_phrase mv_fitness_title(const mv_subject *subject);
bool mv_lower_is_better(const mv_subject *subject);

/* Says how well the best genome does, and gives its key numbers; false if there is none. */
bool mv_judge_best(const mv_subject *subject, mv_verdict *verdict);
/* The counts of evaluations and measurements. */
void mv_judge_cost(const mv_subject *subject, mv_verdict *verdict);

/* Its outputs, its decision map, and its voltages within their ranges. */
void mv_draw_best(const mv_subject *subject, mv_page *page);
void mv_compare_best(const mv_subject *subject, mv_overlay *overlay);

#endif

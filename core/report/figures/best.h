/* What runs and sweeps both show of their best genome. */
#ifndef MV_FIGURES_BEST_H
#define MV_FIGURES_BEST_H

#include "core/report/overlay.h"
#include "core/report/overview.h"
#include "core/report/saved_job.h"
#include "core/search/solution.h"

/* The electrode of a control, as a number. */
size_t mv_control_electrode(const mv_saved_job *saved, size_t control);
/* Such as "Fitness (mse)". */
mv_phrase mv_fitness_title(const mv_saved_job *saved);
bool mv_lower_is_better(const mv_saved_job *saved);

/* Says how well the best genome does, and gives its key numbers; false if there is none. */
bool mv_judge_best(const mv_saved_job *saved, mv_overview *overview);
/* The accuracy or the error on each share. */
void mv_judge_shares(const mv_figures shares[MV_SHARES], mv_phrase (*say_error)(double value),
                     mv_overview *overview);

/* The counts of evaluations and measurements. */
void mv_judge_cost(const mv_saved_job *saved, mv_overview *overview);

/* Its outputs, its decision map, and its voltages within their ranges. */
void mv_draw_best(const mv_saved_job *saved, mv_page *page);
void mv_compare_best(const mv_saved_job *saved, mv_overlay *overlay);

#endif

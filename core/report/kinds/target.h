/* The parts of the page of one search, for the pages of other goals. `stages` may be NULL. */
#ifndef MV_REPORT_KINDS_TARGET_H
#define MV_REPORT_KINDS_TARGET_H

#include "core/report/figures/history.h"
#include "core/report/kind.h"

/* States whether the goals under `stop` were met. */
void mv_judge_goal(const mv_saved_job *saved, mv_overview *overview);

void mv_judge_search(const mv_saved_job *saved,
                     void (*judge_goal)(const mv_saved_job *saved, mv_overview *overview),
                     mv_overview *overview);

/* `measure` names what repeats are compared by. */
void mv_draw_search(const mv_saved_job *saved, const mv_history_stages *stages, const char *measure,
                    mv_page *page);
void mv_compare_search(const mv_saved_job *saved, const mv_history_stages *stages, double stage,
                       mv_overlay *overlay);

#endif

/* What a report says of a run that was repeated with several seeds. */
#ifndef MV_FIGURES_REPEATS_H
#define MV_FIGURES_REPEATS_H

#include "core/report/overview.h"
#include "core/report/saved_job.h"

/* Both do nothing for a single run. */
void mv_judge_repeats(const mv_saved_job *saved, mv_overview *overview);
/* `measure` names what the spread is of, and `list_own` fills the `columns` of one repeat. */
void mv_draw_repeats(const mv_saved_job *saved, const char *measure, const char *const *columns,
                     void (*list_own)(const json_t *repeat, mv_page *page), mv_page *page);

#endif

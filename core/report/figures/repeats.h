/* What a report says of a run that was repeated with several seeds. */
#ifndef MV_REPORT_REPEATS_H
#define MV_REPORT_REPEATS_H

#include "core/report/subject.h"
#include "core/report/verdict.h"

/* Both do nothing for a single run. */
void mv_judge_repeats(const mv_subject *subject, mv_verdict *verdict);
void mv_draw_repeats(const mv_subject *subject, mv_page *page);

#endif

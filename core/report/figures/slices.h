/* Pictures of a sweep's fitness: slices of its grid that pass through a peak. */
#ifndef MV_REPORT_SLICES_H
#define MV_REPORT_SLICES_H

#include "core/report/subject.h"

/* A section for the best peak, and one for the most robust if that is another. */
void mv_draw_slices(const mv_subject *subject, mv_page *page);

#endif

/* Pictures of a sweep's fitness: slices of its grid that pass through a peak. */
#ifndef MV_FIGURES_SLICES_H
#define MV_FIGURES_SLICES_H

#include "core/report/saved_job.h"

/* A section for the best peak, and one for the most robust if that is another. */
void mv_draw_slices(const mv_saved_job *saved, mv_page *page);

#endif

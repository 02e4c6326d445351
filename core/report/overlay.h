/* The charts of a comparison, which each folder adds its own marks to. */
#ifndef MV_REPORT_OVERLAY_H
#define MV_REPORT_OVERLAY_H

#include "core/report/drawing/page.h"

typedef struct mv_overlay {
    mv_page *page;
    GPtrArray *figures;
    size_t index, count; /* of the folder in hand, and of all */
    const char *legend;  /* its name */
} mv_overlay;

mv_overlay mv_overlay_start(mv_page *page, size_t count);
/* The chart with this title, which is made when first asked for. `caption` is a constant. */
mv_chart *mv_overlay_chart(mv_overlay *overlay, const char *title, const char *x_title,
                           const char *y_title, const char *caption);
/* A line with the look of the folder in hand. */
mv_series *mv_overlay_line(const mv_overlay *overlay, mv_chart *chart);
void mv_overlay_show(const mv_overlay *overlay);
void mv_overlay_clear(mv_overlay *overlay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_overlay, mv_overlay_clear)

#endif

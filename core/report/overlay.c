#include "core/report/overlay.h"

#include <string.h>

typedef struct figure {
    mv_phrase title;
    mv_chart *chart;
    const char *caption;
} figure;

static void free_figure(void *each) {
    mv_chart_free(((figure *)each)->chart);
    g_free(each);
}

mv_overlay mv_overlay_start(mv_page *page, size_t count) {
    return (mv_overlay){page, g_ptr_array_new_with_free_func(free_figure), .count = count};
}

mv_chart *mv_overlay_chart(mv_overlay *overlay, const char *title, const char *x_title,
                           const char *y_title, const char *caption) {
    for (size_t i = 0; i < overlay->figures->len; i++) {
        const figure *known = overlay->figures->pdata[i];
        if (strcmp(known->title.text, title) == 0) {
            return known->chart;
        }
    }
    figure *added = g_new(figure, 1);
    *added = (figure){mv_say("%s", title), mv_chart_new(x_title, y_title), caption};
    g_ptr_array_add(overlay->figures, added);
    return added->chart;
}

mv_series *mv_overlay_line(const mv_overlay *overlay, mv_chart *chart) {
    return mv_chart_add_line(chart, overlay->index, overlay->legend);
}

void mv_overlay_show(const mv_overlay *overlay) {
    for (size_t i = 0; i < overlay->figures->len; i++) {
        const figure *each = overlay->figures->pdata[i];
        mv_page_figure(overlay->page, each->chart, mv_say("comparison-%zu", i + 1).text,
                       each->title.text, "%s", each->caption);
    }
}

void mv_overlay_clear(mv_overlay *overlay) {
    g_ptr_array_unref(overlay->figures);
}

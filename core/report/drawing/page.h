/* A report's page, written from top to bottom. It escapes all text: callers never write markup. */
#ifndef MV_DRAWING_PAGE_H
#define MV_DRAWING_PAGE_H

#include "core/report/drawing/chart.h"

typedef struct mv_page mv_page;

typedef enum mv_mood { MV_PLAIN, MV_GOOD, MV_POOR, MV_UNFINISHED } mv_mood;

mv_page *mv_page_new(const char *title, const char *subtitle);
void mv_page_free(mv_page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_page, mv_page_free)

void mv_page_overview(mv_page *page, mv_mood mood, const char *headline, const char *detail);
/* One of a row of key numbers. */
void mv_page_tile(mv_page *page, const char *label, const char *value);

/* A section that gets no content is left out. */
void mv_page_section(mv_page *page, const char *title);
MV_PRINTF(2, 3) void mv_page_note(mv_page *page, const char *format, ...);
/* A note that waits for the end of the section, so as not to part its figures. */
MV_PRINTF(2, 3) void mv_page_footnote(mv_page *page, const char *format, ...);
/* How many of `count` things to show, with a footnote if that is not all of them. */
size_t mv_page_limit(mv_page *page, size_t count, size_t most, const char *things);
void mv_page_listing(mv_page *page, const char *text);

/* Draws the chart, unless it is empty. `name` is that of its file: letters, digits and hyphens. */
MV_PRINTF(5, 6)
void mv_page_figure(mv_page *page, mv_chart *chart, const char *name, const char *title,
                    const char *caption_format, ...);

/* A figure that is no chart; `body` is as for mv_figure_wrap. */
void mv_page_drawing(mv_page *page, const GString *body, int32_t height, const char *name,
                     const char *title, const char *caption);

/* Shows a figure of the report in `folder` that cannot be drawn again; false if there is none. */
bool mv_page_keep_figure(mv_page *page, const char *folder, const char *name, const char *title);

/* A table is its columns, if they have titles, and then for each row its name and its cells. */
void mv_page_column(mv_page *page, const char *title);
void mv_page_row(mv_page *page, const char *name);
void mv_page_cell(mv_page *page, const char *text);
/* The columns of a list that ends with NULL. */
void mv_page_columns(mv_page *page, const char *const *titles);

/* Writes report.html and figures/NAME.svg, and removes the figures of an earlier report. */
mv_status mv_page_save(mv_page *page, const char *folder, mv_error *error);

#endif

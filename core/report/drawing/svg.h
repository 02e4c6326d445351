/* The few SVG elements that charts are made of. Lengths are in pixels.
 *
 * Looks are plain attributes, which every drawing program reads; ink is currentColor, which a page
 * can change. */
#ifndef MV_DRAWING_SVG_H
#define MV_DRAWING_SVG_H

#include <glib.h>
#include <matevo/api.h>

/* Appends one command of a path, such as M or L, with its point. */
void mv_svg_step(GString *path, char command, double x, double y);
void mv_svg_box(GString *path, double left, double top, double right, double bottom);

/* Appends nothing for an empty path. The format gives the element's other attributes. */
MV_PRINTF(3, 4) void mv_svg_path(GString *svg, const GString *path, const char *format, ...);

typedef enum mv_anchor { MV_FROM, MV_AROUND, MV_UP_TO, MV_UPRIGHT } mv_anchor;

/* `y` is the middle of the letters. Upright text is centred, and reads upwards. */
void mv_svg_text(GString *svg, double x, double y, mv_anchor anchor, const char *text);
/* An upper estimate, since the reader's font is unknown. */
double mv_svg_text_width(const char *text);

enum { MV_FONT_SIZE = 13 };

#endif

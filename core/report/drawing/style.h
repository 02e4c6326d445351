/* The style sheet of every report. */
#ifndef MV_DRAWING_STYLE_H
#define MV_DRAWING_STYLE_H

extern const char mv_page_style[];

#endif

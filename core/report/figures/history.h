/* Lines from history.csv, read in one pass and in fixed memory. */
#ifndef MV_FIGURES_HISTORY_H
#define MV_FIGURES_HISTORY_H

#include "core/report/saved_job.h"

enum { MV_MOST_CURVES = 3 };

typedef struct mv_curve {
    const char *column; /* NULL for no curve */
    mv_chart *chart;
    size_t look; /* as for mv_chart_add_line */
    const char *legend;
} mv_curve;

/* The column that tells a history's stages apart, and what to call one in a legend. */
typedef struct mv_history_stages {
    const char *column, *name;
} mv_history_stages;

typedef struct mv_history {
    const char *x_column;
    mv_curve curves[MV_MOST_CURVES];
    /* A line for the chosen repeat at `stage` only. Otherwise each stage of that repeat has
     * one; or, where there are no stages, the other repeats are drawn faintly behind it. */
    bool alone;
    const mv_history_stages *stages; /* NULL for none */
    double stage;                    /* a ring gap, or an N */
    /* NULL, or what to multiply the values of a stage by. */
    double (*factor)(const mv_saved_job *saved, double stage);
} mv_history;

void mv_history_plot(const mv_saved_job *saved, const mv_history *history, mv_page *page);

#endif

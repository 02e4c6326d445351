/* Outputs against targets. */
#ifndef MV_FIGURES_OUTPUTS_H
#define MV_FIGURES_OUTPUTS_H

#include "core/report/saved_job.h"

enum { MV_MOST_READOUTS_DRAWN = 4, MV_MOST_POINTS_IN_ORDER = 40 };

/* One read-out of a result's flat arrays. */
typedef struct mv_outputs {
    const json_t *targets, *values, *deviations; /* the last may be NULL */
    size_t points, readouts, readout;
    bool two_classes;
} mv_outputs;

/* `owner` holds "outputs", and perhaps their deviations. Starts at read-out 0. */
mv_outputs mv_outputs_of(const json_t *targets, const json_t *owner);
double mv_output(const mv_outputs *outputs, size_t point);
/* From the highest output of one class to the lowest of the other; empty if they overlap. */
mv_range mv_outputs_gap(const mv_outputs *outputs);

/* An empty chart of the current at each point, which lies at x = point. */
mv_chart *mv_chart_of_points(const mv_saved_job *saved, size_t points);
/* Adds a layer of markers for each class, or one that stands for both. */
void mv_add_classes(mv_chart *chart, const mv_saved_job *saved, bool two_classes,
                    mv_series *classes[2]);
/* Adds one standard deviation either way to each point, which lies at x = point + shift. */
void mv_add_deviations(mv_chart *chart, const mv_outputs *outputs, double shift);

/* The figures of the result's `best`.  */
void mv_draw_outputs(const mv_saved_job *saved, mv_page *page);

#endif

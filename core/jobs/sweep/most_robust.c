/* A flat spot is robust too, so the peaks are tried in turn until one computes the function. */
#include "core/jobs/sweep/sweep.h"
#include "core/search/genome_reader.h"
#include "core/search/verdict/verdict.h"

#include <float.h>

enum { MOST_MEASURED = 10, PASSES = 40 };

/* Where no cell can be exact, how far the accuracy or the correlation may be below the best cell's.
 */
static const double SLACK = 0.05;

static gint by_robustness(gconstpointer a, gconstpointer b, gpointer direction) {
    const float sign = (float)*(const mv_direction *)direction;
    const float first = sign * ((const mv_peak *)a)->values[MV_BY_ROBUSTNESS],
                second = sign * ((const mv_peak *)b)->values[MV_BY_ROBUSTNESS];
    return isnan(first) || isnan(second) ? isnan(first) - isnan(second)
                                         : (first < second) - (first > second);
}

static mv_status computes(mv_sweep *sweep, const mv_peak *peak, uint64_t number, uint32_t kind,
                          bool *does, mv_error *error) {
    mv_experiment *experiment = sweep->experiment;
    const mv_points *points = &experiment->task->train;
    const mv_quality best =
        mv_experiment_assess(experiment, points->count, points->targets, sweep->scan.best_outputs);
    const bool classes = experiment->task->two_classes,
               gate = classes && points->count <= MV_FEW_POINTS;
    const bool inverted = best.threshold.accuracy == 1 && best.threshold.inverted;
    const double gap = fmax(mv_requirements_read(experiment->config, 1).gap, DBL_MIN);
    double controls[MV_MAX_AXES];
    mv_grid_controls(&sweep->grid, peak->cell, 1, controls);
    g_auto(mv_genome_reader) reader;
    mv_genome_reader_init(&reader, experiment, controls, points, NULL, experiment->seed, "peak",
                          number);
    reader.kind = kind;
    if (gate && reader.base.noisy && kind != MV_REQUEST_ASIDE) {
        const mv_claim claim = {.points = points,
                                .required = {NAN, gap, NAN, NAN, NAN},
                                .inverted = inverted,
                                .risk = mv_claim_risk(number),
                                .most = PASSES * points->count};
        mv_verdict verdict;
        MV_TRY(mv_verdict_reach(&reader.base, &claim, &verdict, error));
        *does = verdict.answer == MV_HOLDS;
        return MV_OK;
    }
    g_autofree double *outputs = g_new(double, sweep->scan.output_count);
    MV_TRY(reader.base.read_astray(&reader.base, points, 0, outputs, error));
    for (size_t i = 0; inverted && i < sweep->scan.output_count; i++) {
        outputs[i] = -outputs[i];
    }
    const mv_quality own =
        mv_experiment_assess(experiment, points->count, points->targets, outputs);
    *does = gate      ? own.gap >= gap
            : classes ? own.threshold.accuracy >= best.threshold.accuracy - SLACK
                      : own.correlation >= best.correlation - SLACK;
    return MV_OK;
}

mv_status mv_sweep_choose_most_robust(mv_sweep *sweep, mv_error *error) {
    g_autoptr(GArray) peaks = g_array_copy(sweep->peaks[MV_BY_ROBUSTNESS]);
    g_array_append_vals(peaks, sweep->peaks[MV_BY_FITNESS]->data, sweep->peaks[MV_BY_FITNESS]->len);
    g_array_sort_with_data(peaks, by_robustness, &sweep->experiment->direction);
    double controls[MV_MAX_AXES];
    mv_grid_controls(&sweep->grid, sweep->scan.tally.best_cell, 1, controls);
    g_auto(mv_genome_reader) best;
    mv_genome_reader_init(&best, sweep->experiment, controls, NULL, NULL, 0, "peak", 0);
    const bool modelled =
        peaks->len > 0 && mv_genome_reader_step_aside(&best, &sweep->experiment->task->train,
                                                      sweep->scan.best_outputs);
    const size_t most = MIN(peaks->len, modelled ? SIZE_MAX : MOST_MEASURED);
    for (size_t i = 0; i < most && !sweep->has_most_robust &&
                       !isnan(g_array_index(peaks, mv_peak, i).values[MV_BY_ROBUSTNESS]);
         i++) {
        sweep->most_robust = g_array_index(peaks, mv_peak, i);
        MV_TRY(
            computes(sweep, &sweep->most_robust, i + 1, best.kind, &sweep->has_most_robust, error));
    }
    return MV_OK;
}

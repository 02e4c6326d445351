#include "core/search/experiment.h"

static double *column_of(mv_experiment *experiment, const double *outputs, size_t points,
                         size_t readout) {
    double *column = experiment->scratch.data;
    for (size_t i = 0; i < points; i++) {
        column[i] = outputs[i * experiment->info->readouts + readout];
    }
    return column;
}

mv_quality mv_experiment_assess(mv_experiment *experiment, size_t points, const double *targets,
                                const double *outputs) {
    const size_t readouts = experiment->info->readouts;
    mv_quality quality = {0, NAN, {NAN, false, NAN}};
    double accuracy = 0;
    for (size_t readout = 0; readout < readouts; readout++) {
        double *column = column_of(experiment, outputs, points, readout);
        quality.correlation += mv_correlation(column, targets, points) / (double)readouts;
        if (experiment->task->two_classes) {
            const mv_threshold threshold =
                mv_threshold_fit(column, targets, points, column + points);
            quality.gap = fmin(quality.gap, mv_gap(column, targets, points));
            quality.threshold = readout == 0 ? threshold : quality.threshold;
            accuracy += threshold.accuracy;
            quality.threshold.accuracy = accuracy / (double)readouts;
        }
    }
    return quality;
}

mv_threshold mv_experiment_threshold(mv_experiment *experiment, size_t points,
                                     const double *targets, const double *outputs, size_t readout) {
    double *column = column_of(experiment, outputs, points, readout);
    return mv_threshold_fit(column, targets, points, column + points);
}

#include "common/numeric/statistics.h"
#include "common/numeric/sort.h"
#include <math.h>

_Static_assert(sizeof(mv_keyed) <= 2 * sizeof(double), "mv_threshold_fit sorts in its scratch");

/* Taken about the first value, so that the mean of equal values is exactly that value. */
static double mean_of(const double *values, size_t count) {
    double sum = 0.0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i] - values[0];
    }
    return values[0] + sum / (double)count;
}

double mv_correlation_with_slope(const double *outputs, const double *targets, size_t count,
                                 double *slope) {
    if (count == 0) {
        return NAN;
    }
    const double output_mean = mean_of(outputs, count), target_mean = mean_of(targets, count);
    double products = 0.0, output_squares = 0.0, target_squares = 0.0;
    for (size_t i = 0; i < count; i++) {
        const double output = outputs[i] - output_mean, target = targets[i] - target_mean;
        products += output * target;
        output_squares += output * output;
        target_squares += target * target;
    }
    const double norm = sqrt(output_squares) * sqrt(target_squares);
    const double correlation = products / norm;
    for (size_t i = 0; slope && i < count; i++) {
        slope[i] = (targets[i] - target_mean) / norm -
                   correlation * (outputs[i] - output_mean) / output_squares;
    }
    return fabs(correlation) > 1.0 ? copysign(1.0, correlation) : correlation;
}

double mv_correlation(const double *outputs, const double *targets, size_t count) {
    return mv_correlation_with_slope(outputs, targets, count, NULL);
}

mv_classes mv_classes_of(const double *outputs, const double *targets, size_t count) {
    /* Sums in an array indexed by class would wait on memory at every point. */
    double ones = 0.0, sum_0 = 0.0, sum_1 = 0.0;
    for (size_t i = 0; i < count; i++) {
        if (mv_class(targets[i])) {
            ones += 1.0;
            sum_1 += outputs[i];
        } else {
            sum_0 += outputs[i];
        }
    }
    const double zeros = (double)count - ones;
    return (mv_classes){.count = {zeros, ones}, .mean = {sum_0 / zeros, sum_1 / ones}};
}

double mv_fisher_ratio(const double *outputs, const double *targets, size_t count, double *slope) {
    const mv_classes classes = mv_classes_of(outputs, targets, count);
    const double freedom[2] = {fmax(classes.count[0] - 1.0, 1.0),
                               fmax(classes.count[1] - 1.0, 1.0)};
    const double distance = classes.mean[1] - classes.mean[0];
    double variance = 0.0;
    for (size_t i = 0; i < count; i++) {
        const size_t side = mv_class(targets[i]);
        const double deviation = outputs[i] - classes.mean[side];
        variance += deviation * deviation / freedom[side];
    }
    if (distance * distance >= MV_FISHER_LIMIT * variance) {
        return distance == 0.0 ? 0.0 : MV_FISHER_LIMIT;
    }
    const double ratio = distance * distance / variance;
    for (size_t i = 0; slope && i < count; i++) {
        const size_t side = mv_class(targets[i]);
        const double by_variance = (outputs[i] - classes.mean[side]) / freedom[side];
        slope[i] = 2.0 * (distance * mv_distance_slope(&classes, targets[i]) - ratio * by_variance);
        slope[i] /= variance;
    }
    return ratio;
}

double mv_gap_with_slope(const double *outputs, const double *targets, size_t count, double weight,
                         double *slope) {
    double lowest = INFINITY, highest = -INFINITY;
    size_t lowest_point = 0, highest_point = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(outputs[i])) {
            return NAN;
        }
        if (mv_class(targets[i]) == 1 && outputs[i] < lowest) {
            lowest = outputs[i];
            lowest_point = i;
        } else if (mv_class(targets[i]) == 0 && outputs[i] > highest) {
            highest = outputs[i];
            highest_point = i;
        }
    }
    if (slope) {
        slope[lowest_point] += weight;
        slope[highest_point] -= weight;
    }
    return lowest - highest;
}

double mv_gap(const double *outputs, const double *targets, size_t count) {
    return mv_gap_with_slope(outputs, targets, count, 0.0, NULL);
}

mv_threshold mv_threshold_fit(const double *outputs, const double *targets, size_t count,
                              double *scratch) {
    if (count == 0) {
        return (mv_threshold){.level = NAN, .accuracy = NAN};
    }
    mv_keyed *sorted = (mv_keyed *)(void *)scratch;
    mv_sort_values(outputs, count, sorted);
    size_t right = 0; /* with class 1 above a level that starts below every output */
    for (size_t i = 0; i < count; i++) {
        right += mv_class(targets[i]);
    }
    mv_threshold best = {sorted[0].key - fmax(1.0, fabs(sorted[0].key)), 2 * right < count, 0.0};
    size_t best_right = best.inverted ? count - right : right;
    double best_width = 0.0;
    for (size_t i = 0; i + 1 < count; i++) {
        right = mv_class(targets[sorted[i].index]) ? right - 1 : right + 1;
        const bool inverted = 2 * right < count;
        const size_t score = inverted ? count - right : right;
        const double width = sorted[i + 1].key - sorted[i].key;
        if (width > 0.0 && (score > best_right || (score == best_right && width > best_width))) {
            const double middle = sorted[i].key + width / 2.0;
            /* Between adjacent doubles, the middle may round up to the higher one. */
            best.level = middle < sorted[i + 1].key ? middle : sorted[i].key;
            best.inverted = inverted;
            best_right = score;
            best_width = width;
        }
    }
    best.accuracy = (double)best_right / (double)count;
    return best;
}

double mv_threshold_accuracy(const mv_threshold *threshold, const double *outputs,
                             const double *targets, size_t count) {
    size_t right = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t guess = (outputs[i] > threshold->level) != threshold->inverted;
        right += isfinite(outputs[i]) && guess == mv_class(targets[i]);
    }
    return (double)right / (double)count;
}

#include "common/plugin_support/formula.h"

static const mv_option options[] = {
    {"bounds", MV_OPTION_RANGE, "the outputs are clamped to this range and spread over it",
     .unit = "nA", .fallback = "[0, 1]"},
    {"center", MV_OPTION_REAL, "subtracted from each sigmoid", .fallback = "0.5"},
    {"scale", MV_OPTION_REAL, "width of the sigmoid", .unit = "nA", .fallback = "2",
     .max = INFINITY, .above_min = true},
    {0},
};

/* An output that is clamped has no effect on the score. */
static void add_slope(double *slope, mv_keyed output, double low, double high, double amount) {
    if (output.key > low && output.key < high) {
        slope[output.index] += amount;
    }
}

static double sigmoid_nn_distance(const mv_formula_input *input, double *slope) {
    const mv_value *bounds = mv_get(input->options, "bounds");
    const double low = bounds->items[0]->real, high = bounds->items[1]->real;
    const double scale = mv_get_real(input->options, "scale");
    const size_t points = input->points;
    mv_keyed *sorted = input->scratch;
    for (size_t i = 0; i < points; i++) {
        sorted[i] = (mv_keyed){fmin(fmax(input->outputs[i], low), high), i};
    }
    mv_sort_keyed(sorted, points);
    double sum = 0.0;
    for (size_t i = 0; i < points; i++) {
        const mv_keyed below = i > 0 ? sorted[i - 1] : (mv_keyed){.key = low};
        const mv_keyed above = i + 1 < points ? sorted[i + 1] : (mv_keyed){.key = high};
        const bool below_is_nearer = sorted[i].key - below.key < above.key - sorted[i].key;
        const mv_keyed lower = below_is_nearer ? below : sorted[i];
        const mv_keyed upper = below_is_nearer ? sorted[i] : above;
        const double sigmoid = mv_logistic((upper.key - lower.key) / scale);
        sum += sigmoid;
        if (slope) {
            const double by_distance = -sigmoid * (1.0 - sigmoid) / (scale * (double)points);
            add_slope(slope, upper, low, high, by_distance);
            add_slope(slope, lower, low, high, -by_distance);
        }
    }
    return mv_get_real(input->options, "center") - sum / (double)points;
}

MV_FORMULA_PLUGIN(
    sigmoid_nn_distance, MV_LOWER_IS_BETTER, MV_NO_TARGETS, .name = "sigmoid_nn_distance",
    .help = "rewards outputs that lie far from their nearest neighbours; needs no targets",
    .options = options, .extensions = mv_formula_gradient);

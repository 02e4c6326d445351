#include "common/plugin_support/formula.h"

static double mse(const mv_formula_input *input, double *slope) {
    double sum = 0.0;
    for (size_t i = 0; i < input->points; i++) {
        const double difference = input->outputs[i] - input->targets[i];
        sum += difference * difference;
        if (slope) {
            slope[i] = 2.0 * difference / (double)input->points;
        }
    }
    return sum / (double)input->points;
}

MV_FORMULA_PLUGIN(mse, MV_LOWER_IS_BETTER, MV_ANY_TARGETS, .name = "mse",
                  .help = "mean squared difference between outputs and targets",
                  .extensions = mv_formula_gradient);

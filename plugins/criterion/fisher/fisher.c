#include "common/plugin_support/formula.h"

static double fisher(const mv_formula_input *input, double *slope) {
    const double ratio = mv_fisher_ratio(input->outputs, input->targets, input->points, slope);
    for (size_t i = 0; slope && i < input->points; i++) {
        slope[i] = -slope[i];
    }
    return -ratio;
}

MV_FORMULA_PLUGIN(
    fisher, MV_LOWER_IS_BETTER, MV_TWO_CLASSES, .name = "fisher",
    .help = "minus Fisher's ratio of class separation to class variance, in either polarity",
    .extensions = mv_formula_gradient);

#include "common/plugin_support/formula.h"

static double fisher_fit(const mv_formula_input *input, double *slope) {
    return mv_fisher_ratio(input->outputs, input->targets, input->points, slope);
}

MV_FORMULA_PLUGIN(
    fisher_fit, MV_HIGHER_IS_BETTER, MV_TWO_CLASSES, .name = "fisher_fit",
    .help = "Fisher's ratio of class separation to class variance, in either polarity",
    .extensions = mv_formula_gradient);

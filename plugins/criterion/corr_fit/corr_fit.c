#include "common/plugin_support/formula.h"

static double corr_fit(const mv_formula_input *input, double *slope) {
    return mv_correlation_with_slope(input->outputs, input->targets, input->points, slope);
}

MV_FORMULA_PLUGIN(corr_fit, MV_HIGHER_IS_BETTER, MV_ANY_TARGETS, .name = "corr_fit",
                  .help = "Pearson correlation between outputs and targets",
                  .extensions = mv_formula_gradient);

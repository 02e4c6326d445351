#include "common/plugin_support/formula.h"

static double gap(const mv_formula_input *input, double *slope) {
    return mv_gap_with_slope(input->outputs, input->targets, input->points, 1.0, slope);
}

MV_FORMULA_PLUGIN(gap, MV_HIGHER_IS_BETTER, MV_TWO_CLASSES, .name = "gap",
                  .help = "lowest output of class 1 minus the highest of class 0",
                  .extensions = mv_formula_gradient);
